// Tesseract drops or misreads the text in a ruled table, so it is not shown the rules.
import type { Raster } from "./raster.ts";

/** A pixel darker than this is part of a rule. Rules are often grey, and turning a page blurs them. */
const DARK = 200;
/** No stroke of a letter is this many usual letters' heights long, even in a title. */
const RULE_LETTERS = 5;

/** Erases the long, straight lines of an upright page. `letter` is a letter's usual height. */
export function withoutRules({ width, height, pixels }: Raster, letter: number): Raster {
  const result = Uint8Array.from(pixels);
  /** Looks along one row or column. `along` and `aside` are the steps to the next pixel in it, and beside it. */
  function erase(first: number, length: number, along: number, aside: number): void {
    for (let index = 0, run = 0; index <= length; index++, run++) {
      const end = first + index * along;
      if (index < length && (pixels[end] ?? DARK) < DARK) continue;
      // A rule's edges are ragged, so a pixel more is erased on each side.
      if (run >= letter * RULE_LETTERS)
        for (let at = end - run * along; at < end; at += along) result[at - aside] = result[at] = result[at + aside] = 255;
      run = -1;
    }
  }
  for (let y = 0; y < height; y++) erase(y * width, width, 1, width);
  for (let x = 0; x < width; x++) erase(x, height, width, 1);
  return { width, height, pixels: result };
}
