// A citation in an answer, which opens its source at the cited passage.
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { citedName } from "../../../src/documents/citation.ts";
import type { Citation as Found } from "../../../src/results/citations.ts";
import { path } from "../../api.ts";
import { useApi } from "../../live.ts";
import { Await } from "../basics.tsx";
import { Viewer } from "./viewer.tsx";

export interface Cites {
  quote: string;
  target: string;
}

/** Without `open`, it is only text. */
export function Citation({ quote, target, open }: Cites & { open?(cites: Cites): void }): JSX.Element {
  const words = (
    <>
      “{quote}” <span class="small">{citedName(target)}</span>
    </>
  );
  if (!open) return <span>{words}</span>;
  const onClick = (event: Event): void => {
    event.preventDefault();
    open({ quote, target });
  };
  // A button cannot break across the lines of a sentence, so this is a link.
  return (
    <a
      class="citation"
      href={location.hash || "#/"}
      title="Show it in its source"
      aria-haspopup="dialog"
      onClick={onClick}
    >
      {words}
    </a>
  );
}

export function Cited({ run, quote, target, close }: Cites & { run: string; close(): void }): JSX.Element {
  const own = useRef<HTMLDialogElement>(null);
  useEffect(() => own.current?.showModal(), []);
  const found = useApi<Found>(path`/runs/${run}/citation?quote=${quote}&target=${target}`, "nothing");
  return (
    <dialog ref={own} class="card source" aria-label={`Citation of ${citedName(target)}`} onClose={close}>
      <div class="row source-cited">
        <p class="grow">“{found.data?.passage.text ?? quote}”</p>
        <button type="button" onClick={() => own.current?.close()}>
          Close
        </button>
      </div>
      <Await of={found}>
        {({ run: checked, source, passage }) => (
          <Viewer
            route={path`/runs/${checked}/sources/${source}/documents`}
            quotes={[passage]}
            shown={passage}
          />
        )}
      </Await>
    </dialog>
  );
}
