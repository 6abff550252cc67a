// A run's report, to read in place or to save.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { download, path, request, type ShownRun } from "../api.ts";
import type { Loaded } from "../live.ts";
import { nameOf } from "../words.ts";
import { Await, Fault, Scroller, useAction } from "./basics.tsx";
import { Markdown } from "./markdown.tsx";

interface Props {
  of: ShownRun;
  file: string;
  startsOpen: boolean;
}

export function Report({ of: { run, ended, status }, file, startsOpen }: Props): JSX.Element {
  const [isOpen, setOpen] = useState(startsOpen);
  const [text, setText] = useState<Loaded<string>>({});
  const saving = useAction();
  // A page or a workbook is for another program to open.
  const isReadable = !/\.(xlsx|html?)$/i.test(file);
  // The report is written anew each time that the run stops.
  useEffect(() => {
    if (!isOpen || !isReadable) return;
    const reading = new AbortController();
    request(path`/runs/${run}/report`, { signal: reading.signal })
      .then((response) => response.text())
      .then(
        (data) => setText({ data }),
        ({ message }: Error) => reading.signal.aborted || setText({ error: message }),
      );
    return () => reading.abort();
  }, [isOpen, run, file, ended, status]);
  return (
    <section class="card">
      <header class="row">
        <h2 class="grow report">
          Report <span class="quiet">{nameOf(file)}</span>
        </h2>
        {isReadable && (
          <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? "Hide the report" : "Read the report"}
          </button>
        )}
        <button
          type="button"
          onClick={() => saving.start(() => download(path`/runs/${run}/report`, nameOf(file)))}
        >
          Save the report
        </button>
      </header>
      <Fault text={saving.error} />
      {isOpen && isReadable && (
        <Await of={text}>
          {(data) =>
            /\.(md|markdown)$/i.test(file) ? (
              <Markdown text={data} run={run} />
            ) : (
              <Scroller label="Report" kind="detail">
                <pre>{data}</pre>
              </Scroller>
            )
          }
        </Await>
      )}
    </section>
  );
}
