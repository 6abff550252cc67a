import { PitwallError, tooLate } from "../harness/pitwall-error.ts";
import { requireRun } from "../records/results.ts";
import type { Sql } from "../store/database.ts";
import { findResult, type Listed } from "../store/results.ts";

/** A run that is later than its item's row is not replaced: it has only not finished yet. */
export function isReplaced(row: Listed | undefined, run: string): boolean {
  return !row || row.run > run;
}

/** Returns the row of a run's item, unless a later run has replaced this one, or it is not of the given job. */
export async function requireListed(sql: Sql, id: string, job?: string): Promise<Listed> {
  const row = await findResult(sql, (await requireRun(sql, id)).origin);
  if (!row || isReplaced(row, id))
    throw tooLate(`Run ${id} is not among the results: its item may have been taken anew.`);
  if (job !== undefined && row.job !== job) throw new PitwallError(`Run ${id} is of another job.`);
  return row;
}
