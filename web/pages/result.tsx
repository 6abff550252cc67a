// One result beside its document.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Quote } from "../../src/documents/document.ts";
import { path, post, type RunResult } from "../api.ts";
import { Await, Badge, Fault, Marks, Title, useAction } from "../parts/basics.tsx";
import { Answers, Warnings } from "../parts/sheet/answers.tsx";
import { Stepper } from "../parts/sheet/stepper.tsx";
import { type SheetProps, useSheet } from "../parts/sheet/use-sheet.ts";
import { Source } from "../parts/source/source.tsx";
import { Verdict } from "../parts/verdict.tsx";
import { useMay } from "../session.ts";
import { isUnderWay, nameOfResult } from "../values.ts";
import { resultAddress, tableAddress, viewInAddress } from "../view.ts";
import "../styles/sheet.css";

export function Result({ run }: { run: string }): JSX.Element {
  const [loaded, update] = useSheet(run);
  return <Await of={loaded}>{(sheet) => <Shown sheet={sheet} update={update} />}</Await>;
}

function Shown({ sheet, update }: SheetProps): JSX.Element {
  const { run, job, key, status, scorecards, evidence, replaced, current } = sheet;
  const view = viewInAddress();
  const [shown, setShown] = useState<Quote>();
  const action = useAction();
  const may = useMay("run");
  const quotes = [
    ...scorecards.flatMap(({ card }) => Object.values(card.scores).flatMap((score) => score.quotes)),
    ...Object.values(evidence),
  ];
  const show = (quote: Quote): void => setShown({ ...quote });
  /** Leads on from this page once the work is done, unless the person has left it meanwhile. */
  function thenGo(work: () => Promise<string>): void {
    const here = location.hash;
    action.start(() => work().then((next) => location.hash === here && location.replace(next)));
  }
  async function rescore(): Promise<string> {
    const ended = await post<RunResult>(path`/jobs/${job}/rescore`, { runs: [run], wait: true });
    const [item] = ended.items;
    return item?.status === "done" ? resultAddress(item.run, view) : path`#/runs/${(item ?? ended).run}`;
  }
  const remove = (): Promise<string> =>
    post(path`/results/${run}/remove`).then(() => tableAddress(job, view));
  return (
    <>
      <Stepper sheet={sheet} view={view} />
      <Title text={nameOfResult(sheet)}>
        {status !== "done" && <Badge text={status} />}
        <Marks of={sheet} />
        {may && key && !replaced && !sheet.withheld && !sheet.removable && !isUnderWay(sheet) && (
          <button
            type="button"
            class="plain link"
            aria-disabled={action.isBusy}
            onClick={() => thenGo(rescore)}
          >
            {action.isBusy ? "Scoring again…" : "Score again"}
          </button>
        )}
        {!sheet.withheld && (
          <a class="small" href={path`#/runs/${run}`}>
            How it was made
          </a>
        )}
      </Title>
      <Fault text={action.error ?? sheet.error} />
      {may && sheet.removable && (
        <div class="notice row">
          <span class="grow">
            You can take this file out of the table. It is moved to the hidden folder “.removed”, beside the
            job's other files.
          </span>
          <button type="button" onClick={() => thenGo(remove)}>
            Remove the file
          </button>
        </div>
      )}
      {replaced && !action.isBusy && (
        <p class="notice warn">
          {current ? "This item has been scored again since. " : "This is no longer in the job's table."}
          {current && <a href={resultAddress(current, view)}>Open its new result</a>}
        </p>
      )}
      <Verdict sheet={sheet} update={update} hasShortcuts />
      <div class={key ? "beside" : "narrow"}>
        <div class="stack">
          <Warnings sheet={sheet} />
          <Answers {...{ sheet, update, shown, show }} />
        </div>
        {key && <Source run={run} quotes={quotes} shown={shown} />}
      </div>
    </>
  );
}
