// A scorecard beside its source.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Quote } from "../../src/documents/document.ts";
import { path, post, type RunResult, type Sheet } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Badge, Fault, List, Marks, Title, useAction } from "../parts/basics.tsx";
import { Source } from "../parts/source.tsx";
import { Value } from "../parts/text.tsx";
import { Verdict } from "../parts/verdict.tsx";
import { useMay } from "../session.ts";
import { heading, nameOf, when } from "../words.ts";

export function Result({ run }: { run: string }): JSX.Element {
  return <Await of={useApi<Sheet>(path`/results/${run}`)}>{(sheet) => <Shown sheet={sheet} />}</Await>;
}

function Shown({ sheet }: { sheet: Sheet }): JSX.Element {
  const { run, job, key, status, scorecards } = sheet;
  const [shown, setShown] = useState<Quote>();
  const action = useAction();
  const may = useMay("run");
  const quotes = scorecards.flatMap(({ card }) =>
    Object.values(card.scores).flatMap((score) => score.quotes),
  );
  async function rescore(): Promise<void> {
    location.hash = path`#/runs/${(await post<RunResult>(path`/jobs/${job}/rescore`, { runs: [run] })).run}`;
  }
  return (
    <>
      <Title
        text={key ? nameOf(key) : when(sheet.started)}
        above={<a href={path`#/jobs/${job}`}>{heading(job)}</a>}
      >
        {status !== "done" && <Badge text={status} />}
        <Marks of={sheet} />
        {may && key && sheet.outdated && !sheet.replaced && (
          <button type="button" onClick={() => action.start(rescore)}>
            Score again
          </button>
        )}
        <a href={path`#/runs/${run}`}>How it was made</a>
      </Title>
      <Fault text={action.error ?? sheet.error} />
      {sheet.replaced && (
        <p class="notice warn">A later run has taken this item anew. Its result is in the job's table.</p>
      )}
      {sheet.duplicates.length > 0 && (
        <p class="notice warn">It seems to be the same as {sheet.duplicates.join(", ")}.</p>
      )}
      <Verdict sheet={sheet} />
      <div class={key ? "beside" : "narrow"}>
        <div class="stack">
          {sheet.findings.length > 0 && (
            <div class="notice warn">
              <strong>A review or a check still objects</strong>
              <ul>
                {sheet.findings.map((text) => (
                  <li key={text}>{text}</li>
                ))}
              </ul>
            </div>
          )}
          {scorecards.map((each) => (
            <Card
              key={each.stage}
              {...each}
              isFinal={status === "done"}
              shown={shown}
              show={(quote) => setShown({ ...quote })}
            />
          ))}
          {scorecards.length === 0 && sheet.output !== null && (
            <section class="card">
              <h2>Result</h2>
              <Value of={sheet.output} />
            </section>
          )}
          {scorecards
            .flatMap(({ card }) => Object.entries(card.notes))
            .map(([name, texts]) => (
              <List key={name} title={heading(name)} texts={texts} />
            ))}
          <List title="To follow up" texts={sheet.followups} />
          <List title="What was missing" texts={sheet.gaps} />
        </div>
        {key && <Source run={run} quotes={quotes} shown={shown} />}
      </div>
    </>
  );
}

type CardProps = Sheet["scorecards"][number] & { isFinal: boolean; shown?: Quote; show(quote: Quote): void };

function Card({ card, most, isFinal, shown, show }: CardProps): JSX.Element {
  return (
    <section class="card">
      <header class="row">
        <h2 class="grow">
          {isFinal ? "The model's verdict" : "Scores so far"}
          {isFinal && card.verdict && `: ${card.verdict}`}
        </h2>
        <span class="total">
          {card.total} <span class="quiet small">in all</span>
        </span>
      </header>
      {card.unmet.length > 0 && (
        <p class="notice warn">It misses a must-have: {card.unmet.map(heading).join(", ")}.</p>
      )}
      {Object.entries(card.scores).map(([id, { title, score, reason, quotes }]) => (
        <div key={id} class="criterion">
          <div class="row">
            <h3 class="grow">{title}</h3>
            <meter value={score} max={most[id]} aria-label={title} />
            <strong>
              {score}
              <span class="quiet small"> of {most[id]}</span>
            </strong>
          </div>
          <p class="quiet">{reason}</p>
          {quotes.map((quote) => (
            <button
              key={quote.text}
              type="button"
              class="quote"
              title="Show it in the source"
              aria-pressed={shown?.text === quote.text}
              onClick={() => show(quote)}
            >
              “{quote.text}”
            </button>
          ))}
        </div>
      ))}
    </section>
  );
}
