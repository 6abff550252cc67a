// Reads the file that `decide --from` is given, and finds the cells of each row that say something of a decision.

import { readFile } from "node:fs/promises";
import { isMap } from "../documents/json.ts";
import { readTable } from "../documents/read-table.ts";
import { isSameName, type Row, type Table as Sheet } from "../documents/tables/table.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { print } from "../harness/templates.ts";
import { type Column, fullNameOf, hasRubric } from "../table/columns.ts";
import { flatColumnsOf, RESULTS_SHEET } from "../table/flat.ts";
import type { Table } from "../table/open-table.ts";

/** One row's cells. `run` and `decidedBy` are there only if Pitwall wrote the table. */
export interface Cells {
  item: string;
  decision: string;
  note: string;
  run: string;
  decidedBy: string | undefined;
  /** Whether the row still has what the model answered. */
  showsOutcome: boolean;
  values: [Column, string][];
}

export async function readSheet(file: string): Promise<Sheet> {
  const bytes = await readFile(file).catch((error) => {
    throw new PitwallError(`${file} cannot be read (${error.code}). Check the path.`);
  });
  const ours = await readTable(file, bytes, { sheet: RESULTS_SHEET });
  const read = ours.ok ? ours : await readTable(file, bytes);
  if (!read.ok) throw new PitwallError(`${file} cannot be read. ${read.problem}`);
  return read.value;
}

/** Finds the columns that matter in the file, and returns a function that reads them from a row. */
export function cellReader(
  table: Table,
  { columns, repeated = [] }: Sheet,
  file: string,
): (row: Row) => Cells {
  const flat = flatColumnsOf(table);
  function named(...names: string[]): string | undefined {
    const [found] = names.flatMap((name) => columns.filter((column) => isSameName(column, name)));
    if (found && repeated.includes(found))
      throw new PitwallError(`${file} has two columns named "${found}". Keep one of them.`);
    return found;
  }
  const [item, run, decision, note, decidedBy] = [
    named("item", "key"),
    named("run"),
    named("decision"),
    named("note"),
    named("decided by"),
  ];
  if (!decision || !(item ?? run))
    throw new PitwallError(`${file} needs the columns "item" and "decision". It has: ${columns.join(", ")}.`);
  const taken = flat.filter(
    ({ column, heading }) => run || column || ["key", "decision", "note"].includes(heading),
  );
  const judged = flat.flatMap(({ column, heading }): [Column, string][] => {
    if (!column?.choices) return [];
    // In a table that Pitwall wrote, a name such as "status" means the result's own, and not a choice of that name.
    const isFree = (name: string): boolean =>
      !taken.some((other) => other.column !== column && isSameName(other.heading, name));
    const found = named(heading, ...[column.name, column.title, fullNameOf(column)].filter(isFree));
    return found ? [[column, found]] : [];
  });
  // If these columns have been cleared or taken out, the person had none of the model's values to go by.
  const outcome = hasRubric(table.columns) ? ["verdict", "total"] : ["models"];
  return ({ fields }) => {
    // The export puts an apostrophe before what a spreadsheet would take for a formula.
    const text = (name = ""): string =>
      print(fields[name])
        .replace(/^'(?=\s*[=+\-@])/, "")
        .trim();
    const given = fields[decision];
    return {
      ...{ item: text(item), note: text(note), run: text(run), decidedBy: decidedBy && text(decidedBy) },
      decision: isMap(given) ? print(given.verdict) : text(decision),
      showsOutcome: outcome.some((name) => text(name) !== ""),
      values: judged.flatMap(([column, name]): [Column, string][] =>
        text(name) ? [[column, text(name)]] : [],
      ),
    };
  };
}
