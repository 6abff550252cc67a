// The table as CSV and as JSON Lines. Both are written a page at a time, so a long table needs little memory.
import { asText } from "../columns.ts";
import { flatColumnsOf } from "../flat.ts";
import type { Table } from "../open-table.ts";
import type { Pages } from "../pages.ts";
import { csvCell } from "./escape.ts";

/** The text starts with a byte order mark, so that Excel reads UTF-8. */
export async function* csvOf(table: Pick<Table, "job" | "columns">, pages: Pages): AsyncGenerator<string> {
  const columns = flatColumnsOf(table);
  const line = (cells: unknown[]): string => `${cells.map((cell) => csvCell(asText(cell))).join(",")}\r\n`;
  yield `\uFEFF${line(columns.map(({ heading }) => heading))}`;
  for await (const page of pages)
    yield page.map((entry) => line(columns.map(({ cell }) => cell(entry)))).join("");
}

export async function* jsonLinesOf(pages: Pages): AsyncGenerator<string> {
  for await (const page of pages) yield page.map(({ row }) => `${JSON.stringify(row)}\n`).join("");
}
