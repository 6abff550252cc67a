// A job's table in the form in which a stage reads it, and `Sql` queries it.
import type { Runtime } from "../runtime/runtime.ts";
import { asText } from "../table/columns.ts";
import { type FlatColumn, flatColumnsOf } from "../table/flat.ts";
import { openTable, type Table } from "../table/open-table.ts";
import { LONGEST_PAGE, pagesOf } from "../table/pages.ts";
import {
  type Cell,
  RESULTS,
  type ResultsTable,
  type TypedTable,
  typedTable,
} from "../tools/sql/typed-table.ts";

const TYPES = { number: "REAL", boolean: "INTEGER", text: "TEXT", date: "TEXT", records: "TEXT" } as const;

export async function resultsOf(
  { harnesses, store }: Pick<Runtime, "harnesses" | "store">,
  name: string,
): Promise<ResultsTable | undefined> {
  const job = (await harnesses.today()).harness.jobs.get(name);
  if (!job) return undefined;
  const read = async (limit?: number): Promise<TypedTable> =>
    typed(await openTable((await store.open()).database, job), limit);
  return { columns: async () => (await read(LONGEST_PAGE)).columns, read: () => read() };
}

async function typed(table: Table, limit: number | undefined): Promise<TypedTable> {
  const flat = flatColumnsOf(table);
  const rows: Cell[][] = [];
  for await (const page of pagesOf(table, { order: "asc", limit }))
    for (const entry of page) rows.push(flat.map((column) => cellOf(column, column.cell(entry))));
  const columns = flat.map(({ heading, type }) => ({ name: heading, type: TYPES[type] }));

  // The cells of an item that was a row are all texts, so they get their types as those of a CSV file do.
  const own = flat.flatMap(({ column }, at) => (column?.source === "row" ? at : []));
  const cells = typedTable(RESULTS, {
    columns: own.map(String),
    rows: rows.map((row) => ({ line: 0, fields: Object.fromEntries(own.map((at) => [at, row[at]])) })),
  });
  for (const [number, row] of rows.entries())
    for (const [place, at] of own.entries()) row[at] = cells.rows[number]?.[place] ?? null;
  return {
    name: RESULTS,
    columns: columns.map((column, at) => ({
      ...column,
      type: cells.columns[own.indexOf(at)]?.type ?? column.type,
    })),
    rows,
  };
}

/** A list of records is JSON, which a query can take apart with json_each(). */
function cellOf({ type }: FlatColumn, value: unknown): Cell {
  if (value === null || value === undefined) return null;
  if (type === "records") return JSON.stringify(value);
  if (type !== "text" && (typeof value === "number" || typeof value === "boolean")) return Number(value);
  return asText(value) || null;
}
