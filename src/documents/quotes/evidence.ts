import { type Folded, spell, UNSPACED } from "./fold.ts";
import { wordSegments } from "./whole-words.ts";

export const EVIDENCE_RULE =
  "Evidence is at least three words, two of which carry meaning, or a figure with a word that says what it counts.";

/** These are all the English stop words, and the commonest articles, prepositions and particles of some other languages. */
const STOP_WORDS = new Set(
  `about above after again all also am an and any are as at be because been before being between both but by can
  could did do does down during each etc few for from had has have having he her here him his how i'd i'll i'm i've
  if in into is it it's its just me more most much my no nor not of off on once one only onto or other our out over
  own per same she should so some such than that the their them then there these they this those through to too
  under until up upon us very via was we we're we've well were what when where which while who whom why will with
  within would you your
  der die das den dem des ein eine einer und oder im mit von zu zur zum für auf bei ist ich
  le la les un une du de et ou en au aux dans pour par sur avec est je el los las del una con por para que se
  il di da em os um uma het een van
  的 了 和 是 在 我 与 及 我们 一个`.split(/\s+/),
);

const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");

/** Whether a passage says enough to support a score. Its length is all that code can judge. */
export function isEvidence(passage: Folded, from?: number, to?: number): boolean {
  const words = wordsOf(spell(passage, from, to).replaceAll("\u00ad", "").normalize());
  const meaningful = new Set(words.filter(carriesMeaning)).size;
  return words.some(isFigure) ? meaningful >= 1 : words.length >= 3 && meaningful >= 2;
}

/** The words and figures of a text that carry meaning, in lower case. */
export function meaningfulWords(text: string): string[] {
  return wordsOf(
    text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/['’]s\b|\p{Cf}/gu, ""),
  )
    .flatMap((word) => word.split("-"))
    .filter((word) => isFigure(word) || carriesMeaning(word));
}

function wordsOf(text: string): string[] {
  const words: string[] =
    text.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:[-'.@][\p{L}\p{M}\p{N}]+)*(?:\+\+|#)?/gu) ?? [];
  return words.flatMap((word) => {
    if (!HAS_UNSPACED.test(word)) return [word];
    return [...wordSegments(word)].filter((part) => part.isWordLike).map((part) => part.segment);
  });
}

function isFigure(word: string): boolean {
  return /^\p{N}/u.test(word);
}

function carriesMeaning(word: string): boolean {
  // Hiragana on its own is nearly always a particle or an ending.
  if (isFigure(word) || STOP_WORDS.has(word) || /^\p{sc=Hiragana}+$/u.test(word)) return false;
  return word.length > 1 || /\p{sc=Han}/u.test(word);
}
