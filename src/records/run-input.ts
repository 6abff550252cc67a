// This file defines the input of each kind of run. The store's format includes it, so a new key must be optional.
import * as z from "zod";
import { type Item, type StoredItem, upgradeItem } from "../documents/item.ts";
import type { Budget } from "../harness/harness.ts";
import type { Sql } from "../store/database.ts";
import type { Ruling } from "../store/proposals.ts";
import { readStoredInput } from "../store/revisions.ts";
import type { Run, RunKind } from "../store/runs.ts";
import type { Summary } from "./summary.ts";

const [text, count] = [z.string(), z.number()];
const values = z.record(text, z.unknown());
/** The run of another job whose ending started this one. */
const after = text.optional();

function kind<Name extends RunKind | "erased", Shape extends z.ZodRawShape>(name: Name, shape: Shape) {
  return z.object({
    kind: z.literal(name),
    overrides: z.custom<Overrides>(),
    /** The day on which the run began, as YYYY-MM-DD in the job's time zone. */
    date: text,
    /** This budget replaces the harness's budget. */
    budget: z.custom<Budget>().optional(),
    /** The summary with which the previous revision stopped. */
    carried: z.custom<Summary>().optional(),
    ...shape,
  });
}

const INPUT = z.discriminatedUnion("kind", [
  kind("ask", {
    prompt: text,
    conversation: text.optional(),
    /** The chat that the turn belongs to, if any. */
    chat: text.optional(),
    /** Whether the agents' `signals` choose who answers. If so, the run's name is the conversation's current agent. */
    isRouted: z.boolean().optional(),
    /** Whether the prompt is an end phrase, which no model answers. */
    isClosing: z.boolean().optional(),
    /** The JSON Schema that the reply must fit. */
    schema: values.optional(),
  }),
  // A job has a `conversation` only when it runs as that conversation's ending.
  kind("job", { input: values, conversation: text.optional(), after }),
  kind("item", { input: values, item: z.custom<StoredItem>().transform(upgradeItem) }),
  kind("for-each", {
    input: values,
    after,
    again: z.boolean().optional(),
    /** The runs whose stored items are scored again, in place of the items that `for-each` finds. */
    rescore: z.array(text).optional(),
    /** Whether a caller gave the run its items. They are not stored here, since `forget` erases only an item's own runs. */
    isGiven: z.boolean().optional(),
    /** Makes the run wait until files stop changing. With `if-fresh` it waits only if a file was just modified. */
    settling: z.enum(["always", "if-fresh"]).optional(),
    /** The run takes only the items that fit in about this time, and leaves the rest for a resume. */
    seconds: count.optional(),
  }),
  // The name of a ruling's run is the id of the proposal.
  kind("ruling", { ruling: z.custom<Ruling>() }),
  kind("harden", {}),
  kind("calibrate", {
    /** `run` is the run whose verdict the feedback is about. `limit` is how many other items are rechecked. */
    request: z.object({ job: text, run: text, feedback: text, limit: count, rule: text.optional() }),
  }),
  kind("optimize", {
    request: z.object({
      job: text,
      repeats: count,
      rounds: count,
      budget: z.object({ tokens: count, usd: count }).partial(),
    }),
  }),
  kind("new", {
    request: z.object({
      description: text,
      /** Whether the job scores with a rubric or reads fields. If the person has not said, the model chooses. */
      kind: z.enum(["score", "read"]).optional(),
      samples: z.array(z.custom<Item>()),
      /** The names of the samples' files, if they were dropped in the console. */
      dropped: z.array(text).optional(),
      /** The new job's `for-each`, as it is written in the job. */
      forEach: z.union([text, z.object({ rows: text })]),
      /** The model of a new harness. A provider that is not built in has a `url`, and `key` names its key's variable. */
      model: z.object({ name: text, url: text.optional(), key: text.optional() }).optional(),
    }),
  }),
  kind("eval", {
    request: z.object({
      job: text.optional(),
      cases: z.array(text).optional(),
      repeats: count,
      min: count.optional(),
      against: z.object({ version: text, model: text.optional() }).optional(),
      ablate: z.boolean().optional(),
    }),
  }),
  kind("preview", {
    /** The runs that are rehearsed, with and without these changes. */
    request: z.object({
      runs: z.array(text),
      changes: z.array(z.object({ path: text, text: text.nullable() })),
    }),
  }),
  kind("monitor", { request: z.object({ sample: count }) }),
  kind("blame", { request: z.object({ limit: count }) }),
  kind("audit", { request: z.object({ ids: z.array(text), traits: z.array(text), repeats: count }) }),
  kind("agreement", { request: z.object({ rehearse: z.boolean(), fit: z.boolean() }) }),
  kind("examination", {}),
  // `forget` replaces the input of a run of any kind with this one.
  kind("erased", { conversation: text.optional() }),
]);

export interface Overrides {
  model?: string;
  workspace?: string;
}

export type RunInput<Name = RunKind | "erased"> = z.output<typeof INPUT> & { kind: Name };

export async function readInput(sql: Sql, run: Run): Promise<RunInput> {
  const stored = await readStoredInput(sql, run);
  // Format 1 kept the kind only in the run's row, and did not mark an input that had been erased.
  const isErased =
    run.status === "cancelled" &&
    Object.keys(stored).every((key) => /^(overrides|date|conversation)$/.test(key));
  const { data, error } = INPUT.safeParse({ kind: isErased ? "erased" : run.kind, ...stored });
  if (data) return data;
  throw new Error(
    `The store is damaged: the input of run ${run.id} cannot be read. ${z.prettifyError(error)}`,
  );
}

export async function readItem(sql: Sql, run: Run): Promise<Item | undefined> {
  return itemIn(await readInput(sql, run));
}

export function itemIn(input: RunInput): Item | undefined {
  return input.kind === "item" ? input.item : undefined;
}

/** Returns the values of the job's inputs. */
export function valuesIn(input: RunInput): Record<string, unknown> {
  return "input" in input ? input.input : {};
}

export function conversationOf(input: RunInput): string | undefined {
  return "conversation" in input ? input.conversation : undefined;
}
