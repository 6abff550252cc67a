// What a change to the harness does to earlier verdicts, told apart from what varies without it.

import { print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { requireRun } from "../records/results.ts";
import { nameOf, sceneOfRun } from "../rehearsal/past.ts";
import type { Rehearsal, Rehearser, Scene, Variant } from "../rehearsal/rehearsal.ts";
import { rehearseEach } from "../rehearsal/trials.ts";
import type { Context } from "../runtime/runtime.ts";
import { valueAt } from "../stages/paths.ts";

export const REPEATS = 3;

/** A real run that gave a verdict. */
export interface JudgedRun {
  /** Its item's key, or else its id. */
  name: string;
  scene: Scene;
  stages: Record<string, unknown>;
}

export interface Rechecked {
  name: string;
  /** The verdict of the real run. */
  was: string;
  before: string[];
  after: string[];
}

type Kind = "same" | "changes" | "unsettled" | "varies" | "drifted";

export interface Recheck {
  /** Returns what is compared of a run. */
  verdictOf(run: Pick<Rehearsal, "stages">): string;
  before: Variant;
  after: Variant;
}

export async function judgedRun(context: Context, id: string): Promise<JudgedRun> {
  const run = await requireRun(context.database, id);
  return { name: nameOf(run), scene: await sceneOfRun(context, run), stages: run.summary.progress.outputs };
}

export function verdictIn(run: Pick<Rehearsal, "stages">, paths: string[]): string {
  return paths.map((path) => print(valueAt(run, path)) || "no verdict").join(" / ");
}

/** Rehearses each item once without the change and once with it. Those that then differ in any way are repeated. */
export async function recheck(
  scope: Scope,
  rehearser: Rehearser,
  items: JudgedRun[],
  { verdictOf, before, after }: Recheck,
): Promise<Rechecked[]> {
  const found = items.map((item) => ({
    item,
    result: { name: item.name, was: verdictOf(item), before: [], after: [] } as Rechecked,
  }));
  async function add(some: typeof found, repeats: number): Promise<void> {
    const trials = some.flatMap(({ item: { name, scene } }) =>
      [before, after].map((variant) => ({ label: name, scene, variant })),
    );
    for (const [at, rehearsals] of (await rehearseEach(scope, rehearser, trials, repeats)).entries())
      some[at >> 1]?.result[at % 2 === 0 ? "before" : "after"].push(...rehearsals.map(verdictOf));
  }
  await add(found, 1);
  await add(
    found.filter(({ result }) => !isSteady([result.was, ...result.before, ...result.after])),
    REPEATS - 1,
  );
  return found.map(({ result }) => result);
}

/** Describes the recheck to a person. `left` is how many earlier items were not rechecked. */
export function describeRecheck(
  target: Rechecked & { should: string; isMet: boolean },
  others: Rechecked[],
  left: number,
): string {
  const of = (kind: Kind): Rechecked[] => others.filter((other) => kindOf(other) === kind);
  const listed = (kind: Kind, heading: string): string[] =>
    of(kind).length > 0 ? [heading, ...of(kind).map(lineOf)] : [];
  const same = of("same").length;
  const more = left > 0 ? ` ${left} older ones were not rechecked.` : "";
  return [
    target.isMet
      ? `Meant to change, to ${target.should}:`
      : `Meant to change, to ${target.should}, but the rule does NOT give that each time:`,
    lineOf(target),
    ...listed("changes", "Not meant to change, and would:"),
    ...listed("unsettled", "Not meant to change, and would in some runs:"),
    ...listed("varies", "Vary anyway, without the rule:"),
    ...listed("drifted", "Differ from their real runs, with the rule or without:"),
    `Other items rechecked: ${others.length}, of which ${same} stayed as they were.${more} No earlier result is altered.`,
  ].join("\n");
}

export function kindOf({ was, before, after }: Rechecked): Kind {
  if (!isSteady(before)) return "varies";
  if (!isSteady(after)) return "unsettled";
  if (before[0] !== after[0]) return "changes";
  return was === before[0] ? "same" : "drifted";
}

function lineOf({ name, was, before, after }: Rechecked): string {
  const real = before.includes(was) ? "" : ` (its real run: ${was})`;
  return `- ${name}: ${tally(before)} → ${tally(after)}${real}`;
}

export function tally(verdicts: string[]): string {
  if (isSteady(verdicts)) return verdicts[0] ?? "";
  const count = (verdict: string): number => verdicts.filter((each) => each === verdict).length;
  return [...new Set(verdicts)]
    .map((verdict) => `${verdict} (${count(verdict)} of ${verdicts.length})`)
    .join(", ");
}

function isSteady(verdicts: string[]): boolean {
  return new Set(verdicts).size === 1;
}
