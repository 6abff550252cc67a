// Copies one store into another, and reads the copy back to compare them.
import { createHash } from "node:crypto";
import type { Sql, SqlValue } from "./database.ts";
import { hashOf } from "./ids.ts";

const PAGE = 200;
/** A blob may be as large as a whole file. */
const PAGE_OF_BLOBS = 1;

/** Each table that is copied, with its key. */
export const TABLES: Record<string, string[]> = {
  versions: ["hash"],
  history: ["number"],
  runs: ["id"],
  revisions: ["run", "number"],
  entries: ["run", "revision", "position"],
  questions: ["id"],
  texts: ["hash"],
  text_owners: ["hash", "run"],
  blobs: ["hash"],
  blob_owners: ["hash", "run"],
  ledger: ["job", "identity"],
  results: ["run"],
  signs: ["sign", "origin"],
  cells: ["origin", "name"],
  words: ["origin"],
  run_items: ["run", "item"],
  proposals: ["id"],
  turns: ["run"],
  notes: ["name"],
  notices: ["id"],
  tokens: ["hash"],
};

type Row = Record<string, SqlValue>;

export async function* pagesOf(sql: Sql, table: string): AsyncGenerator<Row[]> {
  const key = TABLES[table] ?? [];
  const most = table === "blobs" ? PAGE_OF_BLOBS : PAGE;
  const [select, order] = [`SELECT * FROM ${table}`, `ORDER BY ${key} LIMIT ${most}`];
  for (let rows = await sql.query<Row>(`${select} ${order}`); rows.length > 0; ) {
    yield rows;
    const last = key.map((column) => rows.at(-1)?.[column] ?? null);
    rows = await sql.query<Row>(`${select} WHERE (${key}) > (${key.map(() => "?")}) ${order}`, ...last);
  }
}

/** Returns how many rows each table has. Throws if the copy differs from the original. */
export async function copyStore(from: Sql, to: Sql): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  for (const table of Object.keys(TABLES)) {
    await to.query(`DELETE FROM ${table}`);
    const [original, copy] = [createHash("sha256"), createHash("sha256")];
    counts[table] = 0;
    for await (const rows of pagesOf(from, table)) {
      const columns = Object.keys(rows[0] ?? {});
      const places = rows.map(() => `(${columns.map(() => "?")})`);
      await to.query(`INSERT INTO ${table} (${columns}) VALUES ${places}`, ...rows.flatMap(Object.values));
      counts[table] += rows.length;
      original.update(textOf(rows));
    }
    for await (const rows of pagesOf(to, table)) copy.update(textOf(rows));
    if (original.digest("hex") !== copy.digest("hex"))
      throw new Error(`The copy of the table ${table} differs from its original, so nothing was kept.`);
  }
  // The queue is not copied, so what was in it is for the next run to take up.
  await to.query("UPDATE runs SET queued = 0 WHERE queued = 1");
  return counts;
}

/** A text is compared as Postgres keeps it, which is without a NUL. Bytes are compared by their hash. */
function textOf(rows: Row[]): string {
  const comparable = (value: SqlValue): SqlValue =>
    typeof value === "string"
      ? value.replaceAll("\0", "\uFFFD")
      : value instanceof Uint8Array
        ? hashOf(value)
        : value;
  return JSON.stringify(rows.map((row) => Object.values(row).map(comparable)));
}
