import { type Attempt, type Document, failure, type Quote, quoteAt, success } from "./document.ts";
import { LINK, maskMarkup } from "./markup.ts";
import type { Span } from "./quotes/blocks.ts";
import { blockStarts, blocksAround, isBare, isBulletedFigure } from "./quotes/blocks.ts";
import { isEvidence } from "./quotes/evidence.ts";
import { fold } from "./quotes/fold.ts";
import { nearestPassage } from "./quotes/nearest.ts";
import { withNegation } from "./quotes/negation.ts";
import { occurrences } from "./quotes/same-gaps.ts";
import { passageWeigher, TOO_SHORT } from "./quotes/weigh-passage.ts";
import { isCut } from "./quotes/whole-words.ts";
import { PAGE_MARK } from "./shown-text.ts";

const NOT_FOUND =
  "This quote is not in the document. Copy one unbroken passage word for word, with its figures as they stand.";
const ELLIPSIS = "Leave nothing out of the middle: give two passages as two quotes.";
const CUT = "This quote starts or ends in the middle of a word or a figure. Take each one whole.";

const JOINED =
  "This quote runs from the middle of one bullet, cell or paragraph into another. Quote from one of them, or take each whole.";

/** These match the marks that a model puts around a quote. A single dot at the start is left, since it may be a decimal point. */
const OPENING = /^(?:[\s"'`‘’“”„«»‹›「『]|\[?(?:…|\.{3})\]?){1,12}/;
const CLOSING = /(?:[\s"'`‘’“”«»‹›」』.。,;]|\[?(?:…|\.{3})\]?){1,12}$/;
const OPENING_MARK = /^["'‘“„«‹「『](.*)["'’”“»›」』]$/s;

/**
 * Prepares a document once, and gives a function that finds quotes in it. A problem is addressed to the model. A passage
 * that stands in several places is taken from the spans that the model was `shown`, where it can be.
 */
export function quoteFinder(document: Document): (quote: string, shown?: Span[]) => Attempt<Quote> {
  const { text } = document;
  const masked = maskMarkup(text);
  const sources = [...new Set([text, masked])].map(fold);
  const [starts, weigh] = [blockStarts(document), passageWeigher(document)];

  return (quote, shown = []) => {
    const readings = readingsOf(quote).map(fold);
    const isShort = !readings.every((reading) => isEvidence(reading));
    // A row of figures has no words, so only the document can tell whether it is a whole row.
    if (isShort && !readings.every(({ key }) => /\p{N}/u.test(key))) return failure(TOO_SHORT);

    let refusal: string | undefined;
    for (const [source, reading] of sources.flatMap((each) => readings.map((own) => [each, own] as const))) {
      const all = occurrences(source, reading);
      const isShown = (start: number): boolean =>
        shown.some(({ from, to }) => from <= (source.starts[start] ?? 0) && (source.starts[start] ?? 0) < to);
      for (const start of shown.length > 0
        ? [...all].sort((a, b) => Number(isShown(b)) - Number(isShown(a)))
        : all) {
        const end = start + reading.key.length;
        const first = source.starts[start] ?? 0;
        const signed =
          reading.gaps[0] === "sign" || (source.gaps[start] === "sign" && isBulletAt(text, first - 1));
        const span = { from: first - (signed ? 1 : 0), to: source.ends[end - 1] ?? 0 };
        const found = isCut(source, start, end, signed)
          ? failure(`${CUT} The document has: "${oneLine(slice(text, widen(text, span, /\S/)))}"`)
          : take(span, !isShort && isEvidence(source, start, end));
        if (found.ok) return found;
        refusal ??= found.problem;
      }
    }
    return failure(isShort ? TOO_SHORT : (refusal ?? notFound(text, quote)));
  };

  function take(span: Span, saysEnough: boolean): Attempt<Quote> {
    const block = blocksAround(starts, text.length, span);
    const edges = [masked.slice(block.from, span.from), masked.slice(span.to, block.to)];
    if (block.count > 1 && !edges.every(isBare)) return failure(JOINED);
    const problem = weigh(span, saysEnough);
    if (problem) return failure(problem);
    const kept = widen(text, withLinks(text, withNegation(masked, span, block)), /[*`]/);
    return success(quoteAt(document, text.slice(0, kept.from).split("\n").length, slice(text, kept)));
  }
}

function isBulletAt(text: string, dash: number): boolean {
  const [before = "", indent = ""] = `\n${text.slice(Math.max(0, dash - 500), dash)}`.split("\n").slice(-2);
  return indent.trim() === "" && isBulletedFigure(before, text.slice(dash, dash + 100));
}

/** A link that the quote starts or ends in is kept whole, as the document has it. */
function withLinks(text: string, span: Span): Span {
  const start = text.lastIndexOf("\n", span.from) + 1;
  const end = text.indexOf("\n", span.to);
  let { from, to } = span;
  for (const { 0: link, index } of text.slice(start, end < 0 ? undefined : end).matchAll(LINK)) {
    const [opens, closes] = [start + index, start + index + link.length];
    if (opens < span.to && span.from < closes) [from, to] = [Math.min(from, opens), Math.max(to, closes)];
  }
  return { from, to };
}

/** Returns the quote as it was given, and then with less and less of what the model may have put around it. */
export function readingsOf(quote: string): string[] {
  const given = quote.trim();
  return [
    ...new Set(
      [given, given.replace(PAGE_MARK, "")].flatMap((own) => [
        own,
        own.replace(OPENING_MARK, "$1"),
        own.replace(OPENING, "").replace(CLOSING, ""),
      ]),
    ),
  ];
}

export function notFound(text: string, quote: string): string {
  const nearest = nearestPassage(text, quote);
  const advice = /\S\s*(…|\.{3})\s*\S/.test(quote) ? `${NOT_FOUND} ${ELLIPSIS}` : NOT_FOUND;
  return nearest ? `${advice} The nearest passage is: "${oneLine(nearest)}"` : advice;
}

/** Adds to a passage the few characters of a kind that adjoin it. */
function widen(text: string, span: Span, kind: RegExp): Span {
  let { from, to } = span;
  while (span.from - from < 20 && kind.test(text.charAt(from - 1))) from--;
  while (to - span.to < 20 && kind.test(text.charAt(to))) to++;
  return { from, to };
}

function slice(text: string, { from, to }: Span): string {
  return text.slice(from, to);
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}
