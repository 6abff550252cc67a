// Tells whether two items have nearly the same words. Sharing most words is not enough: so do two invoices from one
// template, and two messages with one long footer. Those differ in their figures, or in how they begin.
import type { Item } from "../documents/item.ts";

/** Two people can write the same few words by chance. */
const FEWEST_WORDS = 30;
/** In a text with fewer words than this, a single figure is a large part of what it says. */
const SHORT = 60;
const SHARED_PAIRS = 0.8;
const OPENING = 24;
const SHARED_OPENING = 0.6;
const BANDS = 6;

/** In scripts that have no spaces, each character counts as a word. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const TOKEN = new RegExp(`(\\n)|(\\p{N}+)|[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}])+`, "gu");
const HEADERS = /^(from:.*\n)(?:(?:to|cc|reply-to|date|subject):.*\n)+/;
/** A figure shortly after one of these words is the number by which a document is known. */
const REFERENCE =
  /^(invoice|bill|receipt|order|contract|claim|policy|ref|reference|no|nr|rechnung\p{L}*|fac?t+u+r\p{L}*)$/u;

interface Figure {
  word: number;
  line: number;
  isReference: boolean;
}

/** An item's text, with each word as a hash. */
export interface Wording {
  count: number;
  /** Each distinct pair of neighbouring words, sorted. */
  pairs: Uint32Array;
  opening: number[];
  figures: Figure[];
  /** The sender, if the item is a message. */
  from: string | undefined;
}

/** Returns undefined if the item has too few words to be known by them. */
export function wordingOf({ documents }: Pick<Item, "documents">): Wording | undefined {
  const whole = documents.map(({ content }) => (content.ok ? content.value.text : "")).join("\n");
  const text = whole
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\p{Cf}/gu, "");
  const [headers = "", from] = HEADERS.exec(text) ?? [];
  const words: number[] = [];
  const figures: Figure[] = [];
  let [line, referenceEnds] = [0, -1];
  for (const [token, newline, digits] of text.slice(headers.length).matchAll(TOKEN)) {
    if (newline) {
      line++;
      continue;
    }
    const word = hashOfText(token);
    if (digits) figures.push({ word, line, isReference: words.length <= referenceEnds });
    else if (REFERENCE.test(token)) referenceEnds = words.length + 4;
    words.push(word);
  }
  if (words.length < FEWEST_WORDS) return undefined;
  const pairs = Uint32Array.from(new Set(pairsIn(words))).sort();
  return { count: words.length, pairs, opening: words.slice(0, OPENING), figures, from };
}

export function areAlike(one: Wording, other: Wording): boolean {
  return (
    beginAlike(one, other) &&
    !differInFigures(one, other) &&
    countShared(one.pairs, other.pairs) >= SHARED_PAIRS * Math.max(one.pairs.length, other.pairs.length)
  );
}

/** The opening says whose a document is, or what a message wants. What follows may be a footer that many have. */
function beginAlike(one: Wording, other: Wording): boolean {
  if (one.from !== undefined && other.from !== undefined)
    return one.from === other.from && one.opening.every((word, at) => word === other.opening[at]);
  const opens = ({ opening }: Wording, whole: Wording): boolean =>
    opening.slice(0, 2).every((word) => whole.opening.includes(word)) &&
    countShared(Uint32Array.from(pairsIn(opening)).sort(), whole.pairs) >= SHARED_OPENING * (OPENING - 1);
  // One of the two may have a line more at its top, such as a page's header.
  return opens(one, other) || opens(other, one);
}

/** Figures that only one text adds, such as page numbers, do not count. Neither does one corrected line. */
function differInFigures(one: Wording, other: Wording): boolean {
  const fewestLines = Math.min(one.count, other.count) < SHORT ? 1 : 2;
  const tells = (own: Figure[]): boolean =>
    own.some(({ isReference }) => isReference) || new Set(own.map(({ line }) => line)).size >= fewestLines;
  return tells(figuresBeyond(one, other)) && tells(figuresBeyond(other, one));
}

function figuresBeyond(one: Wording, other: Wording): Figure[] {
  const idOf = ({ word, isReference }: Figure): number => (isReference ? ~word : word);
  const left = new Map<number, number>();
  for (const figure of other.figures) left.set(idOf(figure), (left.get(idOf(figure)) ?? 0) + 1);
  return one.figures.filter((figure) => {
    const count = left.get(idOf(figure)) ?? 0;
    left.set(idOf(figure), count - 1);
    return count <= 0;
  });
}

/**
 * Returns a few numbers, of which two items that are alike almost always share one. Most are bands of MinHash. Items
 * from one template all share those, so the opening and the figures each give a number too.
 */
export function signsOf({ pairs, opening, figures }: Wording, job: string): number[] {
  const least = (seed: number): number =>
    pairs.reduce((low, pair) => Math.min(low, mix(pair, seed)), 2 ** 32);
  const bands = Array.from({ length: BANDS }, (_, band) => [least(2 * band + 1), least(2 * band + 2)]);
  const parts = [...bands, opening, figures.map(({ word }) => word).sort()];
  const hash = (part: number[], seed: number): number =>
    part.reduce((a, b) => mix(a, b), mix(hashOfText(job), seed));
  return parts.map((part, place) => (hash(part, -place - 1) >>> 12) * 2 ** 32 + hash(part, place));
}

function pairsIn(words: number[]): number[] {
  return words.slice(1).map((word, before) => mix(words[before] ?? 0, word));
}

function countShared(one: Uint32Array, other: Uint32Array): number {
  let [count, at] = [0, 0];
  for (const pair of one) {
    while ((other[at] ?? pair) < pair) at++;
    if (other[at] === pair) count++;
  }
  return count;
}

/** This is FNV-1a. Signs are stored, so a change to a hash needs a new `METHOD` in compare.ts. */
function hashOfText(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

function mix(one: number, other: number): number {
  let hash = Math.imul(one ^ (one >>> 16), 0x85ebca6b) ^ Math.imul(other, 0x9e3779b1);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}
