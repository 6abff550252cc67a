// A block is a paragraph, a bullet, a heading or a cell. Words from two blocks were not written as one statement, so a
// quote may cross from one to the next only if it takes each whole.
import type { Document } from "../document.ts";

export interface Span {
  from: number;
  to: number;
}

const BULLET = String.raw`[-*+–—](?=[ \t\p{L}])|[•‣⁃∙·・■□▪▫▸▹►◆◇◦○●❖➢➣➤➔✓✦\p{Co}]`;
const NUMBER = String.raw`\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)](?=\s)|\d{1,2}(?:\.\d{1,2})+\.(?=\s)`;
const OPENING = new RegExp(String.raw`^[ \t>]*(?:${BULLET}|${NUMBER}|#{1,6}(?= )|\|)`, "u");
const LABEL = /^[\s*_]*\p{L}[\p{L}\p{N}_ '/-]{0,30}[*_]*:(?:\s|[*_]|$)/u;
const BETWEEN_CELLS = /\t|(?<=^|\s)\||\|(?=\s|$)|(?<=\s)[•·∙◦▪](?=\s)/gmu;
/** A shorter line was ended by its writer, and not by the edge of a page or a column. */
const FULL_LINE = 30;

/** Returns the offsets at which blocks start, in order. */
export function blockStarts(document: Document): number[] {
  const headings = new Map(headingsIn(document).map((heading) => [heading.from, heading]));
  const starts = [0];
  let [before, isUnwrapped] = ["", document.isUnwrapped];
  for (const { 0: line, index } of document.text.matchAll(/^.*$/gm)) {
    const heading = headings.get(index);
    if (heading) {
      starts.push(index);
      [before, isUnwrapped] = ["", heading.isUnwrapped];
      continue;
    }
    if (isUnwrapped || !goesOn(before, line)) starts.push(index);
    const cells = line.startsWith("|") ? /\|/g : BETWEEN_CELLS;
    const indent = line.length - line.trimStart().length;
    for (const cell of line.matchAll(cells)) if (cell.index >= indent) starts.push(index + cell.index);
    before = line;
  }
  return starts;
}

/** Returns the lines that name each of an item's several documents. */
export function headingsIn({ text, files = [] }: Document): (Span & Pick<Document, "isUnwrapped">)[] {
  let [from, at] = [0, 1];
  return files
    .filter(({ hasHeading }) => hasHeading)
    .map(({ line, isUnwrapped }) => {
      for (; at < line; at++) from = text.indexOf("\n", from) + 1;
      return { from, to: text.indexOf("\n", from), isUnwrapped };
    });
}

/** Returns whether a line only continues the one before it, which was wrapped. */
function goesOn(before: string, line: string): boolean {
  const [end, start] = [before.trim(), line.trim()];
  if (
    end === "" ||
    start === "" ||
    OPENING.test(line) ||
    /^(#{1,6} |\|)/.test(end) ||
    isBulletedFigure(before, line)
  )
    return false;
  if (LABEL.test(line) && LABEL.test(before)) return false;
  const isInMidst = /^[^\p{Lu}\p{N}]/u.test(start) || /(?:[,&/(-]|(?:^|\s)\p{Ll}{1,4})$/u.test(end);
  return isInMidst || (end.length >= FULL_LINE && !end.includes("\t") && !LABEL.test(line));
}

/** Returns whether the dash of a line such as "-40 new accounts" is a bullet. Before "12%" or "$5" it is a minus. */
export function isBulletedFigure(before: string, line: string): boolean {
  const isCount = /^\s*-\d[\d,]* (?!degrees|percent|per cent|points)\p{L}{3}/u.test(line);
  return (
    /^\s*-\d/.test(line) && (/^\s*-\p{L}/u.test(before) || (isCount && /^\s*(-|$)|[:.]\s*$/.test(before)))
  );
}

/** Returns the blocks that a span touches, as one span. */
export function blocksAround(starts: number[], length: number, { from, to }: Span): Span & { count: number } {
  const first = starts.findLastIndex((start) => start <= from);
  const next = starts.findIndex((start) => start >= to);
  return {
    from: starts[first] ?? 0,
    to: starts[next] ?? length,
    count: (next < 0 ? starts.length : next) - first,
  };
}

/** Returns whether there is nothing in this part of a block but its bullet or number, and punctuation. */
export function isBare(part: string): boolean {
  return !/[\p{L}\p{N}]/u.test(part.replace(OPENING, ""));
}
