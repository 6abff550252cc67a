// Where quotes stand in the text of a document, and how one is brought into view.
import type { Quote } from "../../../src/documents/document.ts";
import type { Span } from "../../../src/documents/quotes/blocks.ts";
import { spanOfQuote } from "../../../src/documents/shown-text.ts";
import type { ListedDocument } from "../../../src/results/documents.ts";

export type { ListedDocument, Span };

/** A document, with its pages and its quotes as offsets into its text. */
export interface Marked {
  document: ListedDocument;
  pages: Span[];
  quoted: Span[];
  /** The passage that the person asked for last. It is a new object each time that they ask. */
  shown: Span | undefined;
}

export const overlap = (one: Span, other: Span): boolean => one.from < other.to && other.from < one.to;

/** The index of the document that has this quote. */
export function documentOf(documents: ListedDocument[], quote: Quote): number {
  const named = documents.findIndex(({ name }) => name === quote.file);
  return named >= 0 ? named : documents.findLastIndex(({ problem, line }) => !problem && line <= quote.line);
}

export function lineStarts(text: string): number[] {
  return [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
}

export function pageSpans({ text, pages }: ListedDocument, starts: number[]): Span[] {
  const startOf = (line = Infinity): number => starts[line - 1] ?? text.length;
  return pages.map((line, index) => ({ from: startOf(line), to: startOf(pages[index + 1]) }));
}

/** A cited file is read anew, so after an upgrade its lines may have moved. Other words than the quote's are never marked. */
export function spanOf({ text, line }: ListedDocument, starts: number[], quote: Quote): Span | undefined {
  return [starts[quote.line - line] ?? 0, 0]
    .map((start) => spanOfQuote(text, start, quote))
    .find(({ from, to }) => quote.text.startsWith(text.slice(from, to).replace(/\s+/g, " ").slice(0, 20)));
}

/** Scrolls the document's own pane first, so that the page moves only if it must. */
export function reveal(target: Element | null | undefined): void {
  const pane = target?.closest(".source-pane");
  if (!target || !pane) return;
  const [own, frame] = [target.getBoundingClientRect(), pane.getBoundingClientRect()];
  pane.scrollTop += own.top - frame.top - Math.min(frame.height, innerHeight) / 3;
  pane.scrollLeft += own.left - frame.left - Math.max((frame.width - own.width) / 2, 16);
  const { top } = target.getBoundingClientRect();
  if (top < 0 || top + Math.min(own.height, 60) > innerHeight) pane.closest(".source")?.scrollIntoView();
}
