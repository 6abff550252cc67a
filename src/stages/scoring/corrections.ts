// A rubric may hold a correction for a model that is steadily too kind or too harsh. It never waives the need for a quote.
import { type Score, type Scorecard, totalled } from "../../checks/scorecard.ts";
import type { Correction, Criterion, Rubric } from "../../harness/harness.ts";
import type { Levels } from "./levels.ts";

/** A small model's probabilities are far too extreme, so `favour` is weighed against this power of them. */
const SOFTENING = 0.25;
const LEAST_SHARE = 1e-6;

/** What a model answered for one criterion, before any correction. It is stored with the run, for fitting one. */
export interface Uncorrected {
  given: number;
  shares?: Levels[string];
  /** Whether there is evidence for a level above the lowest, or the way of scoring would have looked for some. */
  canRise: boolean;
}

export function softened(shares: Levels[string], level: number): number {
  return Math.max(shares[level] ?? 0, LEAST_SHARE) ** SOFTENING;
}

/** Returns the level that counts, and the probabilities after the correction. */
export function corrected(
  { levels }: Pick<Criterion, "levels">,
  { given, shares, canRise }: Uncorrected,
  { favour, regrade = {} }: Correction = {},
): Omit<Uncorrected, "canRise"> {
  let [level, weights] = [given, shares && levels.map((each) => shares[each] ?? 0)];
  if (favour && shares) {
    const favoured = levels.map((each) => softened(shares, each) * (favour[each] ?? 1));
    const total = favoured.reduce((sum, weight) => sum + weight, 0);
    level = levels[favoured.indexOf(Math.max(...favoured))] ?? given;
    weights = favoured.map((weight) => weight / total);
  }
  const counted = (each: number): number => regrade[each] ?? each;
  const shareOf = (target: number): number =>
    levels.reduce((sum, each, index) => sum + (counted(each) === target ? (weights?.[index] ?? 0) : 0), 0);
  return {
    given: canRise ? counted(level) : given,
    shares: weights && Object.fromEntries(levels.map((each) => [each, shareOf(each)])),
  };
}

/** `answers` are by criterion. Returns the card and the probabilities as the model's corrections leave them. */
export function correctCard(
  card: Scorecard,
  rubric: Rubric,
  answers: Record<string, Uncorrected>,
  model: string,
): { card: Scorecard; levels: Levels } {
  const [scores, levels]: [Scorecard["scores"], Levels] = [{}, {}];
  for (const criterion of rubric.criteria) {
    const { id } = criterion;
    const score = card.scores[id] as Score;
    const answer = { ...(answers[id] as Uncorrected), canRise: score.quotes.length > 0 };
    const { given, shares } = corrected(criterion, answer, rubric.corrections?.[model]?.[id]);
    const reason = `${score.reason} (The model gave ${score.score}, which the rubric's correction makes ${given}.)`;
    scores[id] = given === score.score ? score : { ...score, score: given, reason: reason.trim() };
    if (shares) levels[id] = shares;
  }
  return { card: totalled(rubric, scores, card.notes), levels };
}
