import type { JSX } from "preact";
import type { Quote } from "../../../src/documents/document.ts";
import type { Children } from "../basics.tsx";

/** The quote that is marked in the document, and a way to mark another. A page without the document has neither. */
export interface Showing {
  shown?: Quote;
  show?(quote: Quote): void;
}

/** It shows the quote's own words, unless it is given others. */
export function QuoteButton({
  quote,
  shown,
  show,
  children,
}: Showing & Children & { quote: Quote }): JSX.Element {
  const words = children ?? `“${quote.text}”`;
  if (!show) return <p class="quote">{words}</p>;
  return (
    <button
      type="button"
      class="quote"
      title={children ? `Show “${quote.text}” in the document` : "Show it in the document"}
      aria-pressed={JSON.stringify(shown) === JSON.stringify(quote)}
      onClick={() => show(quote)}
    >
      {words}
    </button>
  );
}
