// No quote, no value. A quote says where a text, a number or a date stands, and the item's own text says what it is.

import { countBelow } from "../count-below.ts";
import { type Attempt, type Document, failure, type Quote, quoteAt, success } from "../document.ts";
import { notFound, readingsOf } from "../find-quote.ts";
import { maskMarkup } from "../markup.ts";
import type { Span } from "../quotes/blocks.ts";
import { type Folded, fold, UNSPACED } from "../quotes/fold.ts";
import { nearestPassage } from "../quotes/nearest.ts";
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
  /** Returns each place at which the item says the value. The words around it on its line are its quote. */
  anywhere(value: Omit<Claim, "quote">, within?: Span[]): Attempt<Place[]>;
  quoteOf(place: Place): Quote;
}

/** A short quote such as "1" may stand everywhere. */
const MOST_PLACES = 2000;
/** A quote that code chooses has up to so many characters on each side of its value. */
const AROUND = 60;
const LETTER = `(?![${UNSPACED}])[\\p{L}\\p{M}]`;
/** The NUL stands for an edge of a text. That edge is in a word, in a figure, or between the parts of one code. */
const CUT = new RegExp(
  String.raw`${LETTER}\0${LETTER}|\p{N}(?:\0[.,/-]?|[.,/-]\0)\p{N}|\p{L}(?:\0-|-\0)\p{N}`,
  "u",
);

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
      writtenAt(quote).flatMap((one) => placeOf(one, claim.value, quote)),
    );
    if (found.length > 0) return success(found);
    const said = explained(writtenAt(first));
    return failure(
      `Its quote does not say ${claim.value}. ${said ? `In the item, ${said}. Quote the whole ${claim.type}.` : `It has no ${claim.type} in it.`}`,
    );
  }

  const written = new Map<string, Written<unknown>[]>();
  function anywhere(
    { type, value }: Omit<Claim, "quote">,
    within: Span[] = [{ from: 0, to: text.length }],
  ): Attempt<Place[]> {
    const inLine = ({ from, to }: Span): Span => {
      const [start = 0, end = text.length + 1] = [lineStarts[lineOf(from) - 1], lineStarts[lineOf(to)]];
      const [before, after] = [
        text.slice(Math.max(start, from - AROUND), from),
        text.slice(to, Math.min(end - 1, to + AROUND)),
      ];
      // In a long line, the quote starts and ends between two words.
      return {
        from: from - (from - start > AROUND ? before.replace(/^\S*/, "") : before).length,
        to: to + (end - 1 - to > AROUND ? after.replace(/\S*$/, "") : after).length,
      };
    };
    const absent = (hint: string): Attempt<never> =>
      failure(`The item does not have ${JSON.stringify(value)}.${hint} Read it again, or give null.`);
    if (type === "text") {
      const found = spansOf(String(value), within).flatMap((span) => textsAt(span, String(value)));
      if (found.length > 0) return success(found.map((place) => ({ ...place, quote: inLine(place.value) })));
      const nearest = nearestPassage(text, String(value))?.replace(/\s+/g, " ");
      return absent(nearest ? ` The nearest passage is: "${nearest}".` : "");
    }
    const all = within.flatMap((span) => {
      const key = `${type} ${span.from} ${span.to}`;
      written.set(key, written.get(key) ?? (type === "number" ? numbersAt : datesAt)(span));
      return written.get(key) ?? [];
    });
    const found = all.flatMap((one) => placeOf(one, value, inLine(one)));
    if (found.length > 0) return success(found);
    return absent(type === "date" && all.length > 0 ? ` In it, ${explained(all)}.` : "");
  }

  function explained(all: Written<unknown>[]): string {
    const said = all.map(
      (one) => `"${shown(one)}" is ${[...new Set(one.meanings.map(({ value }) => value))].join(" or ")}`,
    );
    return [...new Set(said)].slice(0, 4).join(", and ");
  }

  function placeOf({ from, to, meanings }: Written<unknown>, wanted: unknown, quote: Span): Place[] {
    const fitting = meanings.filter(({ value }) => value === wanted);
    if (fitting.length === 0 || from < quote.from || quote.to < to) return [];
    return [
      {
        value: { from, to },
        quote,
        line: lineOf(from),
        isAmbiguous: fitting.every(({ isAmbiguous }) => isAmbiguous),
      },
    ];
  }

  function quoteOf({ quote }: Place): Quote {
    // Folding leaves a minus out of the characters that count.
    const from = quote.from - Number(/^[-−]\p{Sc}?\d/u.test(text.slice(quote.from - 1, quote.from + 2)));
    return quoteAt(document, lineOf(from), text.slice(from, quote.to));
  }

  return { places, anywhere, quoteOf };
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
