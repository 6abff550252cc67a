import { type Attempt, failure } from "./document.ts";
import { extensionOf } from "./formats/unsupported.ts";
import { badSize } from "./limits.ts";
import { readJsonLines } from "./tables/json-lines.ts";
import type { Table } from "./tables/table.ts";
import { decodeText } from "./text.ts";

const TEXT_TABLES = ["csv", "tsv", "tab", "txt", "jsonl", "ndjson"];
/** A table that was pasted from a chat may still have the fence of a code block around it. */
const CODE_FENCE = /^```\w*(\n.*\n)```\s*$/s;

export function isWorkbook(name: string): boolean {
  return ["xlsx", "xlsm"].includes(extensionOf(name));
}

/** The rows of a CSV, TSV, xlsx or JSON Lines file. `key` names the column that identifies a row. */
export async function readTable(
  name: string,
  bytes: Uint8Array,
  { key, sheet }: { key?: string; sheet?: string } = {},
): Promise<Attempt<Table>> {
  const extension = extensionOf(name);

  if (!isWorkbook(name) && !TEXT_TABLES.includes(extension)) {
    return failure(
      "Rows are read from .csv, .tsv, .xlsx, .jsonl and .ndjson files. Save it as one of these.",
    );
  }
  const refusal = badSize(bytes);
  if (refusal) return failure(refusal);
  if (isWorkbook(name)) return (await import("./tables/xlsx.ts")).readWorkbook(bytes, key, sheet);
  if (sheet !== undefined) return failure("Only an xlsx file has sheets. Remove `sheet`.");

  const text = decodeText(bytes);
  if (!text.ok) return text;
  const table = text.value.replace(CODE_FENCE, "$1");
  if (extension === "jsonl" || extension === "ndjson") return readJsonLines(table, key);
  return (await import("./tables/delimited.ts")).readDelimited(table, extension, key);
}
