import type { Sql } from "./database.ts";
import { pack, unpack } from "./texts.ts";

/** One revision of one run: each has a journal of its own. */
export interface JournalKey {
  run: string;
  revision: number;
}

export interface StoredEntry<Type extends string = string, Data = unknown> {
  path: string;
  type: Type;
  data: Data;
  at: number;
}

/** A result is passed up from scope to scope. Where its text is that of an earlier entry, only that one's position is kept. */
type Stored = { value?: { text?: unknown }; textAt?: number };

const SHORTEST_ECHO = 200;
const MOST_REMEMBERED = 64;

/** An echo is a text that an earlier entry has too. This class keeps the positions of a journal's newest texts. */
export class Echoes {
  readonly #positions = new Map<unknown, number>();

  /** Call this only after the entry has been committed. */
  remember({ data }: StoredEntry, position: number): void {
    const text = (data as Stored).value?.text;
    if (typeof text !== "string" || text.length < SHORTEST_ECHO) return;
    if (this.#positions.size === MOST_REMEMBERED) this.#positions.clear();
    this.#positions.set(text, position);
  }

  shortened(entry: StoredEntry): StoredEntry {
    const data = entry.data as Stored;
    const textAt = this.#positions.get(data.value?.text);
    return textAt === undefined
      ? entry
      : { ...entry, data: { ...data, value: { ...data.value, text: null }, textAt } };
  }
}

/** The same entry may come twice, if the outcome of its commit was not known. */
export async function appendEntry(
  sql: Sql,
  key: JournalKey,
  position: number,
  entry: StoredEntry,
): Promise<void> {
  const data = await pack(sql, key.run, entry.data);
  const written = await sql.query(
    `INSERT INTO entries (run, revision, position, path, type, data, at) VALUES (?, ?, ?, ?, ?, ?, ?)
      ON CONFLICT (run, revision, position) DO UPDATE SET at = excluded.at
      WHERE entries.path = excluded.path AND entries.data = excluded.data RETURNING position`,
    ...[key.run, key.revision, position, entry.path, entry.type, data, entry.at],
  );
  if (written.length === 0)
    throw new Error(`The store is damaged: run ${key.run} has another entry at ${position}.`);
}

export async function readEntries<E extends StoredEntry>(sql: Sql, key: JournalKey): Promise<E[]> {
  const rows = await sql.query<StoredEntry<string, string>>(
    "SELECT path, type, data, at FROM entries WHERE run = ? AND revision = ? ORDER BY position",
    ...[key.run, key.revision],
  );
  const entries: StoredEntry[] = [];
  for (const row of rows) {
    const { textAt, ...data } = await unpack<Stored>(sql, row.data);
    if (textAt !== undefined && data.value)
      data.value.text = (entries[textAt]?.data as Stored | undefined)?.value?.text;
    entries.push({ ...row, data });
  }
  return entries as E[];
}
