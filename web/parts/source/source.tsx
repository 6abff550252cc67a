// An item's documents, with the quotes that its scores and fields rest on marked where they stand.
import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Quote } from "../../../src/documents/document.ts";
import { path } from "../../api.ts";
import { Viewer } from "./viewer.tsx";

/** `shown` is a new object for each click, so that a second click comes back to it. */
export function Source({ run, quotes, shown }: { run: string; quotes: Quote[]; shown?: Quote }): JSX.Element {
  // On a phone the source lies below the scores, so a tap on a quote scrolls away from them.
  const [left, setLeft] = useState<number>();
  useLayoutEffect(() => setLeft(shown && scrollY), [shown]);
  return (
    <section class="card source" aria-label="Source">
      <Viewer key={run} route={path`/results/${run}/documents`} quotes={quotes} shown={shown} />
      {left !== undefined && (
        <button type="button" class="source-back" onClick={() => scrollTo(0, left)}>
          ↑ Back to the result
        </button>
      )}
    </section>
  );
}
