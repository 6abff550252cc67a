// One run, as it goes.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { path, post, type ShownRun } from "../api.ts";
import { useApi, useEvents } from "../live.ts";
import { Await, Badge, Empty, Fault, List, Marks, Title, useAction } from "../parts/basics.tsx";
import { Items, StageTotals } from "../parts/batch.tsx";
import { Output } from "../parts/output.tsx";
import { Report } from "../parts/report.tsx";
import { WithDiff } from "../parts/text.tsx";
import { Timeline } from "../parts/timeline.tsx";
import { WaitingList } from "../parts/waiting-list.tsx";
import { useMay } from "../session.ts";
import { gistOf, heading, spend, titleOf, when } from "../words.ts";

/** With the part `report` after the run's id, the address opens the report too. */
export function Run({ run, part }: { run: string; part?: string }): JSX.Element {
  return (
    <Await of={useApi<ShownRun>(path`/runs/${run}`)}>
      {(shown) => <Shown shown={shown} opensReport={part === "report"} />}
    </Await>
  );
}

function Shown({ shown, opensReport }: { shown: ShownRun; opensReport: boolean }): JSX.Element {
  const { run, kind, name, status, interrupted, items, timeline, report, output, conversation } = shown;
  const action = useAction();
  const may = useMay("run");
  const doing = useDoing(run);
  const isAtWork = status === "running" && !interrupted;
  const isJob = kind === "job" || kind === "for-each" || kind === "item";
  const hasStages = Object.keys(shown.passes).length > 0;
  // A run that makes a proposal only repeats it in its output, and a scorecard has a page of its own.
  const hasAnswer = isJob
    ? typeof output === "string"
    : kind === "ask" || (kind !== "calibrate" && shown.waiting.length === 0);
  const act = (verb: string) => (): void => action.start(() => post(path`/runs/${run}/${verb}`));
  const warning = `Cancel this run for good? It cannot be resumed.${items.length > 0 ? " Items that are done keep their results." : ""}`;
  return (
    <>
      <Title
        text={titleOf(shown)}
        above={isJob ? <a href={path`#/jobs/${name}`}>{heading(name)}</a> : <a href="#/runs">Runs</a>}
      >
        {conversation && <a href={path`#/chat/${conversation}`}>See the conversation</a>}
        {hasStages && status === "done" && <a href={path`#/results/${run}`}>See the result</a>}
        {may && (status === "failed" || status === "blocked" || interrupted) && (
          <button type="button" class="main" title="What it has done is kept." onClick={act("resume")}>
            Try again from where it stopped
          </button>
        )}
        {may && status !== "done" && status !== "cancelled" && (
          <button type="button" onClick={() => confirm(warning) && act("cancel")()}>
            Cancel run
          </button>
        )}
      </Title>
      <div class="stack">
        <p class="row">
          <span role="status">
            <Badge text={interrupted ? "interrupted" : status} />
          </span>
          <Marks of={shown} />
          <span class="quiet">
            {[
              kind === "item" && shown.about,
              when(shown.started),
              shown.models.join(", "),
              spend(shown.usage, shown.unpriced),
              isAtWork && doing,
            ]
              .filter(Boolean)
              .join(" · ")}
          </span>
        </p>
        <Fault text={action.error ?? (status === "cancelled" ? null : shown.error)} />
        {status === "cancelled" && shown.error && <p class="notice">{shown.error}</p>}
        <WaitingList cards={shown.waiting} isFollowed />
        {hasAnswer && !!output && (
          <section class="card">
            <h2>{kind === "ask" ? "Reply" : "Result"}</h2>
            <Output of={output} run={run} />
          </section>
        )}
        {report && <Report of={shown} file={report} startsOpen={opensReport} />}
        {items.length > 0 && (
          <>
            <Items shown={shown} />
            <StageTotals shown={shown} />
          </>
        )}
        {kind === "for-each" && items.length === 0 && status === "done" && (
          <Empty title="Nothing was new">Each item had been taken before, perhaps under another name.</Empty>
        )}
        <List title="What was missing" texts={shown.gaps} />
        {shown.decisions.length > 0 && <Decisions of={shown.decisions} />}
        {timeline.length > 0 && (
          <section class="card">
            <h2>Timeline</h2>
            <Timeline branches={timeline} isAtWork={isAtWork} />
          </section>
        )}
      </div>
    </>
  );
}

/** Returns what this server has last said of a run's work that the journal does not hold. */
function useDoing(run: string): string {
  const [doing, setDoing] = useState("");
  useEvents((event) => {
    if (event.type === "download")
      setDoing(`Downloading the model: ${Math.round((event.done / event.total) * 100)}%`);
    if (!("run" in event) || event.run !== run) return;
    if (event.type === "rehearsal") setDoing(`Rehearsing: ${event.done} of ${event.total}`);
    if (event.type === "turn") setDoing("Waiting for the model");
    if (event.type === "tool") setDoing(`Using ${event.tool}`);
    if (event.type === "miss") setDoing(`${event.model} did not answer: ${event.error}`);
  });
  return doing;
}

function Decisions({ of }: { of: ShownRun["decisions"] }): JSX.Element {
  return (
    <section class="card">
      <h2>Decisions</h2>
      {of.map(({ id, kind, text, decision, stage, to, by, at, note }) => (
        <details key={id}>
          <summary>
            <strong>
              {by} {kind === "question" && decision === "rejected" ? "declined" : decision}
            </strong>{" "}
            “{gistOf(text)}”{to && `, and sent it back to ${to}`}
            {note && `: ${note}`}{" "}
            <span class="quiet small">{[stage, when(at)].filter(Boolean).join(" · ")}</span>
          </summary>
          <WithDiff text={text} />
        </details>
      ))}
    </section>
  );
}
