// Which passages share most words with a text, by the BM25 formula: a word counts for more the fewer passages have it.
import { meaningfulWords } from "./quotes/evidence.ts";

/** How soon a word's repeats stop counting, and how much a passage's length counts against it. */
const [SATURATION, LENGTH_PENALTY] = [1.2, 0.4];
const MODALS = ["may", "might", "must", "shall"];

/** Prepares the passages once. The function that it returns gives those that share a word with a text, best first. */
export function wordRanker(passages: string[]): (text: string) => string[] {
  const stems = passages.map(stemsOf);
  const usualLength = stems.reduce((sum, own) => sum + own.length, 0) / passages.length;
  const counts = new Map<string, Map<number, number>>();
  for (const [index, own] of stems.entries()) {
    for (const stem of own) {
      const byPassage = counts.get(stem) ?? new Map<number, number>();
      counts.set(stem, byPassage.set(index, (byPassage.get(index) ?? 0) + 1));
    }
  }
  return (text) => {
    const scores = new Map<number, number>();
    for (const stem of new Set(stemsOf(text))) {
      const byPassage = counts.get(stem) ?? new Map<number, number>();
      const rarity = Math.log(1 + (passages.length - byPassage.size + 0.5) / (byPassage.size + 0.5));
      for (const [index, count] of byPassage) {
        const length = 1 + LENGTH_PENALTY * ((stems[index]?.length ?? 0) / usualLength - 1);
        scores.set(index, (scores.get(index) ?? 0) + (rarity * count) / (count + SATURATION * length));
      }
    }
    return [...scores].sort((a, b) => b[1] - a[1] || a[0] - b[0]).flatMap(([index]) => passages[index] ?? []);
  };
}

export function countSharedWords(one: string, other: string): number {
  const stems = new Set(stemsOf(one));
  return new Set(stemsOf(other).filter((stem) => stems.has(stem))).size;
}

/** A word's first six letters, less an English ending, stand for all its forms. That is crude, and needs no dictionary. */
function stemsOf(text: string): string[] {
  return meaningfulWords(text)
    .filter((word) => !MODALS.includes(word))
    .map((word) => word.replace(/(?<=.{3})(?:ies|y|es|s|ed|ing|e)$/, "").slice(0, 6));
}
