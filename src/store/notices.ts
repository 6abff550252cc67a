// This table is an outbox. A notice enters it in the transaction that stops its run, so a crash loses none.
import type { Sql } from "./database.ts";

export interface Queued<Notice> {
  /** Says what it is about, so that the same news is not entered twice. */
  id: string;
  run: string;
  recipient: string;
  notice: Notice;
  attempts: number;
}

export async function queueNotice(sql: Sql, queued: Omit<Queued<unknown>, "attempts">): Promise<void> {
  const { id, run, recipient, notice } = queued;
  await sql.query(
    "INSERT INTO notices (id, run, recipient, notice, attempts, due) VALUES (?, ?, ?, ?, 0, ?) ON CONFLICT DO NOTHING",
    ...[id, run, recipient, JSON.stringify(notice), Date.now()],
  );
}

export async function hasDueNotice(sql: Sql): Promise<boolean> {
  return (await sql.query("SELECT 1 FROM notices WHERE due <= ? LIMIT 1", Date.now())).length > 0;
}

/** Returns the notice that has been due longest. No other process gets that notice before `until`. */
export async function takeNotice<N>(sql: Sql, until: number): Promise<Queued<N> | undefined> {
  const [row] = await sql.query<Queued<string>>(
    `UPDATE notices SET due = ?, attempts = attempts + 1
      WHERE id = (SELECT id FROM notices WHERE due <= ? ORDER BY due, id LIMIT 1)
      RETURNING id, run, recipient, notice, attempts`,
    ...[until, Date.now()],
  );
  return row && { ...row, notice: JSON.parse(row.notice) };
}

/** A `due` of null means that the notice has been sent, or given up. */
export async function setNoticeDue(sql: Sql, id: string, due: number | null): Promise<void> {
  await sql.query("UPDATE notices SET due = ? WHERE id = ?", due, id);
}
