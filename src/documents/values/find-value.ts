// No quote, no value. A quote says where a text, a number or a date stands, and the item's own text says what it is.

import { countBelow } from "../count-below.ts";
import { type Attempt, type Document, failure, type Quote, quoteAt, success } from "../document.ts";
import { notFound, readingsOf } from "../find-quote.ts";
import { maskMarkup } from "../markup.ts";
import type { Span } from "../quotes/blocks.ts";
import { type Folded, fold, UNSPACED } from "../quotes/fold.ts";
import { occurrences } from "../quotes/same-gaps.ts";
import { dateReader } from "./dates.ts";
import { numberReader } from "./numbers.ts";
import type { Written } from "./written.ts";

export type Claim = { quote: string } & (
  | { type: "text" | "date"; value: string }
  | { type: "number"; value: number }
);

/** One place at which the item says a value. */
export interface Place {
  /** Where the value itself stands, and where its quote does. */
  value: Span;
  quote: Span;
  /** The line on which the value starts. */
  line: number;
  isAmbiguous: boolean;
}

export interface ValueFinder {
  /** Returns each place at which the quote stands and says the value. A problem is addressed to the model. */
  places(claim: Claim, within?: Span[]): Attempt<Place[]>;
  quoteOf(place: Place): Quote;
}

/** A short quote such as "1" may stand everywhere. */
const MOST_PLACES = 2000;
const LETTER = `(?![${UNSPACED}])[\\p{L}\\p{M}]`;
/** The NUL stands for an edge of a text. That edge is in a word, in a figure, or between the figures of one code. */
const CUT = new RegExp(String.raw`${LETTER}\0${LETTER}|\p{N}(?:\0[.,/-]?|[.,/-]\0)\p{N}`, "u");

export function valueFinder(document: Document): ValueFinder {
  const { text } = document;
  const sources = [...new Set([text, maskMarkup(text)])].map(fold);
  const [numbersAt, datesAt] = [numberReader(text), dateReader(text)];
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const lineOf = (offset: number): number => countBelow(lineStarts, offset + 1);
  const shown = ({ from, to }: Span): string => text.slice(from, to).replace(/\s+/g, " ");

  function spansOf(passage: string, within: Span[]): Span[] {
    for (const reading of readingsOf(passage).map(fold))
      for (const source of sources) {
        const spans = within.flatMap((span) => spansIn(source, reading, span));
        if (spans.length > 0) return spans;
      }
    return [];
  }

  function textsAt(quote: Span, value: string): Place[] {
    const isCutAt = (at: number): boolean =>
      CUT.test(`${text.slice(Math.max(at - 2, 0), at)}\0${text.slice(at, at + 2)}`);
    const own = text.slice(quote.from, quote.to);
    // A full stop after an abbreviation is often left out of the quote or of the value.
    const wanted = [value, value.replace(/\.$/, "")].map(fold);
    return [own, maskMarkup(own)]
      .map(fold)
      .flatMap((source) => wanted.flatMap((reading) => spansIn(source, reading)))
      .map(({ from, to }) => ({ from: from + quote.from, to: to + quote.from }))
      .filter(({ from, to }) => !isCutAt(from) && !isCutAt(to))
      .slice(0, 1)
      .map((span) => ({ value: span, quote, line: lineOf(span.from), isAmbiguous: false }));
  }

  function places(claim: Claim, within: Span[] = [{ from: 0, to: text.length }]): Attempt<Place[]> {
    const quotes = spansOf(claim.quote, within);
    const [first] = quotes;
    if (!first) return failure(notFound(text, claim.quote));
    if (claim.type === "text") {
      const found = quotes.flatMap((quote) => textsAt(quote, claim.value));
      const problem = `Its quote does not hold ${JSON.stringify(claim.value)} as whole words. Copy the value exactly as the item writes it.`;
      return found.length > 0 ? success(found) : failure(problem);
    }
    const writtenAt: (span: Span) => Written<unknown>[] = claim.type === "number" ? numbersAt : datesAt;
    const found = quotes.flatMap((quote) =>
      writtenAt(quote).flatMap(({ from, to, meanings }) => {
        const fitting = meanings.filter(({ value }) => value === claim.value);
        if (fitting.length === 0 || from < quote.from || quote.to < to) return [];
        return {
          value: { from, to },
          quote,
          line: lineOf(from),
          isAmbiguous: fitting.every(({ isAmbiguous }) => isAmbiguous),
        };
      }),
    );
    if (found.length > 0) return success(found);
    const said = writtenAt(first)
      .slice(0, 4)
      .map(
        (one) => `"${shown(one)}" is ${[...new Set(one.meanings.map(({ value }) => value))].join(" or ")}`,
      );
    return failure(
      `Its quote does not say ${claim.value}. ${said.length > 0 ? `In the item, ${said.join(", and ")}. Quote the whole ${claim.type}.` : `It has no ${claim.type} in it.`}`,
    );
  }

  function quoteOf({ quote }: Place): Quote {
    // Folding leaves a minus out of the characters that count.
    const from = quote.from - Number(/^[-−]\p{Sc}?\d/u.test(text.slice(quote.from - 1, quote.from + 2)));
    return quoteAt(document, lineOf(from), text.slice(from, quote.to));
  }

  return { places, quoteOf };
}

/** Only the part of the source that is `within` is searched, so that reading a long item part by part stays linear. */
function spansIn(source: Folded, passage: Folded, within?: Span): Span[] {
  const spans: Span[] = [];
  const [from, to] = within
    ? [within.from, within.to].map((offset) => countBelow(source.starts, offset))
    : [];
  for (const start of passage.key === "" ? [] : occurrences(source, passage, from, to)) {
    const span = { from: source.starts[start] ?? 0, to: source.ends[start + passage.key.length - 1] ?? 0 };
    if (spans.push(span) === MOST_PLACES) break;
  }
  return spans;
}
