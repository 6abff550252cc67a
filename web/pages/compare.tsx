// Two or three results side by side.
import type { JSX } from "preact";
import { path, type Sheet } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Badge, Marks, Scroller, Title } from "../parts/basics.tsx";
import { Answers, Warnings } from "../parts/sheet/answers.tsx";
import { useSheet } from "../parts/sheet/use-sheet.ts";
import { Verdict } from "../parts/verdict.tsx";
import { MOST_COMPARED, nameOfResult } from "../values.ts";
import { resultAddress, tableAddress, viewInAddress } from "../view.ts";
import { heading } from "../words.ts";

export function Compare({ runs }: { runs: string[] }): JSX.Element {
  const job = useApi<Sheet>(path`/results/${runs[0] ?? ""}`, "nothing").data?.job;
  return (
    <>
      <Title
        text="Side by side"
        above={job && <a href={tableAddress(job, viewInAddress())}>{heading(job)}</a>}
      />
      <Scroller label="The results" kind="compared">
        {runs.slice(0, MOST_COMPARED).map((run) => (
          <Side key={run} run={run} />
        ))}
      </Scroller>
    </>
  );
}

function Side({ run }: { run: string }): JSX.Element {
  const [loaded, update] = useSheet(run);
  return (
    <article>
      <Await of={loaded}>
        {(sheet) => (
          <>
            <header class="stack">
              <div class="row tight">
                <h2>
                  <a href={resultAddress(run, viewInAddress())}>{nameOfResult(sheet)}</a>
                </h2>
                {sheet.status !== "done" && <Badge text={sheet.status} />}
                <Marks of={sheet} />
              </div>
              <Warnings sheet={sheet} />
            </header>
            <Verdict sheet={sheet} update={update} />
            <Answers sheet={sheet} update={update} />
          </>
        )}
      </Await>
    </article>
  );
}
