// One run, as it goes.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { download, path, post, request, type ShownRun } from "../api.ts";
import { useApi, useEvents } from "../live.ts";
import { Await, Badge, Empty, Fault, Marks, Scroller, Title, useAction } from "../parts/basics.tsx";
import { Pager, usePaging } from "../parts/pager.tsx";
import { Value } from "../parts/text.tsx";
import { Timeline } from "../parts/timeline.tsx";
import { WaitingCard } from "../parts/waiting.tsx";
import { useMay } from "../session.ts";
import { count, heading, nameOf, spend, titleOf, when } from "../words.ts";

const ITEMS_A_PAGE = 50;

export function Run({ run }: { run: string }): JSX.Element {
  return <Await of={useApi<ShownRun>(path`/runs/${run}`)}>{(shown) => <Shown shown={shown} />}</Await>;
}

function Shown({ shown }: { shown: ShownRun }): JSX.Element {
  const { run, kind, name, status, items, timeline, report } = shown;
  const action = useAction();
  const may = useMay("run");
  const [doing, setDoing] = useState("");
  const [decided, setDecided] = useState("");
  useEvents((event) => {
    if (event.type === "download")
      setDoing(`Downloading the model: ${Math.round((event.done / event.total) * 100)}%`);
    if (!("run" in event) || event.run !== run) return;
    if (event.type === "rehearsal") setDoing(`Rehearsing: ${event.done} of ${event.total}`);
    if (event.type === "turn") setDoing("Waiting for the model");
    if (event.type === "tool") setDoing(`Using ${event.tool}`);
    if (event.type === "miss") setDoing(`${event.model} did not answer: ${event.error}`);
  });
  const isJob = kind === "job" || kind === "for-each" || kind === "item";
  const hasStages = Object.keys(shown.passes).length > 0;
  const act = (verb: string) => (): void => action.start(() => post(path`/runs/${run}/${verb}`));
  return (
    <>
      <Title
        text={titleOf(shown)}
        above={isJob ? <a href={path`#/jobs/${name}`}>{heading(name)}</a> : <a href="#/runs">Runs</a>}
      >
        {report && (
          <button
            type="button"
            onClick={() => action.start(() => download(path`/runs/${run}/report`, nameOf(report)))}
          >
            Save the report
          </button>
        )}
        {hasStages && status === "done" && <a href={path`#/results/${run}`}>See the result</a>}
        {may && (status === "failed" || status === "blocked") && (
          <button type="button" class="main" onClick={act("resume")}>
            Try again
          </button>
        )}
        {may && status !== "done" && status !== "cancelled" && (
          <button type="button" onClick={() => confirm("Cancel this run for good?") && act("cancel")()}>
            Cancel run
          </button>
        )}
      </Title>
      <div class="stack">
        <p class="row">
          <span role="status">
            <Badge text={shown.interrupted ? "interrupted" : status} />
          </span>
          <Marks of={shown} />
          <span class="quiet">
            {[when(shown.started), shown.models.join(", "), spend(shown.usage), status === "running" && doing]
              .filter(Boolean)
              .join(" · ")}
          </span>
        </p>
        <Fault text={action.error ?? shown.error} />
        {decided && (
          <p class="notice good" role="status">
            {decided}
          </p>
        )}
        {shown.waiting.map((each) => (
          <WaitingCard key={each.id} of={each} onDecided={({ text }) => setDecided(text)} />
        ))}
        {report && !/\.xlsx$/i.test(report) && <Report run={run} />}
        {items.length > 0 && <Items shown={shown} />}
        {kind === "for-each" && items.length === 0 && status === "done" && (
          <Empty title="Nothing was new">Each item had been taken before, perhaps under another name.</Empty>
        )}
        {!isJob &&
          shown.output !== null &&
          !decided &&
          shown.waiting.length === 0 &&
          kind !== "calibrate" && (
            <section class="card">
              <h2>Result</h2>
              <Value of={shown.output} />
            </section>
          )}
        {timeline.length > 0 && (
          <section class="card">
            <h2>Timeline</h2>
            <Timeline branches={timeline} />
          </section>
        )}
        {shown.decisions.length > 0 && (
          <section class="card">
            <h2>Decisions</h2>
            {shown.decisions.map(({ id, decision, by, at, note }) => (
              <p key={id}>
                <strong>{heading(decision)}</strong> by {by} on {when(at)}
                {note && `: ${note}`}
              </p>
            ))}
          </section>
        )}
      </div>
    </>
  );
}

function Report({ run }: { run: string }): JSX.Element {
  const [text, setText] = useState("");
  const action = useAction();
  const read = async (): Promise<void> => setText(await (await request(path`/runs/${run}/report`)).text());
  return (
    <details class="card" onToggle={(event) => event.currentTarget.open && action.start(read)}>
      <summary>Read the report, as plain text</summary>
      <Fault text={action.error} />
      <p class="prose">{text}</p>
    </details>
  );
}

function Items({ shown: { items, remaining, status } }: { shown: ShownRun }): JSX.Element {
  const paging = usePaging();
  const from = Number(paging.after ?? 0);
  const ended = items.filter((item) => item.status !== "running").length;
  return (
    <>
      {status === "running" && (
        <progress value={ended} max={items.length + remaining} aria-label="Items that have ended" />
      )}
      <Scroller label={count(items.length, "item")} kind="table">
        <table>
          <thead>
            <tr>
              <th scope="col">Item</th>
              <th scope="col">Status</th>
              <th scope="col" class="wide">
                Cost
              </th>
              <th scope="col">Steps</th>
            </tr>
          </thead>
          <tbody>
            {items.slice(from, from + ITEMS_A_PAGE).map((item) => (
              <tr key={item.run}>
                <th scope="row">
                  <div class="row tight">
                    <a href={path`#/results/${item.run}`}>{nameOf(item.key)}</a>
                    <Marks of={item} />
                  </div>
                  {item.error && <p class="quiet small">{item.error}</p>}
                </th>
                <td>
                  <Badge text={item.status} /> <span class="quiet">{item.stage}</span>
                </td>
                <td class="quiet wide">{spend(item.usage)}</td>
                <td>
                  <a href={path`#/runs/${item.run}`}>Timeline</a>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      <Pager paging={paging} next={from + ITEMS_A_PAGE < items.length ? String(from + ITEMS_A_PAGE) : null} />
    </>
  );
}
