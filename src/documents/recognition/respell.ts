// Mends what Tesseract misreads on even the cleanest page. No figure is ever changed.
import type { Word } from "./tesseract.ts";

/** Tesseract has no bullet among its characters, and gives whichever is most like the dot. */
const LIKE_A_DOT = /^[«»¢©®°*eo]{1,2}$/;
/** These may also be meant as they stand, above all before a figure. */
const SIGN = /^[+=.]$/;

/** The text of words that stand side by side. `size` is their font size in pixels. */
export function withBullets(words: Word[], size: number): string {
  const texts = words.map(({ text, left, right }, index) => {
    const next = words[index + 1]?.text;
    const width = (right - left) / size;
    if (!next) return text;
    // Within a line, a dot is told by being narrower than any true sign.
    if (index > 0) return /^[«»¢*+]$/.test(text) && width < 0.36 ? "•" : text;
    // In some languages e and o are words.
    const isWord = /^[eo]$/.test(text) && /^\p{Ll}/u.test(next);
    const isBullet = LIKE_A_DOT.test(text) ? !isWord : SIGN.test(text) && !/^[\p{Sc}\d]/u.test(next);
    return isBullet && width < 0.7 ? "•" : text;
  });
  return texts.join(" ");
}

/** In many fonts I, l and | are the same stroke, so only the letters around one can tell which it is. It takes a page of English. */
export function withCapitalI(page: string): string {
  const mended = page
    // Among capitals, as in "APl" and "NeurlPS", but not where a word ends in l, as in "GlobalUI".
    .replace(/(?<=\b[A-Z]{2,})l(?=s?(?!\p{L}))|(?<=[A-Za-z])(?<![aeilmo])l(?=[A-Z]{2})/gu, "I")
    .replace(/(?<!\p{L})(Open|Gen)?Al(?!\p{L}|[ -]\p{Lu}\p{Ll})/gu, "$1AI")
    // As a separator, a stroke stands before a capital, a figure or an address. As a word it stands before a verb.
    .replace(/(?<=^|[a-z.,;:] )[|l](?= [a-z]+(?:[ ,]|$)|['’](?:m|ve|d|ll)\b)/gm, "I")
    .replace(/(?<=(?:\b(?:that|which|and|but|so|when)|[a-z][.,]) )\|$/gm, "I");
  // Before a capital, as in "Al Jazeera", it is taken for a name unless the page speaks of AI elsewhere.
  return /\bAI\b/.test(mended) ? mended.replace(/(?<!\p{L})Al(?= \p{Lu}\p{Ll}{6})/gu, "AI") : mended;
}

/** A stroke at the edge of a cell is what is left of a table's rule. */
export function withoutStrayStrokes(page: string): string {
  return page.replace(/(?<=^|\t)\| | \|(?=\t|$)/gm, "");
}

/** The room around a dot in an e-mail address is often read as a space. */
export function withWholeAddresses(page: string): string {
  return page.replace(/(?<=\w) (?=\.\w[\w.-]*@\w)|(?<=\w@[\w.-]+) (?=\.\w)/g, "");
}
