// Puts recognised words together into lines, in reading order.

import { byColumn, onSameLine, type Segment } from "../formats/pdf/columns.ts";
import { splitBefore } from "../grouping.ts";
import { quantile } from "./raster.ts";
import { withBullets } from "./respell.ts";
import type { Mode, Word } from "./tesseract.ts";

type Cell = Segment & { words: Word[] };

/** A wider gap than this, as a share of the font size, parts two cells. */
const CELL_GAP = 1.5;
/** Words below this confidence, with no better one beside them, are taken for specks, a logo or handwriting. */
const NOISE = 0.3;
/** A sign, or a letter or two, needs this much. The edge of the paper often gives such scraps. */
const SCRAP = 0.7;
/** The rules for columns are in points, so a page is measured as if its text had this size. */
const POINTS = 10;

/** The mean over all letters and figures, from 0 to 1. */
export function confidenceOf(words: Word[]): number {
  let [sum, count] = [0, 0];
  for (const { text, confidence } of words) {
    const length = text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
    sum += confidence * length;
    count += length;
  }
  return count === 0 ? 0 : sum / count;
}

/** The page's text, and the words that are in it, in its order. A wide gap within a line becomes a tab. */
export function layOutWords(words: Word[], mode: Mode): { text: string; words: Word[] } {
  const unit = quantile(words.map(sizeOf), 0.5) / POINTS;
  const lines = splitBefore(words, (word) => word.startsLine).map((line) => {
    const size = quantile(line.map(sizeOf), 0.5);
    return splitBefore(line, (word, last) => word.left - last.right > size * CELL_GAP)
      .filter((cell) => !isNoise(cell))
      .map((cell) => segmentOf(cell, size, unit));
  });
  const rows = mode === "rows" ? lines : inReadingOrder(lines.flat());
  return {
    text: rows.map(lineOf).filter(Boolean).join("\n"),
    words: rows.flat().flatMap((cell) => cell.words),
  };
}

function lineOf(row: Segment[]): string {
  const cells = splitBefore(row, (next, last) => next.left - last.right > last.size * CELL_GAP);
  return cells.map((cell) => cell.map(({ text }) => text).join(" ")).join("\t");
}

function isNoise(cell: Word[]): boolean {
  return cell.every(({ text, confidence }) => {
    if (/\d\d/.test(text)) return false;
    return confidence < (/\d|\p{L}{3}/u.test(text) ? NOISE : SCRAP) || text === "|";
  });
}

function segmentOf(cell: Word[], size: number, unit: number): Cell {
  return {
    words: cell,
    text: withBullets(cell, size),
    left: (cell[0]?.left ?? 0) / unit,
    right: (cell.at(-1)?.right ?? 0) / unit,
    baseline:
      quantile(
        cell.map((word) => word.bottom - descentOf(word) * size),
        0.5,
      ) / unit,
    size: size / unit,
  };
}

/** All is put in rows, as a table needs, and then true columns of text are pulled apart. */
function inReadingOrder(segments: Cell[]): Cell[][] {
  let edge = -Infinity;
  // Lines that start at one margin differ by a pixel or two in a scan.
  for (const segment of segments.toSorted((a, b) => a.left - b.left)) {
    if (segment.left - edge > POINTS / 2) edge = segment.left;
    segment.left = edge;
  }
  const across = splitBefore(
    segments.toSorted((a, b) => a.baseline - b.baseline),
    (segment, _, first) => !onSameLine(segment, first),
  ).flatMap((row) => row.sort((a, b) => a.left - b.left));
  return splitBefore(
    byColumn(across, areOutOfStep),
    (segment, last) => !onSameLine(segment, last) || segment.left <= last.left,
  );
}

/** The cells of a table's row share a baseline. The lines of two columns do so only by chance. */
function areOutOfStep(left: Segment[], right: Segment[]): boolean {
  const [fewer, more] = left.length < right.length ? [left, right] : [right, left];
  const level = fewer.filter((one) =>
    more.some((other) => Math.abs(one.baseline - other.baseline) < one.size / 4),
  );
  return level.length < fewer.length * 0.6;
}

/** The font size, from the word's height and from whether its letters reach up and down. */
function sizeOf(word: Word): number {
  const ascent = /^[acegmnopqrsuvwxyz.,:;-]+$/.test(word.text) ? 0.52 : 0.72;
  return (word.bottom - word.top) / (ascent + descentOf(word));
}

function descentOf({ text }: Word): number {
  return /[gjpqy()[\]|@]/.test(text) ? 0.21 : /[,;Q]/.test(text) ? 0.12 : 0;
}
