// Short answers, as every backend treats them.
import type { Answered, Expected, Request } from "./model.ts";

/** A token that a model might write next. */
export type NextToken = [token: string, probability: number];

/** A token that a model wrote, with all that it might have written there. */
export type WrittenToken = [token: string, candidates: NextToken[]];

export function wantsProbabilities({ expects, weighs }: Request): boolean {
  return typeof expects === "object" || weighs !== undefined;
}

/** A word may come with some punctuation, and the start of a quote is enough to find it. */
export function tokensFor(expected: Expected): number {
  return expected === "quote" ? 48 : 16;
}

/**
 * From the candidates for a reply's first token to the probability of each word. It returns undefined if the model
 * would rather have written something else, since what little is left for the words then means nothing.
 */
export function probabilitiesOf(
  expected: Expected | undefined,
  candidates: NextToken[] = [],
): Answered["probabilities"] {
  if (typeof expected !== "object") return undefined;
  const shares = expected.words.map((word) =>
    candidates.reduce((sum, [token, probability]) => sum + (spells(token, word) ? probability : 0), 0),
  );
  const total = shares.reduce((sum, share) => sum + share, 0);
  if (total < 0.5) return undefined;
  return Object.fromEntries(
    expected.words.map((word, index) => [word, Number(((shares[index] ?? 0) / total).toPrecision(4))]),
  );
}

function spells(token: string, word: string): boolean {
  const letters = token.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
  return letters !== "" && word.toLowerCase().startsWith(letters);
}
