// As a flat table, a result has its own facts, such as its status and its decision, in columns beside its values.

import { choicesOfJob } from "../stages/verdicts.ts";
import type { Decision } from "../store/decisions.ts";
import { describeVerdictBy } from "../trust/words.ts";
import { type Column, choicePathOf, fullNameOf, hasRubric, isVerdict, uniqueNames } from "./columns.ts";
import { correctedValues } from "./corrections.ts";
import { marksOf } from "./doubts.ts";
import type { Table } from "./open-table.ts";
import type { Entry, ResultRow } from "./table.ts";

export const RESULTS_SHEET = "Results";
/** An empty cell says that a value was not corrected, so this says that it was corrected to nothing. */
const NO_VALUE = "(none)";

export interface FlatColumn {
  /** No two columns have the same heading, in any case. */
  heading: string;
  type: Column["type"];
  /** The column of values that this one shows. A fact of the result has none. */
  column?: Column;
  /** The column whose corrections this one shows. */
  corrects?: Column;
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
const TRUST: FlatColumn[] = [
  fact("confidence", "number"),
  fact("sure", "boolean"),
  {
    heading: "verdict by",
    type: "text",
    cell: ({ row }) => row.verdictBy && describeVerdictBy(row.verdictBy),
  },
  fact("withheld", "boolean"),
];
const DOUBTS = (["findings", "gaps", "ambiguous", "duplicates"] as const).map((name) => fact(name));

/** Programs read the CSV export of release 0.1.0, so its columns keep their names and their order, and the rest follow. */
export function flatColumnsOf({ job, columns }: Pick<Table, "job" | "columns">): FlatColumn[] {
  const opening = (["key", "run", "started", "status"] as const).map((name) => fact(name));
  const trust = job.trust ? TRUST : [];
  const facts = [...opening, ...DECIDED, ...STANDING, ...DOUBTS, ...trust].map(({ heading }) => heading);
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
  const flat = [...opening, ...outcome, ...DECIDED, ...STANDING, ...cells, ...answered, ...DOUBTS, ...trust];
  return [...flat, ...correctionsBeside(flat, unique)];
}

/** A column in which someone has corrected a value gets a second one, which is empty where the model's value stands. */
function correctionsBeside(flat: FlatColumn[], unique: (name: string) => string): FlatColumn[] {
  const beside = flat.flatMap(({ heading, type, column }): FlatColumn | [] => {
    if (!column?.isCorrected) return [];
    function cell({ row: { values, corrections } }: Entry): unknown {
      const { name } = column as Column;
      const value = correctedValues([column as Column], values, corrections)[name];
      return value === values[name] ? null : (value ?? NO_VALUE);
    }
    return { heading: unique(`${heading} (corrected)`), type, corrects: column, cell };
  });
  const people = ({ row }: Entry): string =>
    [...new Set(Object.values(row.corrections).map(({ by }) => by))].join(", ");
  return beside.length > 0
    ? [...beside, { heading: unique("corrected by"), type: "text", cell: people }]
    : [];
}

/**
 * Returns the same columns in the order in which a person reads them, with `marks` to say which rows need a look. It leaves
 * out a verdict that one of the values repeats, and a verdict or a total that the job does not have.
 */
export function readingOrderOf(table: Pick<Table, "job" | "columns">): FlatColumn[] {
  const { job, columns } = table;
  const flat = flatColumnsOf(table);
  const facts = new Map(flat.flatMap((each) => (each.column ? [] : [[each.heading, each] as const])));
  if (!hasRubric(columns)) facts.delete("total");
  if (choicesOfJob(job).length === 0 || columns.some((column) => isVerdict(job, column)))
    facts.delete("verdict");
  facts.set("marks", { heading: "marks", type: "text", cell: ({ row }) => marksOf(row) });
  const named = (...headings: string[]): FlatColumn[] =>
    headings.flatMap((heading) => facts.get(heading) ?? []);
  const first = [
    ...named("key", "marks", "verdict", "total", "sure"),
    ...columns.flatMap((column) => flat.filter((each) => (each.column ?? each.corrects) === column)),
    ...named("decision", "note", "corrected by", "findings", "duplicates", "ambiguous", "gaps", "error"),
  ];
  return [...new Set([...first, ...facts.values()])];
}

/** Returns every note, newest first. A note on an earlier decision says whose it was, and what they had decided. */
export function notesOf(decisions: Decision[]): string {
  const notes = decisions
    .toReversed()
    .map(({ note, by, verdict }, age) => note && (age === 0 ? note : `${note} (${by}, on "${verdict}")`));
  return notes.filter(Boolean).join("\n");
}
