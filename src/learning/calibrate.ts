// From feedback on one verdict to a proposal: a general rule, what it would change, and a case.

import { askAside } from "../agent/aside.ts";
import type { Setting } from "../agent/setting.ts";
import { objectSchema, refused, SOME_TEXT } from "../checks/contract.ts";
import type { Item } from "../documents/item.ts";
import { casePath, caseText } from "../evals/write-case.ts";
import type { Job } from "../harness/harness.ts";
import { print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { type Draft, titleOf } from "../proposals/proposal.ts";
import type { RunInput } from "../records/run-input.ts";
import type { StoredRun } from "../records/summary.ts";
import { latestRuns, nameOf } from "../rehearsal/past.ts";
import type { Rehearsal } from "../rehearsal/rehearsal.ts";
import { rehearseEach } from "../rehearsal/trials.ts";
import { withRehearser } from "../rehearsal/with-rehearser.ts";
import { proposerFor } from "../runs/proposer-for.ts";
import type { RunContext } from "../runtime/runtime.ts";
import { valueAt, verdictsOf } from "../stages/paths.ts";
import * as words from "./calibrate-words.ts";
import { individualsIn } from "./individuals.ts";
import {
  describeRecheck,
  type JudgedRun,
  judgedRun,
  REPEATS,
  recheck,
  verdictIn,
} from "./recheck-verdicts.ts";

const DRAFTS = 2;
const LONGEST_RULE = 1000;

/** What a person asked for. With the rule, it is kept as the proposal's `detail`. */
export type Feedback = RunInput<"calibrate">["request"];

interface Calibration {
  job: Job;
  target: JudgedRun;
  others: JudgedRun[];
  /** How many more items there are, which are not rechecked. */
  left: number;
}

interface Diagnosis {
  cause: string;
  rule: string;
  /** The verdicts that the person wants, by their paths, such as "score.verdict". */
  should: Record<string, unknown>;
}

/** This is the body of a `calibrate` run, and of a revision of its proposal. Returns the run's output. */
export async function proposeRule(
  scope: Scope,
  context: RunContext,
  request: Feedback,
  replaces?: Draft["replaces"],
): Promise<string> {
  const calibration = await gather(scope, context, request);
  const { job, target, others, left } = calibration;
  const proposer = await proposerFor(context);

  const paths = [...verdictsOf(job).keys()];
  const path = `knowledge/jobs/${job.name}.md`;
  const { before, caseFile } = await scope.step("files", { effect: "none" }, () => ({
    before: proposer.read(path),
    caseFile: casePath(job.name, target.name, (file) => proposer.read(file) !== null),
  }));
  const today = { version: context.harness.version };
  const notes = replaces ? [words.toRevise(request.rule ?? "", replaces.note)] : [];

  return withRehearser(scope, context, job, async (rehearser) => {
    for (let draft = 1; ; draft++) {
      const { cause, rule, should } = await diagnose(scope, context, calibration, request.feedback, notes);
      const change = { path, before, text: withRule(before, rule) };
      const changed = { ...today, changes: [change] };
      const trial = { label: target.name, scene: target.scene };
      const [without = [], ruled = []] = await rehearseEach(
        scope,
        rehearser,
        [today, changed].map((variant) => ({ ...trial, variant })),
        REPEATS,
      );
      const verdicts = (rehearsals: Rehearsal[]): string[] =>
        rehearsals.map((rehearsal) => verdictIn(rehearsal, paths));
      const expect = expectationsOf(job, should, target);
      const misses = ruled.filter((rehearsal) =>
        paths.some((each) => !fits(expect[each], valueAt(rehearsal, each))),
      );
      if (misses.length === ruled.length && draft < DRAFTS) {
        notes.push(words.hadNoEffect(rule, verdicts(misses)[0] ?? ""));
        continue;
      }

      const rechecked = await recheck(scope, rehearser, others, {
        verdictOf: (run) => verdictIn(run, paths),
        before: today,
        after: changed,
      });
      const meant = {
        name: target.name,
        was: verdictIn(target, paths),
        before: verdicts(without),
        after: verdicts(ruled),
        should: paths.map((each) => print(should[each])).join(" / "),
        isMet: misses.length === 0,
      };
      const comment = `From feedback on run ${request.run}: ${request.feedback}`;
      const text = caseText({ scene: target.scene, expect, comment, holdsText: false });
      const offered = await proposer.offer(scope, {
        origin: "calibrate",
        title: titleOf(`Calibrate ${job.name}: ${rule}`),
        reason: cause,
        evidence: `The feedback on ${target.name}: ${request.feedback}\n${describeRecheck(meant, rechecked, left)}`,
        changes: [change, { path: caseFile, before: null, text }],
        detail: { ...request, rule } satisfies Feedback,
        replaces,
      });
      if (!offered.ok) throw new Blocked(`The rule cannot be proposed. ${offered.problem}`);
      return `Proposal ${offered.value} waits for you. Nothing has changed yet.`;
    }
  });
}

async function gather(scope: Scope, context: RunContext, request: Feedback): Promise<Calibration> {
  const job = context.harness.jobs.get(request.job);
  if (!job) throw new Blocked(`There is no job ${request.job} any more, so it cannot be calibrated.`);
  const judged = (id: string): Promise<JudgedRun> => judgedRun(context, id);
  const target = await judged(request.run);
  const { ids, left } = await scope.step("items", { effect: "none" }, async () => {
    const runs = await latestRuns(context.database, job.name);
    const all = runs.flatMap((run) => (nameOf(run) !== target.name && hasVerdict(job, run) ? run.id : []));
    return { ids: all.slice(0, request.limit), left: Math.max(0, all.length - request.limit) };
  });
  const others = (await Promise.all(ids.map(judged))).sort((a, b) => (a.name < b.name ? -1 : 1));
  return { job, target, others, left };
}

export function hasVerdict(job: Job, { summary }: StoredRun): boolean {
  return [...verdictsOf(job).keys()].some(
    (path) => valueAt({ stages: summary.progress.outputs }, path) !== undefined,
  );
}

function diagnose(
  scope: Scope,
  setting: Setting,
  { job, target, others }: Calibration,
  feedback: string,
  notes: string[],
): Promise<Diagnosis> {
  const { harness } = setting;
  const should = [...verdictsOf(job)].map(([path, values]) => [path, schemaOf(values)]);
  const items = [target, ...others].flatMap(
    ({ scene: { task } }): Item | [] => ("job" in task && task.item) || [],
  );
  const prose = Object.entries(harness.files).flatMap(([path, text]) =>
    path.startsWith("evals/") ? [] : text,
  );
  return askAside<Diagnosis, Diagnosis>(scope, setting, {
    name: "calibrate",
    instructions: words.CALIBRATING,
    prompt: words.calibration(harness, job, target, feedback, notes),
    schema: objectSchema({
      cause: SOME_TEXT,
      rule: SOME_TEXT,
      should: objectSchema(Object.fromEntries(should)),
    }),
    async check(answer) {
      const rule = answer.rule
        .replace(/\s+/g, " ")
        .replace(/^ ?[-*] /, "")
        .trim();
      if (rule === "" || rule.length > LONGEST_RULE) return refused(words.ONE_RULE);
      const names = individualsIn(rule, items, prose.join("\n"));
      return names.length > 0
        ? refused(words.namesIndividuals(names))
        : { ok: true, value: { ...answer, rule } };
    },
  });
}

/** Providers' schema modes want a type beside a list of values. Without a list, it is a total. */
function schemaOf(values: unknown[] | undefined): object {
  if (!values) return { type: "number" };
  const types = new Set(values.map((value) => (value === null ? "null" : typeof value)));
  return { type: types.size === 1 ? [...types][0] : [...types], enum: values };
}

/** A total need only go as far as the person wants, in their direction. */
function expectationsOf(job: Job, should: Diagnosis["should"], target: JudgedRun): Record<string, unknown> {
  return Object.fromEntries(
    [...verdictsOf(job)].map(([path, values]) => {
      const wanted = should[path];
      const bound = Number(wanted) < Number(valueAt(target, path)) ? "max" : "min";
      return [path, values ? wanted : { [bound]: wanted }];
    }),
  );
}

function fits(expected: unknown, got: unknown): boolean {
  if (typeof expected !== "object" || expected === null) return expected === got;
  const { min = -Infinity, max = Infinity } = expected as { min?: number; max?: number };
  return typeof got === "number" && min <= got && got <= max;
}

function withRule(before: string | null, rule: string): string {
  const end = before?.includes("\r\n") ? "\r\n" : "\n";
  const start = before?.trim() ? before.replace(/(\r?\n)?$/, end) : `# Rules from feedback${end}${end}`;
  return `${start}- ${rule}${end}`;
}
