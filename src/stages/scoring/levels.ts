// The probability of each level is kept in the journal, and not in the scorecard.

import { MODEL_STEP } from "../../agent/meter.ts";
import type { JournalEntry } from "../../journal/record.ts";
import type { Scope } from "../../journal/scope.ts";
import type { Answered } from "../../models/model.ts";

export const LEVELS_STEP = "levels";

/** The probabilities, by criterion and then by level. */
export type Levels = Record<string, Record<string, number>>;

export async function recordLevels(
  scope: Scope,
  found: [string, Levels[string] | undefined][],
): Promise<void> {
  const known = found.filter(([, probabilities]) => probabilities);
  if (known.length > 0)
    await scope.step("levels", { effect: "none", tag: LEVELS_STEP }, () => Object.fromEntries(known));
}

/** Returns the newest probabilities for each criterion or choice, whether code worked them out or a reply came with them. */
export function levelsIn(entries: Iterable<JournalEntry>): Levels {
  const levels: Levels = {};
  for (const { type, data } of entries) {
    if (type === "result" && data.tag === LEVELS_STEP) Object.assign(levels, data.value);
    if (type === "result" && data.tag === MODEL_STEP) Object.assign(levels, (data.value as Answered).weighed);
  }
  return levels;
}

/** Returns the mean of the votes' probabilities. A vote that came with none counts wholly for what it gave. */
export function meanLevels(
  options: string[],
  votes: { given: string; shares?: Levels[string] }[],
): Levels[string] {
  const sumFor = (option: string): number =>
    votes.reduce((sum, { given, shares = { [given]: 1 } }) => sum + (shares[option] ?? 0), 0);
  return Object.fromEntries(options.map((option) => [option, sumFor(option) / votes.length]));
}

export function describeLevels(levels: Levels): string {
  const lines = Object.entries(levels).map(([id, probabilities]) => {
    const shares = Object.entries(probabilities).map(
      ([level, share]) => `${level} (${Math.round(share * 100)}%)`,
    );
    return `${id}: ${shares.join(", ")}`;
  });
  return ["The probability of each level:", ...lines].join("\n");
}
