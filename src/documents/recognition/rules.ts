// Tesseract drops or misreads the text in a ruled table, so it is not shown the rules.
import type { Raster } from "./raster.ts";

/** A pixel darker than this is part of a rule. Rules are often grey, and turning a page blurs them. */
const DARK = 200;
/** No stroke of a letter is this many usual letters' heights long, even in a title. */
const RULE_LETTERS = 5;

/** Erases the long, straight lines of an upright page. `letter` is a letter's usual height. */
export function withoutRules({ width, height, pixels }: Raster, letter: number): Raster {
  const result = Uint8Array.from(pixels);
  const isErased = (at: number): boolean => result[at] !== pixels[at];

  /** Looks along one row or column. `along` and `aside` are the steps to the next pixel in it, and beside it. */
  function rulesIn(first: number, length: number, along: number, aside: number): number[] {
    const found: number[] = [];
    for (let index = 0, run = 0; index <= length; index++, run++) {
      const end = first + index * along;
      if (index < length && (pixels[end] ?? DARK) < DARK) continue;
      const start = end - run * along;
      // The side of a cell is short, and would be read as a 1. It runs from one rule to another.
      const isSide = along > 1 && run > letter && isErased(start) && isErased(end - along);
      // A rule's edges are ragged, so a pixel more is taken on each side.
      if (isSide || run >= letter * RULE_LETTERS)
        for (let at = start; at < end; at += along) found.push(at - aside, at, at + aside);
      run = -1;
    }
    return found;
  }

  for (let y = 0; y < height; y++) for (const at of rulesIn(y * width, width, 1, width)) result[at] = 255;
  // All columns are looked at before any is erased, since an erased one would pass for the end of a rule.
  const upright = Array.from({ length: width }, (_, x) => Int32Array.from(rulesIn(x, height, width, 1)));
  for (const column of upright) for (const at of column) result[at] = 255;
  return { width, height, pixels: result };
}
