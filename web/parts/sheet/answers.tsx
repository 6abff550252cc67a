// All that the models have said of one item: its scores, its fields, and their notes.
import type { JSX } from "preact";
import { heading } from "../../words.ts";
import { List } from "../basics.tsx";
import { Output } from "../output.tsx";
import { Fields, fieldsByStage } from "./fields.tsx";
import type { Showing } from "./quote.tsx";
import { Scores } from "./scores.tsx";
import { BlindCheck } from "./trust.tsx";
import type { SheetProps } from "./use-sheet.ts";

export function Answers(props: SheetProps & Showing): JSX.Element {
  const { status, scorecards, output, outdated, columns, followups, gaps, withheld } = props.sheet;
  const stages = status === "done" && !withheld ? fieldsByStage(props.sheet) : [];
  // The output of a job that ends with scores or fields only repeats them, unless today's columns no longer fit it.
  const isOutputShown =
    columns.some(({ source }) => source === "output") ||
    (scorecards.length === 0 && (stages.length === 0 || outdated || typeof output === "string"));
  return (
    <>
      <BlindCheck sheet={props.sheet} />
      {scorecards.map((each) => (
        <Scores key={each.stage} of={each} {...props} />
      ))}
      {stages.map(([stage, own]) => (
        <Fields
          key={stage}
          title={stages.length > 1 ? heading(stage) : "What the model found"}
          stage={stage}
          columns={own}
          {...props}
        />
      ))}
      {isOutputShown && output !== null && (
        <section class="card">
          <h2>Result</h2>
          <Output of={output} run={props.sheet.run} />
        </section>
      )}
      {scorecards
        .flatMap(({ card }) => Object.entries(card.notes))
        .map(([name, texts]) => (
          <List key={name} title={heading(name)} texts={texts} />
        ))}
      <List title="To follow up" texts={followups} />
      <List title="What was missing" texts={gaps} />
    </>
  );
}

/** The reasons for which a result should not be taken as it stands. */
export function Warnings({ sheet: { duplicates, findings } }: Pick<SheetProps, "sheet">): JSX.Element {
  return (
    <>
      {duplicates.length > 0 && (
        <p class="notice warn">It seems to be the same as {duplicates.join(", ")}.</p>
      )}
      {findings.length > 0 && (
        <div class="notice warn">
          <strong>A review or a check still objects</strong>
          <ul>
            {findings.map((text) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}
