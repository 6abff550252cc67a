// An item's text, with the quotes that its scores rest on marked where they stand.
import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { type Document, type Quote, quoteAt } from "../../src/documents/document.ts";
import { spanOfQuote } from "../../src/documents/shown-text.ts";
import { path, type Sheet } from "../api.ts";
import { useApi } from "../live.ts";
import { Scroller } from "./basics.tsx";

type Range = [start: number, end: number];

function rangeOf(text: string, starts: number[], quote: Quote): Range {
  const { from, to } = spanOfQuote(text, starts[quote.line - 1] ?? 0, quote);
  return [from, to];
}

/** Names a page as a quote does, by its document and its number there. */
function titleOf(source: Document, index: number): string {
  const { file, page, recognised } = quoteAt(source, source.pages[index] ?? 1, "");
  const name = (source.files?.length ?? 0) > 1 ? file : "Source";
  const isPaged = page > 1 || quoteAt(source, source.pages[index + 1] ?? 1, "").page > 1;
  return [name, isPaged && `page ${page}`, recognised && "recognised from a picture"]
    .filter(Boolean)
    .join(", ");
}

/** `shown` is a new object for each click, so that a second click comes back to it. */
export function Source({
  run,
  ...rest
}: {
  run: string;
  quotes: Quote[];
  shown?: Quote;
}): JSX.Element | null {
  const source = useApi<Sheet>(path`/results/${run}`, "nothing").data?.source;
  return source ? <SourceText source={source} {...rest} /> : null;
}

function SourceText({
  source,
  quotes,
  shown,
}: {
  source: Document;
  quotes: Quote[];
  shown?: Quote;
}): JSX.Element {
  const { text, pages } = source;
  const own = useRef<HTMLDivElement>(null);
  const starts = useMemo(() => [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)], [text]);
  useEffect(() => {
    const mark = shown && own.current?.querySelector<HTMLElement>("mark.shown");
    const pane = own.current?.parentElement;
    if (!mark || !pane) return;
    // Within its pane first, so that the page moves only if it must.
    pane.scrollTop +=
      mark.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
    mark.scrollIntoView({ block: "nearest" });
  }, [shown]);

  const ranges = quotes.map((quote) => rangeOf(text, starts, quote));
  const active = shown && rangeOf(text, starts, shown);
  const holds = ([start, end]: Range, at: number): boolean => start <= at && at < end;
  function page([from, to]: Range): JSX.Element[] {
    const cuts = [...new Set([from, ...ranges.flat().filter((cut) => from < cut && cut < to), to])].sort(
      (a, b) => a - b,
    );
    return cuts.slice(0, -1).map((at, index) => {
      const piece = text.slice(at, cuts[index + 1]);
      if (!ranges.some((range) => holds(range, at))) return <span key={at}>{piece}</span>;
      return (
        <mark key={at} class={active && holds(active, at) ? "shown" : ""}>
          {piece}
        </mark>
      );
    });
  }
  const startOf = (line: number | undefined): number =>
    line === undefined ? text.length : (starts[line - 1] ?? text.length);
  return (
    <Scroller label="Source" kind="card source">
      <div ref={own}>
        {pages.map((line, index) => (
          <div key={line}>
            <h2 class="quiet small">{titleOf(source, index)}</h2>
            <p class="prose">{page([startOf(line), startOf(pages[index + 1])])}</p>
          </div>
        ))}
      </div>
    </Scroller>
  );
}
