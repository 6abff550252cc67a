// Confidence is worked out by code from the probabilities of levels. It is never the model's own word for it.
import { type Scorecard, verdictFor } from "../../checks/scorecard.ts";
import type { Rubric } from "../../harness/harness.ts";
import type { Levels } from "./levels.ts";

/** Unusual weights could give millions of totals. The least likely are dropped, which can only lower the confidence. */
const MOST_TOTALS = 4096;

/** A probability is kept to a few digits, so one that is near 1 is known best from what the others have left. */
export function confidenceIn(shares: Levels[string] | undefined, given: unknown): number | null {
  if (!shares) return null;
  const others = Object.entries(shares).reduce(
    (sum, [option, share]) => sum + (option === String(given) ? 0 : share),
    0,
  );
  return rounded(Math.max(1 - others, 0));
}

export function withConfidence(card: Scorecard, rubric: Rubric, levels: Levels): Scorecard {
  const scores = Object.entries(card.scores).map(([id, score]) => [
    id,
    { ...score, confidence: confidenceIn(levels[id], score.score) },
  ]);
  return {
    ...card,
    scores: Object.fromEntries(scores),
    confidence: confidenceOfVerdict(card, rubric, levels),
  };
}

/**
 * Returns the chance that levels drawn for each criterion by itself would give the same verdict or, in a rubric with no
 * verdicts, the same total. So a doubtful criterion matters only if it could move the total into another band.
 */
function confidenceOfVerdict(card: Scorecard, { criteria, verdicts }: Rubric, levels: Levels): number | null {
  let totals = new Map([[0, 1]]);
  for (const { id, weight, must = Number.NEGATIVE_INFINITY } of criteria) {
    const [shares, given] = [levels[id], card.scores[id]?.score];
    if (!shares) return null;
    const own = Object.entries({ ...shares, [String(given)]: confidenceIn(shares, given) ?? 0 });
    const next = new Map<number, number>();
    for (const [total, chance] of totals)
      for (const [level, share] of own) {
        const sum =
          Number(level) < must
            ? Number.NEGATIVE_INFINITY
            : Number((total + weight * Number(level)).toFixed(9));
        next.set(sum, (next.get(sum) ?? 0) + chance * share);
      }
    totals = new Map([...next].sort((a, b) => b[1] - a[1]).slice(0, MOST_TOTALS));
  }
  const isSame = (total: number): boolean =>
    verdicts.length > 0 ? verdictFor(verdicts, total) === card.verdict : total === card.total;
  return rounded([...totals].reduce((sum, [total, chance]) => sum + (isSame(total) ? chance : 0), 0));
}

function rounded(confidence: number): number {
  return Math.min(Number(confidence.toFixed(6)), 1);
}
