// Of a long item, a model is shown the passages that were gathered from its parts, each with the words around it.
import type { Document, Quote } from "../../documents/document.ts";
import type { Span } from "../../documents/quotes/blocks.ts";
import { placedLines, spanOfQuote } from "../../documents/shown-text.ts";
import { estimateTokens } from "../../models/tokens.ts";

/** Up to so many characters are shown on each side of a quote. */
const CONTEXT = 160;
/** The marks before a passage take about so many tokens. */
const TOKENS_A_PASSAGE = 20;

/** What a model is shown of an item that it does not see whole, and what it is told about that. */
export interface View {
  spans: Span[];
  note: string;
}

interface Passages {
  /** These are in the item's order, and do not overlap. */
  spans: Span[];
  /** How many quotes there was no room for. */
  left: number;
}

/** The quotes come in order of importance. The words around them are the first thing to go if room is short. */
export function passagesAround(document: Document, quotes: Quote[], room: number): Passages {
  const { text } = document;
  const lines = placedLines(document);
  const unique = [...new Map(quotes.map((quote) => [`${quote.line} ${quote.text}`, quote])).values()];
  const bare = unique.map((quote) => spanOfQuote(text, lines[quote.line - 1]?.from ?? 0, quote));
  const fitting = (spans: Span[]): Span[] => {
    let free = room;
    return spans.filter(({ from, to }) => {
      const tokens = estimateTokens(text.slice(from, to)) + TOKENS_A_PASSAGE;
      if (tokens > free) return false;
      free -= tokens;
      return true;
    });
  };
  const wide = fitting(bare.map((span) => widened(text, span)));
  const kept = wide.length === bare.length ? wide : fitting(bare);
  return { spans: merged(kept), left: bare.length - kept.length };
}

/** The wider span starts and ends between two words. */
function widened(text: string, { from, to }: Span): Span {
  const before = text.slice(Math.max(from - CONTEXT, 0), from);
  const after = text.slice(to, to + CONTEXT);
  return {
    from: from - (from <= CONTEXT ? before : before.replace(/^\S*\s*/, "")).length,
    to: to + (to + CONTEXT >= text.length ? after : after.replace(/\s*\S*$/, "")).length,
  };
}

function merged(spans: Span[]): Span[] {
  const apart: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.from - b.from)) {
    const last = apart.at(-1);
    if (last && span.from <= last.to) last.to = Math.max(last.to, span.to);
    else apart.push({ ...span });
  }
  return apart;
}
