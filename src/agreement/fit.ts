// Three ways to fit a model's answers to people's, and the test that each must pass on items that it was not fitted to.
import { verdictFor } from "../checks/scorecard.ts";
import type { Correction, Criterion, Rubric } from "../harness/harness.ts";
import { corrected, softened, type Uncorrected } from "../stages/scoring/corrections.ts";

/** How strongly a lean is drawn towards none: that of one criterion, and that which all criteria share. */
const CAUTION = { own: 0.5, shared: 2 };
const STEPS = 300;
const FOLDS = 10;

type Scale = Pick<Criterion, "id" | "levels">;
export type Corrections = Record<string, Correction>;

/** One item's answers by criterion, each with the score that counted and the person's own. */
export type Scored = Record<string, Uncorrected & { counted: number; theirs: number }>;

/** One item's total, with the verdict that it got and the person's own. It is -Infinity if it missed a must-have. */
export interface Totalled {
  total: number;
  counted: string | null;
  theirs: string;
}

export interface Gain {
  /** How many scores or verdicts were tried. */
  tried: number;
  /** How many of them differed from the person's without the fit, and how many with it. */
  before: number;
  after: number;
  /** For each item, how many fewer differ. */
  byItem: number[];
}

/** Each item is tried with a fit to the other items alone. `differing` returns, for each of its answers, whether it differs. */
function gainOf<Item, Fit>(
  items: Item[],
  fitTo: (items: Item[]) => Fit,
  differing: (item: Item, fit: Fit) => [before: boolean, after: boolean][],
): Gain {
  const folds = Math.min(FOLDS, items.length);
  const fits = Array.from({ length: folds }, (_, fold) =>
    fitTo(items.filter((_item, at) => at % folds !== fold)),
  );
  const pairs = items.map((item, at) => differing(item, fits[at % folds] as Fit));
  const count = (own: boolean[][], side: number): number => own.filter((pair) => pair[side]).length;
  return {
    ...{ tried: pairs.flat().length, before: count(pairs.flat(), 0), after: count(pairs.flat(), 1) },
    byItem: pairs.map((own) => count(own, 0) - count(own, 1)),
  };
}

export function gainOfScores(items: Scored[], criteria: Scale[], fitTo: typeof fitFavour): Gain {
  return gainOf(
    items,
    (others) => fitTo(others, criteria),
    (item, corrections) =>
      criteria.flatMap((criterion): [boolean, boolean][] => {
        const answer = item[criterion.id];
        const after = answer && corrected(criterion, answer, corrections[criterion.id]).given;
        return answer ? [[answer.counted !== answer.theirs, after !== answer.theirs]] : [];
      }),
  );
}

export function gainOfBands(items: Totalled[], verdicts: Rubric["verdicts"]): Gain {
  return gainOf(
    items,
    (others) => fitBands(others, verdicts),
    ({ total, counted, theirs }, bands) => [[counted !== theirs, verdictFor(bands, total) !== theirs]],
  );
}

/** This is a logistic regression with an offset for each level of each criterion, on top of one for all that have those levels. */
export function fitFavour(items: Scored[], criteria: Scale[]): Corrections {
  const shared = new Map(criteria.map(({ levels }) => [String(levels), levels.map(() => 0)]));
  const parts = criteria.map(({ id, levels }) => ({
    ...{ id, levels, own: levels.map(() => 0), shared: shared.get(String(levels)) as number[] },
    answers: items.flatMap(({ [id]: answer }) =>
      answer?.shares && answer.canRise
        ? { theirs: answer.theirs, weights: levels.map((level) => softened(answer.shares ?? {}, level)) }
        : [],
    ),
  }));
  type Part = (typeof parts)[number];
  const favourOf = ({ own, shared }: Part): number[] =>
    own.map((offset, at) => Math.exp(offset + (shared[at] ?? 0)));
  /** For each level, how many more the fit expects than people gave. */
  function excessOf(part: Part): number[] {
    const [favour, excess] = [favourOf(part), part.levels.map(() => 0)];
    for (const { theirs, weights } of part.answers) {
      const total = weights.reduce((sum, weight, at) => sum + weight * (favour[at] ?? 0), 0);
      for (const [at, level] of part.levels.entries())
        excess[at] =
          (excess[at] ?? 0) + ((weights[at] ?? 0) * (favour[at] ?? 0)) / total - Number(level === theirs);
    }
    return excess;
  }
  function descend(offsets: number[], own: Part[], caution: number): void {
    const excesses = own.map(excessOf);
    const curvature = own.reduce((sum, { answers }) => sum + answers.length / 2, caution);
    for (const [at, offset] of offsets.entries())
      offsets[at] =
        offset - excesses.reduce((sum, excess) => sum + (excess[at] ?? 0), caution * offset) / curvature;
  }
  for (let step = 0; step < STEPS; step++) {
    for (const offsets of shared.values())
      descend(
        offsets,
        parts.filter((part) => part.shared === offsets),
        CAUTION.shared,
      );
    for (const part of parts) descend(part.own, [part], CAUTION.own);
  }
  const written = (part: Part): Correction => ({
    favour: Object.fromEntries(
      favourOf(part).map((weight, at) => [part.levels[at], Number(weight.toPrecision(2))]),
    ),
  });
  return Object.fromEntries(
    parts.flatMap((part) => (part.answers.length > 0 ? [[part.id, written(part)]] : [])),
  );
}

/** A level becomes the one that people most often gave in its place. The model has a vote, and so have all like criteria together. */
export function fitRegrade(items: Scored[], criteria: Scale[]): Corrections {
  const theirsFor = (own: Scale[], given: number): number[] =>
    own.flatMap(({ id }) =>
      items.flatMap(({ [id]: answer }) => (answer?.canRise && answer.given === given ? answer.theirs : [])),
    );
  const corrections = criteria.flatMap((criterion) => {
    const { id, levels } = criterion;
    const alike = criteria.filter((other) => String(other.levels) === String(levels));
    const moves = levels.flatMap((given) => {
      const [own, all] = [theirsFor([criterion], given), theirsFor(alike, given)];
      const count = (among: number[], level: number): number =>
        among.filter((theirs) => theirs === level).length;
      const votes = (level: number): number =>
        count(own, level) + (2 * count(all, level)) / (all.length + 2) + Number(level === given);
      const best = levels.reduce((most, level) => (votes(level) > votes(most) ? level : most), given);
      return best === given ? [] : [[given, best]];
    });
    return moves.length > 0 ? [[id, { regrade: Object.fromEntries(moves) }]] : [];
  });
  return Object.fromEntries(corrections);
}

/** Moves the start of each band to where it parts people's verdicts best, and no further than it must. */
export function fitBands(items: Totalled[], verdicts: Rubric["verdicts"]): Rubric["verdicts"] {
  const placeOf = (verdict: string): number => verdicts.findIndex(({ name }) => name === verdict);
  const known = items.filter(({ total, theirs }) => Number.isFinite(total) && placeOf(theirs) >= 0);
  const lowest = verdicts.at(-1)?.from ?? 0;
  let ceiling = Number.POSITIVE_INFINITY;
  const bands = verdicts.map(({ name, from }, place) => {
    if (place === verdicts.length - 1) return { name, from };
    const errors = (start: number): number =>
      known.filter(({ total, theirs }) => total >= start !== placeOf(theirs) <= place).length;
    const [best = from] = [from, ...known.map(({ total }) => total)]
      .filter((start) => start > lowest && start < ceiling)
      .sort((a, b) => errors(a) - errors(b) || Math.abs(a - from) - Math.abs(b - from));
    ceiling = best;
    return { name, from: best };
  });
  return bands.every(({ from }, place) => from > (bands[place + 1]?.from ?? Number.NEGATIVE_INFINITY))
    ? bands
    : verdicts;
}
