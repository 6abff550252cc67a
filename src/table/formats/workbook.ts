// The table as a workbook: the results, what to check, a sheet for each list of records, and the evidence.
import { type Column, partOf, verdictChoices } from "../columns.ts";
import { doubtsOf, marksOf } from "../doubts.ts";
import { evidenceIn, notesIn, pathOf, remarkOn } from "../evidence.ts";
import { type FlatColumn, RESULTS_SHEET, readingOrderOf } from "../flat.ts";
import type { Table } from "../open-table.ts";
import type { Pages } from "../pages.ts";
import type { Entry, ResultRow } from "../table.ts";
import { type Grid, type GridCell, xlsxOf } from "./xlsx.ts";

const DOUBTS = ["findings", "duplicates", "ambiguous", "gaps", "error"];

const gridOf = (name: string, headings: string[]): Grid => ({
  name,
  columns: headings.map((heading) => ({ heading })),
  rows: [],
});
const cellsOf = (...values: unknown[]): GridCell[] => values.map((value) => ({ value }));
const toneOf = ({ status, disputed }: ResultRow): GridCell["tone"] =>
  status !== "done" || disputed ? "bad" : "warn";

export async function workbookOf(table: Pick<Table, "job" | "columns">, pages: Pages): Promise<Buffer> {
  const { job, columns } = table;
  const flat = readingOrderOf(table);
  const results: Grid = {
    name: RESULTS_SHEET,
    columns: flat.map(({ heading, type }) => ({
      heading,
      type: heading === "started" ? "time" : type,
      choices: heading === "decision" ? verdictChoices(job) : undefined,
    })),
    rows: [],
  };
  const toCheck = gridOf("To check", ["key", "mark", "why"]);
  const evidence = gridOf("Evidence", [
    "key",
    "column",
    "value",
    "quote",
    "document",
    "page",
    "remark",
    "reason",
  ]);
  const lists = columns.flatMap((column) => {
    const own = column.each?.map(({ name, type }) => ({ heading: name, type }));
    const grid: Grid = {
      name: column.name,
      columns: [{ heading: "key" }, { heading: "#" }, ...(own ?? [])],
      rows: [],
    };
    return own ? { column, grid } : [];
  });

  for await (const page of pages)
    for (const entry of page) {
      const { row, stages } = entry;
      const key = row.key ?? row.run;
      results.rows.push(flat.map((column) => resultCell(column, entry)));
      for (const { mark, text } of doubtsOf(row)) toCheck.rows.push(cellsOf(key, mark, text));
      for (const { column, grid } of lists)
        for (const cells of recordRows(column, row)) grid.rows.push(cells);
      for (const each of evidenceIn(columns, stages)) {
        const { column, within, value, reason, quotes } = each;
        const what = within ? `${column.title} ${within.index + 1}: ${within.name}` : column.title;
        for (const quote of quotes.length > 0 ? quotes : [undefined])
          evidence.rows.push(
            cellsOf(
              key,
              what,
              value,
              quote?.text,
              quote?.file,
              quote?.page,
              quote && remarkOn(quote),
              reason,
            ),
          );
      }
      for (const [name, text] of notesIn(job, stages))
        evidence.rows.push(cellsOf(key, name, null, null, null, null, null, text));
    }
  const filled = (grid: Grid): Grid[] => (grid.rows.length > 0 ? [grid] : []);
  return xlsxOf([results, ...filled(toCheck), ...lists.map(({ grid }) => grid), ...filled(evidence)]);
}

function resultCell({ heading, column, cell }: FlatColumn, entry: Entry): GridCell {
  const { row } = entry;
  const value = cell(entry);
  if (!column) {
    const isMarked = ["key", "marks"].includes(heading)
      ? marksOf(row)
      : DOUBTS.includes(heading) && String(value ?? "");
    return { value, tone: !!isMarked && toneOf(row) };
  }
  const isAmbiguous = row.ambiguous.some(
    (path) => path === column.name || path.startsWith(`${column.name}.`),
  );
  // The records themselves are on a sheet of their own, so this cell only counts them.
  return { value: column.each && Array.isArray(value) ? value.length : value, tone: isAmbiguous && "warn" };
}

function recordRows(column: Column, { key, run, values, ambiguous }: ResultRow): GridCell[][] {
  const records = values[column.name];
  return (Array.isArray(records) ? records : []).map((record, index) => [
    ...cellsOf(key ?? run, index + 1),
    ...(column.each ?? []).map(
      ({ name }): GridCell => ({
        value: partOf(record, name),
        tone: ambiguous.includes(pathOf({ column, within: { index, name } })) && "warn",
      }),
    ),
  ]);
}
