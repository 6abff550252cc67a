// As a flat table, a result has its own facts, such as its status and its decision, in columns beside its values.

import { choicesOfJob } from "../stages/verdicts.ts";
import type { Decision } from "../store/results.ts";
import { type Column, choicePathOf, fullNameOf, isVerdict, uniqueNames } from "./columns.ts";
import type { Entry, ResultRow, Table } from "./table.ts";

export interface FlatColumn {
  /** No two columns have the same heading, in any case. */
  heading: string;
  type: Column["type"];
  /** The column of values that this one shows. A fact of the result has none. */
  column?: Column;
  /** Returns plain JSON. `asText` turns a list or a record into the text of a cell. */
  cell(entry: Entry): unknown;
}

const fact = (name: keyof ResultRow, type: Column["type"] = "text"): FlatColumn => ({
  heading: name,
  type,
  cell: ({ row }) => row[name],
});

const DECIDED: FlatColumn[] = [
  { heading: "decision", type: "text", cell: ({ row }) => row.decision?.verdict ?? null },
  { heading: "decided by", type: "text", cell: ({ row }) => row.decision?.by ?? null },
  { heading: "note", type: "text", cell: ({ decisions }) => notesOf(decisions) },
];
const STANDING: FlatColumn[] = [
  ...(["disputed", "degraded", "outdated"] as const).map((name) => fact(name, "boolean")),
  fact("error"),
  { heading: "models", type: "text", cell: ({ row }) => row.models.join(" ") },
  fact("superseded", "boolean"),
];
const DOUBTS = (["findings", "gaps", "ambiguous", "duplicates"] as const).map((name) => fact(name));

/** Programs read the CSV export of release 0.1.0, so its columns keep their names and their order, and the rest follow. */
export function flatColumnsOf({ job, columns }: Pick<Table, "job" | "columns">): FlatColumn[] {
  const opening = (["key", "run", "started", "status"] as const).map((name) => fact(name));
  const facts = [...opening, ...DECIDED, ...STANDING, ...DOUBTS].map(({ heading }) => heading);
  // `decide --from` takes "item" for "key", and a workbook has the column "marks".
  const unique = uniqueNames([...facts, "verdict", "total", "item", "marks"]);
  const left = new Set(columns);
  function take(column: Column, heading = unique(column.title, fullNameOf(column))): FlatColumn {
    left.delete(column);
    return { heading, type: column.type, column, cell: ({ row }) => row.values[column.name] };
  }

  const rubric = job.stages.find(({ owes }) => owes.kind === "scorecard")?.name;
  // A value that is called "verdict" or "total" fills that column if nothing else would, as an invoice's total does.
  const verdict = columns.find((column) => column.name === "verdict" && isVerdict(job, column));
  const total = rubric === undefined ? columns.find(({ name }) => name === "total") : undefined;
  const outcome = [
    verdict ? take(verdict, "verdict") : fact("verdict"),
    total ? take(total, "total") : fact("total", "number"),
    ...columns
      .filter(({ source, stage }) => source === "criterion" && stage === rubric)
      .map((each) => take(each)),
    ...choicesOfJob(job)
      .slice(1)
      .flatMap(([path]) => {
        const column = columns.find((each) => each.source !== "field" && choicePathOf(job, each) === path);
        return column ? take(column, unique(path)) : [];
      }),
  ];
  // The job's own values get their plain names before a row's cells do.
  const answered = [...left].filter(({ source }) => source !== "row").map((column) => take(column));
  const cells = [...left].map((column) => take(column));
  return [...opening, ...outcome, ...DECIDED, ...STANDING, ...cells, ...answered, ...DOUBTS];
}

/** Returns every note, newest first. A note on an earlier decision says whose it was, and what they had decided. */
export function notesOf(decisions: Decision[]): string {
  const notes = decisions
    .toReversed()
    .map(({ note, by, verdict }, age) => note && (age === 0 ? note : `${note} (${by}, on "${verdict}")`));
  return notes.filter(Boolean).join("\n");
}
