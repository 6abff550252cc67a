// An item's text as a model is shown it: whole or in spans, and with a mark at the start of each page.
import { countBelow } from "./count-below.ts";
import type { Document, Quote } from "./document.ts";
import type { Span } from "./quotes/blocks.ts";

export const PAGE_MARK = /^[ \t]*\[page \d+\][ \t]*\n|\s\[page \d+\](?=\s)/gm;
const LEFT_OUT = "[…]";
/** Takes the two characters before a place and the two after it, and matches if a word or a figure runs through that place. */
const IN_WORD = /^(?:.[\p{L}\p{N}]{2}|\d[.,]\d|.\d[.,]\d)/su;

export interface Line extends Span {
  number: number;
  /** The line that names its document, if the item has several. */
  heading: Line | undefined;
  /** The page within its document, if that document has several. */
  page: number | undefined;
}

export function placedLines({ text, pages, files = [] }: Document): Line[] {
  const [pageStarts, headings] = [
    new Set(pages),
    new Set(files.flatMap((file) => (file.hasHeading ? file.line : []))),
  ];
  const lines: Line[] = [];
  let [from, page, heading] = [0, 0, undefined as Line | undefined];
  for (const [index, { length }] of text.split("\n").entries()) {
    const number = index + 1;
    if (headings.has(number)) page = 0;
    if (pageStarts.has(number)) page++;
    const line: Line = { from, to: from + length, number, heading, page };
    if (headings.has(number)) heading = line.heading = line;
    lines.push(line);
    from += length + 1;
  }
  const paged = new Set(lines.flatMap((line) => ((line.page ?? 0) > 1 ? [line.heading] : [])));
  for (const line of lines) if (!paged.has(line.heading)) line.page = undefined;
  return lines;
}

/**
 * Returns a function that shows spans of the text, which must be in order and apart. With `isNumbered`, each line has
 * its number, and empty lines are left out.
 */
export function textShower(document: Document, isNumbered: boolean): (spans?: Span[]) => string {
  const { text } = document;
  const lines = placedLines(document);
  const starts = lines.map(({ from }) => from);
  const printed = ({ number }: Line, own: string): string[] =>
    !isNumbered ? [own] : own.trim() === "" ? [] : [`${number}| ${own.trim()}`];

  return (spans = [{ from: 0, to: text.length }]) => {
    const shown: string[] = [];
    let last: Line | undefined;
    for (const { from, to } of spans) {
      if (last) shown.push(LEFT_OUT);
      for (const line of lines.slice(
        countBelow(starts, from + 1) - 1,
        countBelow(starts, Math.max(to, from + 1)),
      )) {
        const { heading, page } = line;
        const isNewFile = !last || heading !== last.heading;
        if (heading && isNewFile) shown.push(text.slice(heading.from, heading.to));
        if (page && (isNewFile || page !== last?.page)) shown.push(`[page ${page}]`);
        if (line !== heading)
          shown.push(...printed(line, text.slice(Math.max(from, line.from), Math.min(to, line.to))));
        last = line;
      }
    }
    return shown.join("\n");
  };
}

/**
 * A quote has the text's own words, with white space made plain. `from` is where its line starts. In the line
 * "15 boxes at 5 each", the quote "5" is the 5 that stands alone.
 */
export function spanOfQuote(text: string, from: number, quote: Pick<Quote, "text">): Span {
  const pattern = new RegExp(quote.text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replaceAll(" ", "\\s+"), "g");
  const next = (start: number): Span | undefined => {
    pattern.lastIndex = start;
    const found = quote.text.length < 10_000 ? pattern.exec(text) : null;
    return found ? { from: found.index, to: found.index + found[0].length } : undefined;
  };
  const isInWord = (at: number): boolean =>
    IN_WORD.test(`  ${text.slice(Math.max(at - 2, 0), at)}`.slice(-2) + text.slice(at, at + 2));
  const [first, lineEnd] = [next(from), text.indexOf("\n", from)];
  for (let span = first; span && (lineEnd < 0 || span.from < lineEnd); span = next(span.from + 1))
    if (!isInWord(span.from) && !isInWord(span.to)) return span;
  return first ?? { from, to: from + quote.text.length };
}
