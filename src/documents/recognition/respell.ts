// Mends what Tesseract misreads on even the cleanest page. No figure is ever changed.
import type { Word } from "./tesseract.ts";

/** The text of words that stand side by side. `size` is their font size in pixels. */
export function respell(words: Word[], size: number): string {
  return words
    .map((word, index) => (index === 0 && words.length > 1 && isBullet(word, size) ? "•" : word.text))
    .join(" ");
}

/** Tesseract has no bullet among its characters, and gives whichever is most like the dot. */
function isBullet({ text, left, top, right, bottom }: Word, size: number): boolean {
  return /^[«»¢©®°*+=eo.·]{1,2}$/.test(text) && right - left < size * 0.7 && bottom - top > 0;
}
