import type { Sql } from "./database.ts";
import { pack, unpack } from "./texts.ts";

type Files = Record<string, string>;

/** Stands where a run would, as the owner of a version's long texts. */
export function ownerOf(hash: string): string {
  return `version:${hash}`;
}

/** `readAt` is when the files were read from the harness's folder. A harness that was loaded otherwise has none. */
interface Version {
  version: string;
  files: Files;
  readAt?: number;
}

/** The history has an entry for each time that a version came into use. */
export interface HistoryEntry {
  number: number;
  version: string;
  since: number;
  /** The proposal or edit that made the version, if one did. */
  proposal: string | null;
}

/** Stores a version. If the harness's folder has changed to it, it also enters the history. */
export async function saveVersion(sql: Sql, today: Version): Promise<void> {
  const isNew = await storeFiles(sql, today);
  if (today.readAt === undefined) return;
  const [last] = await historyUpTo(sql, 1);
  // A process that read the files before the last change is behind, and must not make it seem that this was undone.
  if (!last || (last.version !== today.version && (isNew || today.readAt >= last.since)))
    await enterVersion(sql, today, null);
}

export async function enterVersion(sql: Sql, made: Version, proposal: string | null): Promise<void> {
  await storeFiles(sql, made);
  const [last] = await historyUpTo(sql, 1);
  await sql.query(
    "INSERT INTO history (number, version, since, proposal) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
    ...[(last?.number ?? 0) + 1, made.version, Date.now(), proposal],
  );
}

/** Returns whether the version was new to the store. */
async function storeFiles(sql: Sql, { version, files }: Version): Promise<boolean> {
  if (await hasVersion(sql, version)) return false;
  await sql.query(
    "INSERT INTO versions (hash, saved, files) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
    version,
    Date.now(),
    // Its long files are shared with each other version that has them.
    await pack(sql, ownerOf(version), files),
  );
  return true;
}

/** Returns the last entries up to the one with this number, newest first. */
export function historyUpTo(sql: Sql, most: number, number = 2 ** 31 - 1): Promise<HistoryEntry[]> {
  return sql.query("SELECT * FROM history WHERE number <= ? ORDER BY number DESC LIMIT ?", number, most);
}

export async function lastEntryOf(sql: Sql, version: string): Promise<number | undefined> {
  const statement = "SELECT number FROM history WHERE version = ? ORDER BY number DESC LIMIT 1";
  return (await sql.query<{ number: number }>(statement, version))[0]?.number;
}

export async function hasVersion(sql: Sql, hash: string): Promise<boolean> {
  return (await sql.query("SELECT 1 FROM versions WHERE hash = ?", hash)).length > 0;
}

export async function readVersion(sql: Sql, hash: string): Promise<Files> {
  const [row] = await sql.query<{ files: string }>("SELECT files FROM versions WHERE hash = ?", hash);
  if (!row) throw new Error(`The store is damaged: it has lost the harness version ${hash}.`);
  return unpack(sql, row.files);
}

/** Returns the versions by when each was first stored, newest first. */
export function listVersions(sql: Sql): Promise<{ hash: string; saved: number }[]> {
  return sql.query("SELECT hash, saved FROM versions ORDER BY saved DESC, hash");
}
