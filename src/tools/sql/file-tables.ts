// The tables in a CSV, xlsx or JSON Lines file.
import { parse } from "node:path";
import { type Attempt, failure, success } from "../../documents/document.ts";
import { badSize } from "../../documents/limits.ts";
import { isWorkbook, readTable } from "../../documents/read-table.ts";
import type { Table } from "../../documents/tables/table.ts";

export interface NamedTable extends Table {
  name: string;
}

export const isTableFile = (path: string): boolean =>
  isWorkbook(path) || /\.(csv|tsv|jsonl|ndjson)$/i.test(path);

/** A file's only table is named after the file. If several sheets have data, each is a table under its own name. */
export async function tablesInFile(path: string, bytes: Uint8Array): Promise<Attempt<NamedTable[]>> {
  const read = await (isWorkbook(path) ? sheetsOf(bytes) : onlyTable(path, bytes));
  if (!read.ok) return read;
  // A row whose cells have slipped into other columns would make each sum wrong.
  const fault = read.value.flatMap(({ rows }) => rows).find((row) => row.fault)?.fault;
  if (fault) return failure(fault.problem);
  const [only, other] = read.value;
  return only && !other ? success([{ ...only, name: parse(path).name }]) : read;
}

async function sheetsOf(bytes: Uint8Array): Promise<Attempt<NamedTable[]>> {
  const refusal = badSize(bytes);
  return refusal ? failure(refusal) : (await import("../../documents/tables/xlsx.ts")).readSheets(bytes);
}

async function onlyTable(path: string, bytes: Uint8Array): Promise<Attempt<NamedTable[]>> {
  const table = await readTable(path, bytes);
  return table.ok ? success([{ ...table.value, name: "" }]) : table;
}
