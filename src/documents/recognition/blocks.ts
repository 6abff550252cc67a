// Cuts a page into blocks whose lines run straight across. Tesseract's own analysis of a page is not used,
// since it drops lone figures, such as a table's quantities and a list's numbers.
import { around, marksOf } from "./marks.ts";
import type { Raster, Rectangle } from "./raster.ts";

/** These are in usual letters' heights. A larger mark is a picture, and a narrower gap is between two words. */
const [LARGEST_LETTER, GUTTER, TITLE] = [6, 1.5, 2.2];
/** One line of text, from its ascenders to its descenders, is less than this many times as high as its tallest letter. */
const LINE = 1.6;

/** Takes an upright page. `letter` is a letter's usual height. */
export function blocksOf(page: Raster, letter: number): Rectangle[] {
  const marks = marksOf(page, letter / 5).filter((mark) => heightOf(mark) < letter * LARGEST_LETTER);
  return cut(marks, letter)
    .filter((block) => block.some((mark) => heightOf(mark) > letter / 2))
    .map((block) => around(block, 2, page));
}

/** Where the lines of two columns are out of step, no blank row runs across both. So they are parted. */
function cut(marks: Rectangle[], letter: number): Rectangle[][] {
  const blocks: Rectangle[][] = [];
  let open: Rectangle[] | undefined;
  for (const band of runsOf(marks, "top", "bottom", 0)) {
    const tallest = band.marks.reduce((most, mark) => Math.max(most, heightOf(mark)), letter);
    const isOneLine = band.to - band.from < tallest * LINE;
    const columns = isOneLine ? [] : runsOf(band.marks, "left", "right", letter * GUTTER);
    // Tesseract also drops a title that is much larger than the rest of its block.
    if (columns.length > 1 || tallest > letter * TITLE) {
      blocks.push(
        ...(columns.length > 1 ? columns.flatMap((column) => cut(column.marks, letter)) : [band.marks]),
      );
      open = undefined;
    } else if (open) for (const mark of band.marks) open.push(mark);
    else {
      open = band.marks;
      blocks.push(open);
    }
  }
  return blocks;
}

/** Groups marks along one axis. A blank stretch wider than `gap` starts a new group. */
function runsOf(
  marks: Rectangle[],
  start: "top" | "left",
  end: "bottom" | "right",
  gap: number,
): { from: number; to: number; marks: Rectangle[] }[] {
  const runs: ReturnType<typeof runsOf> = [];
  for (const mark of marks.toSorted((a, b) => a[start] - b[start])) {
    const run = runs.at(-1);
    if (run && mark[start] <= run.to + gap) {
      run.to = Math.max(run.to, mark[end]);
      run.marks.push(mark);
    } else runs.push({ from: mark[start], to: mark[end], marks: [mark] });
  }
  return runs;
}

function heightOf({ top, bottom }: Rectangle): number {
  return bottom - top;
}
