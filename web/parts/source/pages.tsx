// The pages of a PDF or a scan. The server draws each as it comes near, and the marks are laid over its picture.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import {
  PAGE_WIDTH,
  type PlacedWord,
  type Spot,
  spotsOfPassage,
} from "../../../src/documents/places/spots.ts";
import { request } from "../../api.ts";
import type { Loaded } from "../../live.ts";
import { Fault } from "../basics.tsx";
import { type Marked, overlap, reveal, type Span } from "./passages.ts";

/** A page that is scrolled past sooner than this is not asked for. */
const LINGER_MS = 120;
/** A mark reaches this far past its words, as a share of their height. */
const MARGIN = 0.14;

interface PagesProps {
  marked: Marked;
  /** The API's route of the document. */
  route: string;
  zoom: number;
  /** Is called if the passage that is to be shown has no place on its page. */
  unplaced(): void;
}

export function Pages({ heights, ...props }: PagesProps & { heights: number[] }): JSX.Element {
  return (
    <div class="sheets" style={{ width: `${props.zoom * 100}%` }}>
      {heights.map((height, index) => (
        <Page key={index} {...props} index={index} height={height} />
      ))}
    </div>
  );
}

function Page({
  marked,
  route,
  zoom,
  unplaced,
  index,
  height,
}: PagesProps & { index: number; height: number }): JSX.Element {
  const { shown, quoted } = marked;
  const own = useRef<HTMLDivElement>(null);
  const span = marked.pages[index] ?? { from: 0, to: 0 };
  const isTarget = !!shown && span.from <= shown.from && shown.from < span.to;
  const isWanted = useHasComeNear(own) || isTarget || index === 0;
  const hasQuotes = [...quoted, ...(shown ? [shown] : [])].some((passage) => overlap(passage, span));
  const address = `${route}/pages/${index + 1}`;
  const picture = useFetched(isWanted && address, async (response) =>
    URL.createObjectURL(await response.blob()),
  );
  const placed = useFetched<{ words: PlacedWord[] }>(
    isWanted && hasQuotes && `${address}/words`,
    (response) => response.json(),
  );
  useEffect(() => () => picture.data && URL.revokeObjectURL(picture.data), [picture.data]);
  useEffect(() => {
    if (!isTarget) return;
    const mark = own.current?.querySelector(".shown rect");
    if (!mark && (placed.data || placed.error)) unplaced();
    else reveal(mark ?? own.current);
  }, [shown, placed, zoom]);

  const marksOf = (passages: Span[]): JSX.Element[] =>
    passages
      .flatMap(({ from, to }) => spotsOfPassage(placed.data?.words ?? [], from - span.from, to - span.from))
      .map((spot, at) => <Mark key={at} spot={spot} />);
  return (
    <div ref={own} class="sheet" style={{ aspectRatio: picture.data ? "auto" : `${PAGE_WIDTH} / ${height}` }}>
      {picture.data ? (
        <img src={picture.data} alt={`Page ${index + 1}`} width={PAGE_WIDTH} height={height} />
      ) : (
        <p>Page {index + 1}</p>
      )}
      <Fault text={picture.error} />
      <svg viewBox={`0 0 ${PAGE_WIDTH} ${height}`} aria-hidden="true">
        <g>{marksOf(quoted)}</g>
        {shown && <g class="shown">{marksOf([shown])}</g>}
      </svg>
    </div>
  );
}

function Mark({ spot: [x, y, width, height, angle] }: { spot: Spot }): JSX.Element {
  const margin = height * MARGIN;
  return (
    <rect
      x={x - margin}
      y={y - margin}
      width={width + 2 * margin}
      height={height + 2 * margin}
      rx={margin}
      transform={`rotate(${angle} ${x} ${y})`}
    />
  );
}

function useHasComeNear(element: { current: Element | null }): boolean {
  const [hasCome, setCome] = useState(false);
  useEffect(() => {
    if (!element.current || hasCome) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const watcher = new IntersectionObserver(
      (changes) => {
        clearTimeout(timer);
        if (changes.at(-1)?.isIntersecting) timer = setTimeout(() => setCome(true), LINGER_MS);
      },
      { root: element.current.closest(".source-pane"), rootMargin: "50% 0px" },
    );
    watcher.observe(element.current);
    return () => {
      clearTimeout(timer);
      watcher.disconnect();
    };
  }, [hasCome]);
  return hasCome;
}

/** Asks as soon as there is a route. */
function useFetched<T>(route: string | false, read: (response: Response) => Promise<T>): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    if (!route || loaded.data) return;
    const stop = new AbortController();
    request(route, { signal: stop.signal })
      .then(read)
      .then(
        (data) => setLoaded({ data }),
        ({ message }: Error) => stop.signal.aborted || setLoaded({ error: message }),
      );
    return () => stop.abort();
  }, [route]);
  return loaded;
}
