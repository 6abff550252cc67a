// Anyone may cancel a run, without its lease, by setting the column `cancelling`.
import { type Sql, textsOf } from "./database.ts";
import { readNote, writeNote } from "./notes.ts";
import { isHeld } from "./owner.ts";
import type { Status } from "./runs.ts";

/** The values of `cancelling`. An item that was only cut off with its job's run is taken again by the next run. */
export const [BY_ITSELF, WITH_ITS_JOB] = [1, 2];

/** If a process is at work on the run, this only marks it. That process sees the mark, and ends the run itself. */
export async function cancelRun(sql: Sql, id: string, reason: string, how = BY_ITSELF): Promise<void> {
  const [lease] = await sql.query<{ owner: string | null; expires: number | null; status: Status }>(
    `UPDATE runs SET cancelling = ? WHERE id = ? AND status <> 'done' AND cancelling <> ${BY_ITSELF}
     AND (status <> 'cancelled' OR cancelling <> 0) RETURNING owner, expires, status`,
    ...[how, id],
  );
  if (!lease || lease.status === "cancelled") return;
  if (isHeld(lease)) return writeNote(sql, `${id} cancelled`, reason);
  await sql.query(
    "UPDATE runs SET status = 'cancelled', error = ?, ended = ?, owner = NULL, fence = fence + 1 WHERE id = ?",
    ...[reason, Date.now(), id],
  );
}

/** Returns the reason that was left for the writer of a run that has been cancelled. */
export function whyCancelled(sql: Sql, id: string): Promise<string | undefined> {
  return readNote(sql, `${id} cancelled`);
}

export async function isCancelling(sql: Sql, id: string): Promise<boolean> {
  return (await textsOf(sql, "SELECT id FROM runs WHERE id = ? AND cancelling <> 0", id)).length > 0;
}

/** Lets an item that was cut off with its job's run go on. Returns false if a person has since cancelled the item. */
export async function liftCancellation(sql: Sql, id: string): Promise<boolean> {
  const statement = `UPDATE runs SET cancelling = 0 WHERE id = ? AND cancelling = ${WITH_ITS_JOB} RETURNING id`;
  return (await textsOf(sql, statement, id)).length > 0;
}
