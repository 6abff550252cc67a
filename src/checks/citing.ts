// The two ways in which a model points at its evidence.
import type { Attempt, Document, Quote } from "../documents/document.ts";
import { quoteFinder } from "../documents/find-quote.ts";
import { lineCount, quoteLine } from "../documents/lines.ts";
import type { Span } from "../documents/quotes/blocks.ts";
import { textShower } from "../documents/shown-text.ts";
import type { Cite } from "../harness/harness.ts";

export interface Citing {
  /** The scorecard's field that holds the citations. */
  field: Cite;
  /** Returns the item, or these spans of it, as the model sees it. */
  show(spans?: Span[]): string;
  schema: Record<string, unknown>;
  example: string;
  rule: string;
  /** `shown` are the spans that the model saw, if it did not see the whole item. */
  find(citation: unknown, shown?: Span[]): Attempt<Quote>;
  /** Whether a citation that is not found may be invented, as a quote may be and a line's number cannot. */
  canInvent: boolean;
}

/** A model small enough to run in-process can point at a line more surely than it can copy one. */
export function citeFor({ dialect }: { dialect: string }): Cite {
  return dialect === "in-process" ? "lines" : "quotes";
}

export function citingOf(cite: Cite, document: Document): Citing {
  return cite === "lines" ? byLines(document) : byQuotes(document);
}

function byQuotes(document: Document): Citing {
  let find: ReturnType<typeof quoteFinder> | undefined;
  return {
    field: "quotes",
    show: textShower(document, false),
    schema: { type: "array", items: { type: "string" } },
    example: '["…"]',
    rule:
      'In "quotes", copy the evidence from the item word for word: each quote is one unbroken passage of several words, ' +
      "with nothing left out or changed. Code looks each one up.",
    find(citation, shown) {
      if (typeof citation !== "string") return { ok: false, problem: "A quote must be a text." };
      find ??= quoteFinder(document);
      return find(citation, shown);
    },
    canInvent: true,
  };
}

function byLines(document: Document): Citing {
  return {
    field: "lines",
    show: textShower(document, true),
    schema: { type: "array", items: { type: "integer", minimum: 1, maximum: lineCount(document) } },
    example: "[line numbers]",
    rule: 'In "lines", give the numbers of the item\'s lines that are the evidence.',
    find(citation) {
      const line = Number(citation);
      return Number.isInteger(line)
        ? quoteLine(document, line)
        : { ok: false, problem: "It is not a line's number." };
    },
    canInvent: false,
  };
}
