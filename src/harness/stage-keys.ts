import * as z from "zod";
import { checksKey } from "./checks.ts";
import { fieldsKey } from "./fields.ts";
import type { Agent, Stage } from "./harness.ts";
import { amount, count, type Keys, text, texts } from "./keys.ts";
import type { Loader } from "./loader.ts";
import { type At, type Problems, suggest } from "./problems.ts";
import type { KnownNames } from "./tool-names.ts";

/** YAML reads `true` as a boolean, but here it is a command or an expression. */
const line = z.union([text, z.boolean().transform(String)], "must be a text");

const MOST_VOTES = 25;

export const STAGE_KEYS = {
  agent: text,
  run: line,
  timeout: amount,
  tool: text,
  args: z.record(z.string(), z.unknown()),
  approval: text,
  "back-to": text,
  reads: texts,
  sees: z.literal("pages"),
  rubric: text,
  cite: z.enum(["quotes", "lines"]),
  scoring: z.enum(["together", "each"]),
  votes: count.max(MOST_VOTES, `must be at most ${MOST_VOTES}`),
  schema: z.union(
    [text, z.record(z.string(), z.unknown())],
    "must be the path of a JSON Schema, or the schema itself",
  ),
  fields: fieldsKey,
  writes: text,
  append: z.boolean(),
  overwrite: z.boolean(),
  checks: checksKey,
  attempts: count,
  review: text,
  passes: count,
  unresolved: z.enum(["block", "continue"]),
  when: line,
  sandbox: z.literal("off"),
};

export type StageKeys = Keys<typeof STAGE_KEYS>;
type Key = keyof typeof STAGE_KEYS;

/** What a stage may refer to. */
export interface Surroundings {
  agents: Map<string, Agent>;
  plainAgent: Agent;
  known: KnownNames;
  /** The names of the harness's jobs. */
  jobs: string[];
  earlier: Stage[];
  hasItem: boolean;
}

/** In each list, the first key has an effect only beside one of the others. */
const NEEDS: [Key, ...Key[]][] = [
  ["cite", "rubric"],
  ["scoring", "rubric"],
  ["votes", "rubric", "fields"],
  ["passes", "review"],
  ["args", "tool"],
  ["timeout", "run"],
  ["back-to", "approval"],
  ["append", "writes"],
  ["overwrite", "writes"],
];

/** A stage may have at most one key of each list. */
const RIVALS: Key[][] = [
  ["agent", "run", "tool", "approval"],
  ["review", "rubric", "schema", "fields", "run", "tool", "approval"],
  ["writes", "rubric", "schema", "fields", "approval"],
  ["attempts", "run", "tool", "approval"],
  ["reads", "run", "tool"],
  ["sees", "run", "tool", "approval"],
  ["checks", "approval"],
  ["append", "overwrite"],
];

export function checkCombination({ has, at }: StageKeys, problems: Problems): void {
  for (const [key, ...needs] of NEEDS) {
    if (has(key) && !needs.some(has))
      problems.error(at(key), `"${key}" has no effect without "${needs.join('" or "')}". Remove it.`);
  }
  for (const rivals of RIVALS) {
    const [first, second] = rivals.filter(has).sort();
    if (second) problems.error(at(second), `A stage cannot have both "${first}" and "${second}". Keep one.`);
  }
}

export function earlierStage(
  loader: Loader,
  name: string,
  at: At,
  { earlier }: Surroundings,
): Stage | undefined {
  const names = earlier.map((stage) => stage.name);
  return (
    earlier.find((stage) => stage.name === name) ??
    loader.problems.error(at, `"${name}" is not an earlier stage of this job. ${suggest(name, names)}`)
  );
}
