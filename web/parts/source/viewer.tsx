// Shows one of several documents: as its real pages where it has any, and else as text.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Quote } from "../../../src/documents/document.ts";
import { download } from "../../api.ts";
import { useApi } from "../../live.ts";
import { Await, Fault, Scroller, useAction } from "../basics.tsx";
import { Pages } from "./pages.tsx";
import {
  documentOf,
  type ListedDocument,
  lineStarts,
  type Marked,
  pageSpans,
  type Span,
  spanOf,
} from "./passages.ts";
import { DocumentText } from "./set-text.tsx";
import "../../styles/source.css";

/** How many times as wide as its pane a page is drawn. */
const ZOOMS = [1, 1.5, 2.25];

interface ViewerProps {
  /** The API's route that lists the documents. */
  route: string;
  quotes: Quote[];
  shown?: Quote;
}

export function Viewer(props: ViewerProps): JSX.Element {
  return (
    <Await of={useApi<{ documents: ListedDocument[] }>(props.route, "nothing")}>
      {({ documents }) => <Tabbed documents={documents} {...props} />}
    </Await>
  );
}

function Tabbed({
  documents,
  route,
  quotes,
  shown,
}: ViewerProps & { documents: ListedDocument[] }): JSX.Element {
  const quotesIn = (index: number): Quote[] =>
    quotes.filter((quote) => documentOf(documents, quote) === index);
  // A tab that the person picks holds until they ask for another quote.
  const [picked, setPicked] = useState<{ index: number; after: Quote | undefined }>();
  const first = shown ?? quotes[0];
  const index =
    picked && picked.after === shown ? picked.index : Math.max(first ? documentOf(documents, first) : 0, 0);
  const document = documents[index];
  if (!document) return <p class="quiet">No document is kept.</p>;

  function step(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.stopPropagation();
    const next = (index + by + documents.length) % documents.length;
    setPicked({ index: next, after: shown });
    (event.currentTarget as HTMLElement).querySelectorAll("button")[next]?.focus();
  }
  return (
    <>
      {documents.length > 1 && (
        <div class="source-tabs" role="tablist" aria-label="Documents" onKeyDown={step}>
          {documents.map(({ name, problem }, at) => (
            <button
              key={name}
              type="button"
              role="tab"
              title={name}
              aria-selected={at === index}
              tabIndex={at === index ? 0 : -1}
              onClick={() => setPicked({ index: at, after: shown })}
            >
              <span class="cut">{name}</span>
              {problem && <span class="badge warn">not read</span>}
              {quotesIn(at).length > 0 && (
                <span class="badge count" title="Quotes in this document">
                  {quotesIn(at).length}
                </span>
              )}
            </button>
          ))}
        </div>
      )}
      <Opened
        key={index}
        document={document}
        route={`${route}/${index + 1}`}
        quotes={quotesIn(index)}
        shown={shown && documentOf(documents, shown) === index ? shown : undefined}
      />
    </>
  );
}

function Opened({ document, route, quotes, shown }: ViewerProps & { document: ListedDocument }): JSX.Element {
  const starts = useMemo(() => lineStarts(document.text), [document]);
  const marked: Marked = {
    document,
    pages: useMemo(() => pageSpans(document, starts), [document, starts]),
    quoted: quotes.flatMap((quote) => spanOf(document, starts, quote) ?? []),
    shown: useMemo(() => shown && spanOf(document, starts, shown), [document, starts, shown]),
  };
  return document.hasOriginal ? (
    <WithPages marked={marked} route={route} />
  ) : (
    <Panel marked={marked} route={route} heights={[]} />
  );
}

function WithPages(props: { marked: Marked; route: string }): JSX.Element {
  const { data, error } = useApi<{ heights: number[] }>(`${props.route}/pages`, "nothing");
  if (!data && !error) return <p class="quiet source-pane">Loading…</p>;
  return <Panel {...props} heights={data?.heights ?? []} fault={error} />;
}

interface PanelProps {
  marked: Marked;
  route: string;
  /** A document that has no pages to draw has none. */
  heights: number[];
  fault?: string;
}

function Panel({ marked, route, heights, fault }: PanelProps): JSX.Element {
  const { name, problem, hasOriginal, recognised } = marked.document;
  const [isRaw, setRaw] = useState(false);
  const [zoom, setZoom] = useState(0);
  // A passage that has no place on the page is shown in the text, until the person asks for the pages again.
  const [missed, setMissed] = useState<{ passage: Span | undefined; isInText: boolean }>();
  const isUnplaced = !!missed?.isInText && missed.passage === marked.shown;
  function unplaced(): void {
    if (missed?.passage !== marked.shown) setMissed({ passage: marked.shown, isInText: true });
  }
  const saving = useAction();
  const isPictured = heights.length > 0 && !isRaw && !isUnplaced;
  const facts = [
    heights.length > 1 && `${heights.length} pages`,
    recognised.length > 0 && "read from a scan",
  ];
  return (
    <>
      <header class="row tight source-bar">
        <h2 class="grow small">
          {name} <span class="quiet">{facts.filter(Boolean).join(", ")}</span>
        </h2>
        <div class="row tight">
          {isPictured && (
            <button type="button" onClick={() => setZoom((zoom + 1) % ZOOMS.length)}>
              {zoom === ZOOMS.length - 1 ? "Fit" : "Enlarge"}
            </button>
          )}
          {!problem && (
            <button
              type="button"
              title="Show the text as the model was given it"
              aria-pressed={isRaw || isUnplaced}
              onClick={() => {
                setRaw(!isRaw && !isUnplaced);
                setMissed(missed && { ...missed, isInText: false });
              }}
            >
              Plain text
            </button>
          )}
          {hasOriginal && (
            <button
              type="button"
              title="Save the original file"
              onClick={() => saving.start(() => download(`${route}/original`, name.replace(/.*\//, "")))}
            >
              Download
            </button>
          )}
        </div>
      </header>
      <Fault text={saving.error ?? fault} />
      {problem && <p class="notice warn">No text could be read from this document. {problem}</p>}
      {isUnplaced && (
        <p class="notice" role="status">
          The quote's place on the page is not known, so it is shown in the text.
        </p>
      )}
      {isPictured ? (
        <Scroller key="pages" label={name} kind="source-pane pages">
          <Pages {...{ marked, route, heights }} zoom={ZOOMS[zoom] ?? 1} unplaced={unplaced} />
        </Scroller>
      ) : (
        !problem && (
          <Scroller key="text" label={name} kind="source-pane">
            <DocumentText marked={marked} isRaw={isRaw || isUnplaced} />
          </Scroller>
        )
      )}
    </>
  );
}
