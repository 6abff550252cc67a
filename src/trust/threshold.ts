// This file learns, from blind decisions, the confidence from which a model's verdicts can be relied on. It follows the
// fixed-sequence test of Jung, Brahman and Choi, "Trust or Escalate" (2024), with a bound that allows repeated looks.
import { showsAgreement } from "./boundary.ts";

/** The promise may be broken once in ten. */
export const RISK = 0.1;
/** The cost of the bound grows with the square of this number. Later decisions can only withdraw a threshold. */
export const MOST_LEARNED_FROM = 5000;

/**
 * The most confident few are too few to prove anything, so the sequence has three places to start from: the most
 * confident quarter, the most confident half, and all. Each has its part of the risk, and hands that on when it passes.
 */
const STARTS = [
  { share: 0.25, part: 0.2 },
  { share: 0.5, part: 0.5 },
  { share: 1, part: 0.3 },
];
/** The starts are fixed once there are this many decisions, since starts that moved would be further tries. */
export const FEWEST_DECISIONS = 20;

/** One blind decision, beside what the model had said. */
export interface Case {
  confidence: number;
  matches: boolean;
}

export interface Terms {
  agree: number;
  risk: number;
}

/** Returns the confidence at which each start lies. It must not look at which cases match. */
export function startsOf(cases: Pick<Case, "confidence">[]): number[] {
  const falling = cases.map(({ confidence }) => confidence).sort((a, b) => b - a);
  return STARTS.map(({ share }) => (share < 1 ? (falling[Math.floor(share * falling.length)] ?? 0) : 0));
}

/** Returns the lowest confidence that passes, or null. From each start the sequence goes down until a test fails. */
export function thresholdOf(cases: Case[], starts: number[], { agree, risk }: Terms): number | null {
  const falling = cases.toSorted((a, b) => b.confidence - a.confidence);
  let threshold: number | null = null;
  let [mismatches, part, started] = [0, 0, 0];
  for (const [index, { confidence, matches }] of falling.entries()) {
    mismatches += Number(!matches);
    const next = falling[index + 1]?.confidence ?? -1;
    if (next === confidence) continue;
    while ((starts[started] ?? -1) > next) part += STARTS[started++]?.part ?? 0;
    if (part > 0 && showsAgreement(index + 1, mismatches, agree, risk * part)) threshold = confidence;
    else part = 0;
  }
  return threshold;
}

/** Returns about how many more decisions would give a threshold if they went like these, or null if none would. */
export function decisionsNeeded(
  cases: Case[],
  starts: number[] | undefined,
  { agree, risk }: Terms,
): number | null {
  const outlooks = STARTS.map(({ share, part }, index) => {
    const own = cases.filter(({ confidence }) => confidence >= (starts?.[index] ?? 0));
    // A few decisions say little, so they are joined by some from a model that is well above the promise.
    const rate = (own.filter(({ matches }) => !matches).length + 2.5 * (1 - agree)) / (own.length + 10);
    return { share: starts ? own.length / cases.length : share, rate, part };
  });
  for (let total = Math.max(cases.length + 1, FEWEST_DECISIONS); total <= MOST_LEARNED_FROM / 2; total++) {
    const passes = outlooks.some(({ share, rate, part }) => {
      const decided = Math.floor(total * share);
      return showsAgreement(decided, Math.round(decided * rate), agree, risk * part);
    });
    if (passes) return total - cases.length;
  }
  return null;
}
