import type { JSX } from "preact";
import { useState } from "preact/hooks";

export interface Paging {
  after: string | undefined;
  trail: string[];
  go(trail: string[]): void;
}

/** It starts over when `list`, which stands for the sort and the filters, changes. */
export function usePaging(list = ""): Paging {
  const [state, setState] = useState({ list, trail: [] as string[] });
  const trail = state.list === list ? state.trail : [];
  return { trail, after: trail.at(-1), go: (next) => setState({ list, trail: next }) };
}

export function Pager({
  paging: { trail, go },
  next,
}: {
  paging: Paging;
  next: string | null;
}): JSX.Element | null {
  return (
    <PageButtons
      number={trail.length + 1}
      back={trail.length > 0 ? () => go(trail.slice(0, -1)) : undefined}
      forward={next ? () => go([...trail, next]) : undefined}
    />
  );
}

export function PageButtons({
  number,
  back,
  forward,
}: {
  number: number;
  back?(): void;
  forward?(): void;
}): JSX.Element | null {
  if (!back && !forward) return null;
  return (
    <nav class="row pager" aria-label="Pages">
      <button type="button" disabled={!back} onClick={back}>
        Previous
      </button>
      <span class="quiet">Page {number}</span>
      <button type="button" disabled={!forward} onClick={forward}>
        Next
      </button>
    </nav>
  );
}
