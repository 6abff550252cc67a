// The tables in which an `assert` looks things up. A table is read again only when its file has changed.

import { readFileSync, statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { tooLarge } from "../documents/limits.ts";
import { isWorkbook, readTable } from "../documents/read-table.ts";
import { columnReader, isPlainNumber } from "../documents/values/cells.ts";
import type { LookupTable } from "../harness/harness.ts";
import { suggest } from "../harness/problems.ts";
import { print } from "../harness/templates.ts";
import { placeInWorkspace } from "../policy/workspace.ts";

export interface LoadedTable {
  columns: string[];
  /** Returns the key's row, or why the table gives none, as the end of a sentence. */
  rowOf(key: string): Record<string, unknown> | string;
  /** Returns the number that a cell of this column says, if it says one. */
  numberIn(column: string, cell: string): number | undefined;
}

const loaded = new WeakMap<LookupTable, { stamp: string; table: Promise<LoadedTable> }>();

/** Throws, with the cause and the remedy, if the table cannot be read. */
export async function loadTable(table: LookupTable, workspace: string): Promise<LoadedTable> {
  const placed = placeInWorkspace(workspace, table.file);
  if (!placed.ok) throw new Error(placed.problem);
  const stats = statSync(placed.absolute, { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw new Error(`There is no file ${table.file} in the workspace. Create it, or correct "tables".`);
  const excess = tooLarge(stats.size);
  if (excess) throw new Error(`${table.file} cannot be read. ${excess}`);
  const stamp = `${placed.absolute} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  const known = loaded.get(table);
  const entry = known?.stamp === stamp ? known : { stamp, table: read(table, readFileSync(placed.absolute)) };
  loaded.set(table, entry);
  return entry.table;
}

async function read({ file, key, sheet }: LookupTable, bytes: Uint8Array): Promise<LoadedTable> {
  const table = await readTable(file, bytes, { key, sheet });
  if (!table.ok) throw new Error(`${file} cannot be read. ${table.problem}`);
  const { columns, rows } = table.value;
  const column = columns.find((name) => name === key) ?? columns.find((name) => folded(name) === folded(key));
  if (column === undefined) throw new Error(`${file} has no column "${key}". ${suggest(key, columns)}`);
  const broken = rows.find(({ fault }) => fault);
  if (broken) throw new Error(`${file} cannot be read at row ${broken.line}. ${broken.fault?.problem}`);
  const byKey = new Map<string, Record<string, unknown> | string>();
  for (const { fields } of rows) {
    const own = folded(print(fields[column]));
    const isClash = byKey.has(own) && !isDeepStrictEqual(byKey.get(own), fields);
    if (own !== "") byKey.set(own, isClash ? "several different rows" : fields);
  }
  const readers = new Map<string, ReturnType<typeof columnReader>>();
  function numberIn(name: string, cell: string): number | undefined {
    // A workbook's own numbers are read as plain ones, whatever the texts in their column look like.
    if (isWorkbook(file) && isPlainNumber(cell)) return Number(cell);
    const reader =
      readers.get(name) ??
      columnReader(rows.map(({ fields }) => fields[name]).filter((each) => typeof each === "string"));
    readers.set(name, reader);
    return reader(cell);
  }
  return { columns, rowOf: (wanted) => byKey.get(folded(wanted)) ?? "no row", numberIn };
}

export function folded(key: string): string {
  return key.normalize("NFKC").replace(/\s+/g, " ").trim().toLowerCase();
}
