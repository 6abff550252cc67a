// A row that was drawn for a blind check is withheld until a person has decided on it.
import { type Sql, textsOf } from "./database.ts";
import { stampResults } from "./links.ts";

/** Call this for a row that has just been made, before anyone can have seen a verdict. */
export async function withhold(sql: Sql, origin: string): Promise<void> {
  await sql.query("UPDATE results SET withheld = 1 WHERE origin = ?", origin);
}

export async function reveal(sql: Sql, origin: string): Promise<void> {
  const statement = "UPDATE results SET withheld = 0 WHERE origin = ? AND withheld = 1 RETURNING job";
  for (const job of await textsOf(sql, statement, origin)) await stampResults(sql, job);
}

/** Returns the job's withheld rows, oldest first. A row that is not done may have no verdict yet. */
export function withheldRows(
  sql: Sql,
  job: string,
): Promise<{ origin: string; run: string; doneIn: number }[]> {
  return sql.query(
    'SELECT origin, run, done_in AS "doneIn" FROM results WHERE job = ? AND withheld = 1 ORDER BY origin',
    job,
  );
}

/** Counts the checks that are in the inbox: those of results that are done, and those that stand in for a question. */
export async function countChecks(sql: Sql, job: string): Promise<number> {
  const statement = `SELECT origin FROM results WHERE job = ? AND withheld = 1
    AND (done_in > 0 OR EXISTS (SELECT 1 FROM runs WHERE id = run AND status = 'waiting'))`;
  return (await textsOf(sql, statement, job)).length;
}

export async function isWithheld(sql: Sql, run: string): Promise<boolean> {
  const statement = `SELECT run FROM results
    WHERE origin = (SELECT COALESCE(runs.origin, id) FROM runs WHERE id = ?) AND withheld = 1`;
  return (await textsOf(sql, statement, run)).length > 0;
}
