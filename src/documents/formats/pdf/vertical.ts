import { splitBefore } from "../../grouping.ts";
import { measure, type Point } from "./geometry.ts";
import type { Glyph } from "./glyphs.ts";

const SQUARE = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\uff00-\uffef]/u;
const DOWN: Point = [0, -1];
/** Fewer characters than this, one below the other, may be short lines. */
const MIN_COLUMN = 3;

/** Chinese and Japanese can run down the page in upright characters. Such a column is measured as a line that points down. */
export function withColumnsAsLines(glyphs: Glyph[]): Glyph[] {
  const columns = splitBefore(glyphs, (next, last) => !isBelow(next, last));
  return columns.flatMap((column) => (column.length < MIN_COLUMN ? column : column.map(turned)));
}

function isBelow(glyph: Glyph, last: Glyph): boolean {
  const { size } = glyph.run;
  const drop = (last.baseline - glyph.baseline) / size;
  return (
    drop > 0.5 &&
    drop < 1.6 &&
    Math.abs(last.left - glyph.left) < size / 4 &&
    SQUARE.test(glyph.text + last.text)
  );
}

function turned(glyph: Glyph, index: number, column: Glyph[]): Glyph {
  const { size } = glyph.run;
  const { left: x, baseline: y } = column[0] ?? glyph;
  const [top, baseline] = measure([x, y], DOWN);
  const left = top + index * size;
  return {
    ...glyph,
    run: { ...glyph.run, direction: DOWN },
    left,
    right: left + size,
    baseline,
    space: undefined,
  };
}
