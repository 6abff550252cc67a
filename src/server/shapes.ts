// What the API gives, for its OpenAPI document. A test holds each route's answer to these.
import * as z from "zod";
import { STATUSES } from "../store/runs.ts";
import { ROLES } from "../store/tokens.ts";

const { array, boolean, number, looseObject: object } = z;
const text = z.string();
const texts = array(text);
const time = z.iso.datetime();
const maybe = text.nullable();
const amount = number().nullable();
const status = z.enum(STATUSES);
const byName = <T extends z.ZodType>(value: T): z.ZodRecord<z.ZodString, T> => z.record(text, value);
const next = maybe.describe('The "after" of the next page, or null at the end.');

const problem = object({ severity: z.enum(["error", "warning"]), message: text, file: text, line: number() });
const waiting = object({
  id: text,
  kind: z.enum(["approval", "question", "proposal", "check"]),
  text,
  run: text,
  name: text,
  key: maybe,
  about: maybe,
});
const card = waiting.extend({
  since: time,
  runKind: text,
  conversation: maybe,
  person: maybe,
  asking: object({ kind: z.enum(["stage", "call", "listing", "question", "check", "proposal"]) }),
});
const miss = object({
  job: text,
  cause: z.enum(["schedule", "watch", "after", "monitor"]),
  error: text,
  since: time.nullable(),
});
const usage = object({ input: number(), output: number(), usd: number() });
const standing = {
  run: text,
  key: maybe,
  status,
  error: maybe,
  version: text,
  interrupted: boolean(),
  usage,
  models: texts,
  unpriced: texts,
  fallback: boolean(),
  withheld: boolean(),
};
const heading = {
  ...standing,
  kind: text,
  name: text,
  about: maybe,
  started: time,
  ended: time.nullable(),
  report: maybe,
};
const produce = {
  output: z.unknown(),
  stages: byName(z.unknown()),
  stage: maybe,
  passes: byName(number()),
  followups: texts,
  findings: texts,
  gaps: texts,
  disputed: boolean(),
  degraded: boolean(),
  failedIf: text.optional(),
};
const run = object({
  ...heading,
  ...produce,
  items: array(object({ ...standing, ...produce })),
  remaining: number(),
  waiting: array(waiting),
});
const decision = object({
  verdict: text,
  note: text,
  by: text,
  at: time,
  blind: z.literal(true).optional(),
  checked: z.literal(true).optional(),
  values: byName(z.unknown()).optional(),
});
const result = object({
  run: text,
  key: maybe,
  status,
  error: maybe,
  started: time,
  verdict: maybe,
  total: amount,
  scores: byName(number()),
  choices: byName(text),
  confidence: amount,
  sure: boolean().nullable(),
  withheld: boolean().describe("It waits for a blind check, so it shows nothing that a model said."),
  verdictBy: object({ stage: text, model: text, person: maybe }).nullable(),
  name: maybe,
  values: byName(z.unknown()),
  corrections: byName(object({ value: z.unknown(), by: text, at: time })),
  timesDecided: number(),
  duplicates: texts,
  findings: texts,
  gaps: texts,
  ambiguous: texts,
  models: texts,
  disputed: boolean(),
  degraded: boolean(),
  fallback: boolean(),
  outdated: boolean(),
  superseded: boolean(),
  decision: decision.nullable(),
});
const branch = object({
  kind: z.enum(["stage", "agent", "model", "tool", "check"]),
  name: text,
  id: text,
  start: number(),
  end: number(),
  step: object({ status: z.enum(["done", "failed", "unknown"]), text: maybe, model: maybe }).nullable(),
  branches: array(object({})).describe("Of this same shape."),
});
const score = object({
  title: text,
  score: number(),
  reason: text,
  quotes: array(
    object({
      text,
      file: text.optional(),
      page: number(),
      line: number(),
      recognised: z.literal(true).optional(),
    }),
  ),
});
const neighbour = object({ run: text, name: maybe }).nullable();
const bearer = object({ name: text, role: z.enum(ROLES) });
const file = object({ path: text, kind: z.enum(["rubric", "job", "text"]) });
const named = object({ name: text, description: text });

export const SHAPES = {
  Error: object({ error: text }),
  Document: object({ openapi: text }),
  Bearer: bearer,
  Harness: object({
    name: text,
    version: text,
    agents: array(named),
    skills: array(named),
    jobs: array(
      named.extend({
        items: maybe,
        folder: maybe,
        watch: boolean(),
        hasTrust: boolean(),
        stages: array(object({ name: text, kind: text })),
      }),
    ),
    rules: array(object({ text, strength: z.enum(["enforced", "partial", "judged", "advisory"]), by: text })),
    problems: array(problem),
    errors: array(problem),
    versions: array(object({ version: text, since: time })),
  }),
  Changes: object({ files: texts, diff: text }),
  History: object({
    versions: array(
      object({
        number: number(),
        version: text,
        since: time,
        change: object({ title: text, by: text }).nullable(),
      }),
    ),
  }),
  Files: object({ files: array(file) }),
  File: file.extend({ text: maybe }),
  Review: object({
    problems: array(problem),
    loads: boolean(),
    conflicts: array(object({ path: text, theirs: maybe, diff: text, merged: maybe })),
    loosens: texts,
    diff: text,
    jobs: texts,
  }),
  Tokens: object({ tokens: array(bearer.extend({ made: time, temporary: boolean() })) }),
  Invitation: bearer.extend({ token: text, link: maybe }),
  Keys: object({ keys: array(object({ name: text, source: z.enum(["file", "environment"]).nullable() })) }),
  InboxPage: object({ waiting: array(card), next, total: number(), misses: array(miss) }),
  Fate: object({ decided: object({ decision: text, by: text, at: time, note: text }).nullable() }),
  StageTotals: object({
    stages: array(
      object({ stage: text, items: number(), passes: number(), usage, unpriced: texts, ms: number() }),
    ),
  }),
  JobStanding: object({
    next: time.nullable(),
    misses: array(miss),
    last: object({ run: text, status, started: time, foundNothing: boolean() }).nullable(),
    report: object({ run: text, path: text, started: time }).nullable(),
  }),
  Run: run,
  RunPage: object({ runs: array(object(heading)), next }),
  ShownRun: run.extend({
    waiting: array(card),
    timeline: array(branch),
    decisions: array(
      object({ id: text, text, decision: text, note: text, stage: maybe, to: maybe, by: text, at: time }),
    ),
  }),
  Dropped: object({
    path: text,
    copyOf: text.optional().describe("The item that has the same content already."),
  }),
  Removed: object({ movedTo: maybe }),
  Neighbours: object({ previous: neighbour, next: neighbour, undecided: neighbour }),
  Decided: object({ recorded: array(object({ key: maybe, run: text, decision })), unchanged: number() }),
  ResultPage: object({
    columns: array(object({ name: text, title: text, type: text, source: text })),
    results: array(result),
    next,
    previous: maybe,
  }),
  Sheet: result.extend({
    job: text,
    source: object({ text, pages: array(number()), gaps: texts }).nullable(),
    scorecards: array(
      object({
        stage: text,
        card: object({ scores: byName(score), notes: byName(texts), total: number(), verdict: maybe }),
      }),
    ),
    output: z.unknown(),
    verdicts: texts,
    decisions: array(decision),
    replaced: boolean(),
    evidence: byName(object({ text, page: number(), line: number() })),
    current: maybe,
    removable: boolean(),
  }),
  Agreement: object({
    decided: number(),
    agreed: number(),
    interval: object({ low: number(), high: number() }),
    table: byName(byName(number())),
    threshold: amount,
    sure: number(),
    needed: amount,
    agree: amount,
    stages: array(
      object({
        stage: text,
        model: maybe,
        threshold: amount,
        curve: array(object({ share: number(), agreement: number() })),
      }),
    ),
  }),
  Start: object({
    examples: array(object({ name: text, description: text, job: maybe, takesFiles: boolean() })),
    providers: array(object({ provider: text, label: text, key: maybe, hasKey: boolean(), models: texts })),
    model: maybe,
    samples: texts,
    work: object({ run: text, status, error: maybe, description: text, nearest: text }).nullable(),
    draft: object({
      id: text,
      description: text,
      tried: array(object({ name: text, error: maybe, verdict: maybe, total: amount })),
      loosens: texts,
      files: array(object({ path: text, text })),
    }).nullable(),
  }),
  Models: object({ models: texts, problem: maybe }),
  Started: object({ job: maybe, run: maybe }),
  Documents: object({
    documents: array(
      object({
        name: text,
        problem: maybe,
        text,
        line: number().describe("Where its text starts in the whole item's, in which a quote's line counts."),
        pages: array(number()).describe("The line of its own text at which each page starts."),
        recognised: array(number()),
        gaps: texts,
        hasOriginal: boolean(),
      }),
    ),
  }),
  Pages: object({ heights: array(number()).describe("Each page's height, where its width is 2000.") }),
  Words: object({
    words: array(array(number()).length(7)).describe(
      "Each is [from, to, x, y, width, height, angle]: offsets into the page's text, and a box that is turned clockwise by so many degrees about its top left corner. The page is 2000 wide.",
    ),
  }),
  Citation: object({ run: text, source: text, passage: object({ text, page: number(), line: number() }) }),
  Trend: object({
    days: array(
      object({
        date: text,
        runs: number(),
        clean: number(),
        total: amount,
        quality: amount,
        tokens: amount,
        usd: amount,
        seconds: amount,
      }),
    ),
    changes: array(object({ date: text, kind: z.enum(["harness", "model"]), to: text })),
  }),
  ConversationPage: object({
    conversations: array(object({ id: text, title: maybe, last: text, at: time, isWaiting: boolean() })),
    next,
  }),
  TurnPage: object({
    turns: array(
      object({
        run: text,
        prompt: text,
        agent: text,
        status,
        reply: maybe,
        error: maybe,
        interrupted: boolean(),
        person: maybe,
        key: maybe,
        isClosing: boolean(),
        waiting: array(card),
        ending: object({ run: text, name: text, status, error: maybe, waiting: array(card) }).nullable(),
      }),
    ),
    next,
  }),
  Ending: object({ ending: run.nullable() }),
};

export type ShapeName = keyof typeof SHAPES;
