import { failure, plainDocument, success } from "../../documents/document.ts";
import { itemOfOne } from "../../documents/item.ts";
import { tooMuchText } from "../../documents/limits.ts";
import type { Row } from "../../documents/tables/table.ts";
import type { ForEach } from "../../harness/for-each.ts";
import type { Job } from "../../harness/harness.ts";
import { print } from "../../harness/templates.ts";
import { hashOf } from "../../store/ids.ts";
import type { Candidate, ItemSource } from "../source.ts";
import { columnsIn, type Spellings, spellingsFor, type UsedColumn } from "./columns.ts";
import { readBytes } from "./listed-files.ts";

/** Each row of a table is an item, which is identified by its key or else by its cells. */
export function rowSource(table: ForEach & { kind: "rows" }, job: Job): ItemSource {
  const { file } = table;
  return {
    label: file,
    find: ({ workspace }) => findRowItems(workspace, table, columnsIn(job)),
    files: { start: file, list: async () => [file], of: () => file },
  };
}

/** Throws if the table cannot be read, or lacks a column that is `used` and needed. */
export async function findRowItems(
  workspace: string,
  source: ForEach & { kind: "rows" },
  used: UsedColumn[],
): Promise<Candidate[]> {
  const { readTable } = await import("../../documents/read-table.ts");
  const { bytes } = readBytes(workspace, source.file);
  const table = bytes.ok ? await readTable(source.file, bytes.value, source) : bytes;
  if (!table.ok) throw new Error(`The table ${source.file} cannot be read. ${table.problem}`);
  const { rows } = table.value;
  if (rows.length === 0) return [];

  const column = source.key;
  const spellings = spellingsFor(
    table.value,
    source.file,
    column ? [{ name: column, isNeeded: true }, ...used] : used,
  );
  const keyOf = (row: Row): string => (column ? print(respelt(row.fields, spellings)[column]).trim() : "");
  const clashes = clashesAmong(rows, keyOf);

  return rows.map((row) => {
    const byPlace = (problem?: string): Candidate =>
      candidate(`${source.file}:${row.line}`, contentOf(row), row, spellings, problem);
    if (row.fault || !column) return byPlace(row.fault?.problem);
    const key = keyOf(row);
    if (key === "") return byPlace(`Its "${column}" is empty. Fill it in.`);
    // If two different rows share a key, Pitwall cannot tell which one the key means, so it blocks both.
    const other = clashes.get(key)?.find((each) => contentOf(each) !== contentOf(row));
    if (other)
      return byPlace(
        `Line ${other.line} has the same "${column}" (${key}), with other content. Give each row its own.`,
      );
    return candidate(key, `key:${hashOf(key)}`, row, spellings);
  });
}

/** For each key that rows with different content share, two such rows. */
function clashesAmong(rows: Row[], keyOf: (row: Row) => string): Map<string, Row[]> {
  const firsts = new Map<string, Row>();
  const clashes = new Map<string, Row[]>();
  for (const row of rows) {
    const key = row.fault ? "" : keyOf(row);
    if (key === "" || clashes.has(key)) continue;
    const first = firsts.get(key);
    if (!first) firsts.set(key, row);
    else if (contentOf(first) !== contentOf(row)) clashes.set(key, [first, row]);
  }
  return clashes;
}

function contentOf({ fields, fault }: Row): string {
  if (fault) return `unread:${hashOf(fault.source)}`;
  // The cells are filtered and sorted, so that moving a column or adding an empty one does not make a row new.
  const cells = Object.entries(fields).filter(([, value]) => print(value) !== "");
  return `content:${hashOf(JSON.stringify(cells.toSorted(([a], [b]) => (a < b ? -1 : 1))))}`;
}

function respelt(fields: Row["fields"], spellings: Spellings): Row["fields"] {
  if (spellings.size === 0) return fields;
  return Object.fromEntries(
    Object.entries(fields).flatMap(([column, value]) =>
      (spellings.get(column) ?? [column]).map((name) => [name, value]),
    ),
  );
}

/** A large table has many of these, so the item's text is made only when it is read. */
function candidate(
  key: string,
  identity: string,
  row: Row,
  spellings: Spellings,
  problem?: string,
): Candidate {
  return {
    key,
    identity,
    async read() {
      const { fields, seen, gaps = [] } = row;
      const lines = Object.entries(fields).flatMap(([column, value]) => {
        const shown = seen?.get(column);
        return shown === null ? [] : `${spellings.get(column)?.[0] ?? column}: ${shown ?? print(value)}`;
      });
      const text = lines.join("\n");
      const refusal = problem ?? tooMuchText(text.length);
      const content = refusal ? failure(refusal) : success({ ...plainDocument(text), gaps });
      return { identity, item: itemOfOne({ key, name: key, fields: respelt(fields, spellings) }, content) };
    },
  };
}
