// Candidates are sentences that may be evidence for a criterion. They come from the item, so none can be made up.

import type { Citing } from "../../checks/citing.ts";
import { countSharedWords, wordRanker } from "../../documents/rank-by-words.ts";
import { sentencesOf } from "../../documents/sentences.ts";
import type { Criterion } from "../../harness/harness.ts";

const FOUND_BY_CODE = 2;
/** If a sentence has this many of the criterion's words, code finds the evidence better than a small model does. */
const ENOUGH_SHARED_WORDS = 3;

/** `quote` asks the model, which is slower but finds paraphrases. The sentences are returned in the item's order. */
export type FindCandidates = (criterion: Criterion, quote: () => Promise<string>) => Promise<string[]>;

/** A sentence that a rule forbids in a reply could never be quoted, so it is skipped. */
export function candidateFinder(
  text: string,
  find: Citing["find"],
  isAllowed: (sentence: string) => boolean,
): FindCandidates {
  const sentences = sentencesOf(text).filter(isAllowed);
  const rank = wordRanker(sentences);
  const best = (wanted: string, count: number): string[] =>
    rank(wanted)
      .slice(0, count * 3)
      .filter((sentence) => find(sentence).ok)
      .slice(0, count);
  return async ({ title, wording }, quote) => {
    const asked = [title, wording.about, ...wording.levels.slice(1)].join(" ");
    const found = best(asked, FOUND_BY_CODE);
    if (!found.some((sentence) => countSharedWords(sentence, asked) >= ENOUGH_SHARED_WORDS))
      found.push(...best(await quote(), 1));
    // A short item may have no word in common with its rubric, and a model may misquote it beyond recognition.
    if (found.length === 0)
      return sentences.slice(0, FOUND_BY_CODE + 1).filter((sentence) => find(sentence).ok);
    return sentences.filter((sentence) => found.includes(sentence));
  };
}
