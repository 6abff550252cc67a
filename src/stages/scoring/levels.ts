// The probability of each level is kept in the journal, and not in the scorecard.
import type { Scope } from "../../journal/scope.ts";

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

export function describeLevels(levels: Levels): string {
  const lines = Object.entries(levels).map(([id, probabilities]) => {
    const shares = Object.entries(probabilities).map(
      ([level, share]) => `${level} (${Math.round(share * 100)}%)`,
    );
    return `${id}: ${shares.join(", ")}`;
  });
  return ["The probability of each level:", ...lines].join("\n");
}
