// Which workers there are, and what they are at work on.
import type { Sql } from "./database.ts";
import { isHeld } from "./owner.ts";

const SILENT_MS = 15_000;

type Holder = { owner: string | null; expires: number | null };

export async function enterWorker(sql: Sql, owner: string, hasFiles: boolean): Promise<void> {
  await sql.query(
    "INSERT INTO workers (owner, files, seen) VALUES (?, ?, ?) ON CONFLICT (owner) DO UPDATE SET seen = excluded.seen",
    ...[owner, Number(hasFiles), Date.now()],
  );
}

/** Removes this worker, and also any other that has long been silent. */
export async function removeWorker(sql: Sql, owner: string): Promise<void> {
  await sql.query("DELETE FROM workers WHERE owner = ? OR seen < ?", owner, Date.now() - SILENT_MS);
}

export async function countWorkers(sql: Sql, needsFiles: boolean): Promise<number> {
  const rows = await sql.query<{ owner: string; seen: number }>(
    "SELECT owner, seen FROM workers WHERE files >= ? AND seen > ?",
    ...[Number(needsFiles), Date.now() - SILENT_MS],
  );
  return rows.filter(({ owner, seen }) => isHeld({ owner, expires: seen + SILENT_MS })).length;
}

/** How many of a job's items workers have now. */
export async function itemsAtWork(sql: Sql, job: string): Promise<number> {
  const where = "owner IS NOT NULL AND queued = 1 AND name = ?";
  return (await sql.query<Holder>(`SELECT owner, expires FROM runs WHERE ${where}`, job)).filter(isHeld)
    .length;
}

export async function runningItems(
  sql: Sql,
  taker: string,
): Promise<{ id: string; held: boolean; queued: boolean }[]> {
  const rows = await sql.query<Holder & { id: string; queued: number }>(
    "SELECT id, owner, expires, queued FROM runs JOIN run_items ON item = id WHERE run = ? AND status = 'running' ORDER BY id",
    taker,
  );
  return rows.map((row) => ({ id: row.id, held: isHeld(row), queued: row.queued === 1 }));
}
