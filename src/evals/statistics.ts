// How sure a measurement is. The repeats of one case are alike, so it is the cases that are counted, not the repeats.
import { hashOf } from "../store/ids.ts";

/** Each interval is meant to hold the true value 95 times in 100. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

export interface Difference extends Estimate {
  /** How often chance alone gives a difference as large, in either direction. */
  p: number;
  /** "none" says that none was shown, and not that there is none: the interval says how much could be hidden. */
  change: "up" | "down" | "none";
}

/** For each case, whether each of its repeats passed. */
export type Passes = boolean[][];

/** For each case, what each of its repeats gave. */
export type Samples = (number | boolean)[][];

export const LEVEL = 0.05;
const Z = 1.96;

export function mean(values: (number | boolean)[]): number {
  return values.length === 0 ? 0 : sum(values) / values.length;
}

/** Wilson's interval, for as many independent trials as the repeats are worth: at least the cases, at most all. */
export function passRate(cases: Samples): Estimate {
  if (cases.length === 0) return { value: 0, low: 0, high: 1 };
  const rates = cases.map(mean);
  const value = mean(rates);
  const spread = sum(rates.map((rate) => (rate - value) ** 2)) / (cases.length - 1) / cases.length;
  const worth = spread > 0 ? (value * (1 - value)) / spread : 0;
  const n = Math.max(cases.length, Math.min(worth, cases.flat().length));
  const middle = value + (Z * Z) / (2 * n);
  const half = Z * Math.sqrt((value * (1 - value)) / n + (Z * Z) / (4 * n * n));
  const scale = 1 + (Z * Z) / n;
  return { value, low: Math.max(0, (middle - half) / scale), high: Math.min(1, (middle + half) / scale) };
}

/** The share of the pairs of repeats of one case that came out the same. Null without repeats. */
export function agreement(cases: (string | boolean)[][]): number | null {
  const shares = cases
    .filter((repeats) => repeats.length > 1)
    .map((repeats) =>
      mean(repeats.flatMap((one, at) => repeats.slice(at + 1).map((other) => one === other))),
    );
  return shares.length === 0 ? null : mean(shares);
}

/**
 * Each of `differences` is one case's value after, minus its value before. `step` is a large difference, such as 1 for rates.
 * The test is exact, and flips the signs of the differences, so it needs six cases that differ.
 */
export function pairedDifference(differences: number[], step = 1): Difference {
  const value = mean(differences);
  const p = signFlips(differences);
  // One step each way is added (Bonett and Price), or a few cases that are alike would give an interval of no width.
  const padded = [...differences, step, -step];
  const middle = mean(padded);
  const half = Z * Math.sqrt(mean(padded.map((each) => (each - middle) ** 2)) / padded.length);
  const [low, high] = [Math.min(value, middle - half), Math.max(value, middle + half)];
  if (p < LEVEL && (low > 0 || high < 0)) return { value, low, high, p, change: value > 0 ? "up" : "down" };
  return { value, low: Math.min(low, 0), high: Math.max(high, 0), p, change: "none" };
}

/** Compares two pass rates on the same cases, which must be in the same order. */
export function comparePasses(before: Passes, after: Passes): Difference {
  const found = pairedDifference(after.map((repeats, at) => mean(repeats) - mean(before[at] ?? [])));
  return { ...found, low: Math.max(-1, found.low), high: Math.min(1, found.high) };
}

/**
 * How often the noise between repeats alone gives `after` as high a sum: exact, by dealing each case's results
 * anew. It speaks of these very cases, and says nothing of others.
 */
export function chanceOfGain(before: Samples, after: Samples): number {
  const levels = [...new Set([before, after].flat(2).map(Number))];
  const [lowest, highest] = [Math.min(...levels), Math.max(...levels)];
  if (!(highest > lowest)) return 1;
  // The values are rounded to a grid, which bounds the work. The test is exact for the rounded values.
  const onGrid = (values: Samples[number] = []): number[] =>
    values.map((value) => Math.round(((Number(value) - lowest) / (highest - lowest)) * 60));
  const deals = after.map((own, at) => sumsOf([...onGrid(own), ...onGrid(before[at])], own.length));
  const seen = sum(onGrid(after.flat()));
  return chanceOf(deals, (total) => total >= seen);
}

/** This is like `chanceOfGain`, but counts a shift in either direction. */
export function chanceOfShift(before: Samples, after: Samples): number {
  return Math.min(1, 2 * Math.min(chanceOfGain(before, after), chanceOfGain(after, before)));
}

/** An order that looks random, and is the same for the same seed. */
export function shuffled<T>(values: T[], seed: string): T[] {
  return values
    .map((value, at) => ({ value, place: hashOf(`${seed} ${at}`) }))
    .sort((a, b) => (a.place < b.place ? -1 : 1))
    .map(({ value }) => value);
}

/** Whole numbers, each with its probability. */
type Chances = [number, number][];

function signFlips(differences: number[]): number {
  const largest = Math.max(0, ...differences.map(Math.abs));
  if (largest < 1e-9) return 1;
  // The differences become whole numbers, so that equal sums are exactly equal. Each of 1 to 8 divides 840.
  const whole = differences.map((each) => Math.round((each / largest) * 840));
  const flips = whole.map((each): Chances => [each, -each].map((signed) => [signed, 0.5]));
  const seen = Math.abs(sum(whole));
  return chanceOf(flips, (total) => Math.abs(total) >= seen);
}

/** Returns the chance that the sum of independent draws is extreme. */
function chanceOf(draws: Chances[], isExtreme: (total: number) => boolean): number {
  let totals = new Map([[0, 1]]);
  for (const draw of draws) {
    const next = new Map<number, number>();
    for (const [total, chance] of totals)
      for (const [value, own] of draw) next.set(total + value, (next.get(total + value) ?? 0) + chance * own);
    totals = next;
  }
  return Math.min(1, sum([...totals].map(([total, chance]) => (isExtreme(total) ? chance : 0))));
}

/** Returns the possible sums of `count` of these values, drawn at random, each with its chance. */
function sumsOf(values: number[], count: number): Chances {
  const ways = Array.from(
    { length: count + 1 },
    (_, drawn) => new Map<number, number>(drawn ? [] : [[0, 1]]),
  );
  for (const value of values)
    for (let drawn = count; drawn > 0; drawn--)
      for (const [total, number] of ways[drawn - 1] ?? [])
        ways[drawn]?.set(total + value, (ways[drawn]?.get(total + value) ?? 0) + number);
  const sums = [...(ways[count] ?? [])];
  const all = sum(sums.map(([, number]) => number));
  return sums.map(([total, number]) => [total, number / all]);
}

function sum(values: (number | boolean)[]): number {
  return values.reduce<number>((total, value) => total + Number(value), 0);
}
