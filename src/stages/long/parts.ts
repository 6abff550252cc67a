// An item that does not fit a model's window is cut into parts, which together hold all of its text.
import type { Span } from "../../documents/quotes/blocks.ts";
import type { JournalEntry } from "../../journal/record.ts";
import type { Scope } from "../../journal/scope.ts";
import { estimateTokens } from "../../models/tokens.ts";

/** A part begins with the last twelfth of the one before, so that a passage across the cut is whole in one of them. */
const OVERLAP = 1 / 12;
/** A line's number or a page's mark takes about so many tokens. */
const TOKENS_A_LINE = 3;

interface Piece extends Span {
  tokens: number;
}

/** No part has more than `room` tokens. A cut falls between lines or, in a long line, between sentences or words. */
export function partsOfText(text: string, room: number): Span[] {
  const pieces = piecesOf(text, Math.max(Math.floor(room * OVERLAP), 1));
  const parts: Span[] = [];
  for (let first = 0; first < pieces.length; ) {
    let [end, tokens] = [first, 0];
    do tokens += pieces[end++]?.tokens ?? 0;
    while (end < pieces.length && tokens + (pieces[end]?.tokens ?? 0) <= room);
    parts.push({ from: pieces[first]?.from ?? 0, to: pieces[end - 1]?.to ?? 0 });
    if (end === pieces.length) break;
    let next = end;
    for (let shared = 0; next > first + 1 && shared < room * OVERLAP; ) shared += pieces[--next]?.tokens ?? 0;
    first = next;
  }
  return parts;
}

/** No character counts as more than one token, so a piece of at most `most` characters is short enough. */
function piecesOf(text: string, most: number): Piece[] {
  const pieces: Piece[] = [];
  const ends = [/^.*\n/s, /^.*[.!?。]\s/s, /^.*\s/s];
  for (let from = 0; from < text.length; ) {
    const ahead = text.slice(from, from + most).replace(/(?<=.)[\ud800-\udbff]$/s, "");
    const cut =
      from + ahead.length < text.length ? ends.map((end) => end.exec(ahead)).find(Boolean) : undefined;
    const own = cut?.[0] ?? ahead;
    const tokens = estimateTokens(own) + (own.split("\n").length - 1) * TOKENS_A_LINE;
    pieces.push({ from, to: from + own.length, tokens });
    from += own.length;
  }
  return pieces;
}

/** Reads the parts one after another, each in a scope of its own. They are numbered from 1. */
export async function readParts<T>(
  scope: Scope,
  parts: Span[],
  read: (scope: Scope, part: Span, number: number) => Promise<T>,
): Promise<T[]> {
  const answers: T[] = [];
  for (const [index, part] of parts.entries())
    answers.push(await scope.child(`part-${index + 1}`, (inner) => read(inner, part, index + 1)));
  return answers;
}

/** Leaves out what was recorded for the parts of a long item, which only gather evidence. */
export function ofTheWhole(entries: Iterable<JournalEntry>): JournalEntry[] {
  return [...entries].filter(({ path }) => !/^[^/]+\/part-\d+\//.test(path));
}
