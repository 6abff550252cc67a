// A row that was drawn for a blind check is withheld until a person has decided. Its verdict, total and confidence are
// kept in the column `held` meanwhile, so that no filter or sort can give them away.
import { type Sql, type SqlValue, textsOf } from "./database.ts";
import { stampResults } from "./links.ts";

/** A column that is paged by cannot be null. */
export const NO_TOTAL = -1e300;

const HELD = ["verdict", "total", "confidence", "judge"] as const;
const SET_HELD = HELD.map((column) => `${column} = ?`).join(", ");

/** Call this for a row that has just been made, before anyone can have seen a verdict. */
export async function withhold(sql: Sql, origin: string): Promise<void> {
  await sql.query("UPDATE results SET withheld = 1 WHERE origin = ?", origin);
}

/** Call this in the transaction that gives a withheld row its result. */
export async function holdBack(sql: Sql, origin: string): Promise<void> {
  const [row] = await sql.query(
    `SELECT ${HELD.join(", ")} FROM results WHERE origin = ? AND withheld = 1`,
    origin,
  );
  if (row)
    await sql.query(
      `UPDATE results SET held = ?, ${SET_HELD} WHERE origin = ?`,
      ...[JSON.stringify(row), "", NO_TOTAL, null, "", origin],
    );
}

/** Returns whether the row was withheld. */
export async function reveal(sql: Sql, origin: string): Promise<boolean> {
  const [row] = await sql.query<{ job: string; held: string | null }>(
    "UPDATE results SET withheld = 0 WHERE origin = ? AND withheld = 1 RETURNING job, held",
    origin,
  );
  if (!row) return false;
  const held: Record<(typeof HELD)[number], SqlValue> | null = JSON.parse(row.held ?? "null");
  if (held)
    await sql.query(
      `UPDATE results SET held = NULL, ${SET_HELD} WHERE origin = ?`,
      ...[...HELD.map((column) => held[column]), origin],
    );
  await stampResults(sql, row.job);
  return true;
}

/** Oldest first. A row that is not done may have no verdict yet. */
export function withheldRows(
  sql: Sql,
  job: string,
): Promise<{ origin: string; run: string; doneIn: number }[]> {
  return sql.query(
    'SELECT origin, run, done_in AS "doneIn" FROM results WHERE job = ? AND withheld = 1 ORDER BY origin',
    job,
  );
}

export async function isWithheld(sql: Sql, run: string): Promise<boolean> {
  const statement = `SELECT run FROM results
    WHERE origin = (SELECT COALESCE(runs.origin, id) FROM runs WHERE id = ?) AND withheld = 1`;
  return (await textsOf(sql, statement, run)).length > 0;
}
