// This file turns a small model's answers about one criterion into the probability of each level. The constants were
// chosen on the tuning cases that docs/measurements.md names, where nearby values did about as well.

/** Probabilities are raised to these minimums, so that no single answer can rule a level out. */
const [LEAST_CHOSEN, LEAST_SHOWN] = [1e-5, 1e-4];
/** A few sentences may miss what the item says, so finding nothing in them counts for less than finding something. */
const WEIGHT_OF_NOTHING = 0.135;

/**
 * `chosen` has the probability of each level when the model read the whole item, where it leans high. `shown` has, for
 * each level above the lowest, the probability that the evidence alone shows it. The two err in different ways, so
 * their product is right more often than either.
 */
export function weigh(chosen: number[], shown: number[]): number[] {
  const any = Math.max(...shown, LEAST_SHOWN);
  const nothing = WEIGHT_OF_NOTHING * Math.max(1 - any, LEAST_SHOWN) ** 1.5;
  const support = [nothing, ...shown.map((own) => any * Math.sqrt(Math.max(own, LEAST_SHOWN)))];
  const weights = chosen.map((share, level) => Math.max(share, LEAST_CHOSEN) * (support[level] ?? 0));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}
