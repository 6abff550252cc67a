// The ledger says which run has each item of a job. An item whose run has been erased stays taken.

import { WITH_ITS_JOB } from "./cancellations.ts";
import type { Sql } from "./database.ts";
import { textsOf } from "./database.ts";
import type { Status } from "./runs.ts";

export interface Taken {
  run: string;
  status: Status;
  /** Whether the item was cancelled only because its job's run was. Such an item counts as new. */
  isCutOff: boolean;
}

export async function runOfItem(sql: Sql, job: string, identity: string): Promise<Taken | undefined> {
  const [row] = await sql.query<{ run: string; status: Status | null; cancelling: number | null }>(
    "SELECT run, status, cancelling FROM ledger LEFT JOIN runs ON runs.id = run WHERE job = ? AND identity = ?",
    ...[job, identity],
  );
  return row && { run: row.run, status: row.status ?? "done", isCutOff: row.cancelling === WITH_ITS_JOB };
}

export async function enterItem(sql: Sql, job: string, identity: string, run: string): Promise<void> {
  await sql.query(
    "INSERT INTO ledger (job, identity, run) VALUES (?, ?, ?) ON CONFLICT (job, identity) DO UPDATE SET run = excluded.run",
    ...[job, identity, run],
  );
}

/** Returns the identity of the item whose first run was `origin`. */
export async function identityOf(sql: Sql, origin: string): Promise<string | undefined> {
  const statement =
    "SELECT identity FROM ledger WHERE run IN (SELECT id FROM runs WHERE id = ? OR origin = ?)";
  return (await textsOf(sql, statement, origin, origin))[0];
}

/** Returns the job's identities that start with this word and a colon, in the order in which they were last taken. */
export function identitiesFrom(sql: Sql, job: string, word: string): Promise<string[]> {
  const statement =
    "SELECT identity FROM ledger WHERE job = ? AND identity > ? AND identity < ? ORDER BY run";
  return textsOf(sql, statement, job, `${word}:`, `${word};`);
}

/** Takes a run out of the ledger, so that its item is new again. */
export async function strikeItem(sql: Sql, run: string): Promise<void> {
  await sql.query("DELETE FROM ledger WHERE run = ?", run);
}
