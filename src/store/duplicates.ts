// What is kept of a result for finding its duplicates. All of it is worked out from the item's run, and goes with its row.
// Rows are duplicates if they have the same `same`, or are in the same group of items whose words are `alike`.
import { type Sql, textsOf } from "./database.ts";
import { newId } from "./ids.ts";
import { IS_SUPERSEDED, type Listed, selectResults } from "./results.ts";

/** A sign is a hash of some of an item's words. Thousands of items may share one, so an item is compared with only the earliest of them. */
const TRIED_BY_SIGN = 3;

export interface Compared {
  row: Listed;
  key: string | null;
  same: string | null;
  /** A hash of the names of the item's cells, if it is a row of a table. */
  layout: string | null;
  /** The origins of the rows whose words are nearly the same. */
  alike: string[];
}

export async function setSigns(sql: Sql, origin: string, signs: number[]): Promise<void> {
  await sql.query("DELETE FROM signs WHERE origin = ?", origin);
  if (signs.length === 0) return;
  // The join leaves out an item that has been forgotten meanwhile.
  await sql.query(
    `INSERT INTO signs (sign, origin) SELECT DISTINCT column1, origin
     FROM (VALUES ${signs.map(() => "(CAST(? AS BIGINT))")}) AS given, results WHERE origin = ?`,
    ...signs,
    origin,
  );
}

/** Returns a few other rows that share a sign with this one, or were found to be like it before. */
export function rowsWithSigns(sql: Sql, { job, origin, alike }: Listed, signs: number[]): Promise<Listed[]> {
  const selections = [...signs.map(() => "signs WHERE sign = ?"), "results WHERE alike = ?"].map(
    (from) => `SELECT origin FROM (SELECT origin FROM ${from} ORDER BY origin LIMIT ${TRIED_BY_SIGN}) AS few`,
  );
  return selectResults(sql, `origin IN (${selections.join(" UNION ")})`, ...signs, alike).then((rows) =>
    rows.filter((row) => row.job === job && row.origin !== origin),
  );
}

/** A row whose run has ended or been replaced since it was read is left to be compared again. */
export async function setCompared(sql: Sql, method: string, all: Compared[]): Promise<void> {
  for (const { row, key, same, layout } of all)
    await sql.query(
      `UPDATE results SET compared = ?, item = ?, same = ?, layout = ?, alike = NULL
       WHERE run = ? AND done_in = ? AND compared <> ?`,
      ...[method, key, same, layout, row.run, row.doneIn, method],
    );
  for (const { row, alike } of all) if (alike.length > 0) await group(sql, [row.origin, ...alike]);
}

async function group(sql: Sql, origins: string[]): Promise<void> {
  const among = `origin IN (${origins.map(() => "?")})`;
  const [oldest = newId(), ...others] = await textsOf(
    sql,
    `SELECT DISTINCT alike FROM results WHERE ${among} ORDER BY alike`,
    ...origins,
  ).then((groups) => groups.filter(Boolean));
  for (const other of others) await sql.query("UPDATE results SET alike = ? WHERE alike = ?", oldest, other);
  await sql.query(
    `UPDATE results SET alike = ? WHERE ${among} AND COALESCE(alike, '') = ''`,
    oldest,
    ...origins,
  );
}

/** Returns the keys of the earliest rows that are duplicates of this one. A superseded row is nobody's duplicate. */
export async function duplicateKeys(sql: Sql, row: Listed, most: number): Promise<string[]> {
  const keys = new Set<string>();
  for (const column of ["same", "alike"] as const) {
    if (row[column] === null) continue;
    const where = `${column} = ? AND origin <> ? AND item IS NOT NULL AND NOT ${IS_SUPERSEDED}`;
    const statement = `SELECT item FROM results own WHERE ${where} ORDER BY origin LIMIT ?`;
    for (const key of await textsOf(sql, statement, row[column], row.origin, most)) keys.add(key);
  }
  return [...keys].slice(0, most);
}

/** Returns the runs of jobs that have a report, and took a duplicate of this run's item. */
export function reportersOfDuplicates(sql: Sql, origin: string): Promise<string[]> {
  return textsOf(
    sql,
    `SELECT DISTINCT taker.id FROM results own
     JOIN results other ON other.same = own.same OR other.alike = own.alike
     JOIN runs taken ON taken.id = other.origin OR taken.origin = other.origin
     JOIN run_items ON run_items.item = taken.id JOIN runs taker ON taker.id = run_items.run
     WHERE own.origin = ? AND taker.report IS NOT NULL`,
    origin,
  );
}

/** Returns the earliest run for each set of cells that the job's items have had. It reads one row for each set. */
export async function runsByLayout(sql: Sql, job: string): Promise<string[]> {
  const statement =
    "SELECT run, layout FROM results WHERE job = ? AND layout > ? ORDER BY layout, run LIMIT 1";
  const runs: string[] = [];
  for (let after = ""; ; ) {
    const [row] = await sql.query<{ run: string; layout: string }>(statement, job, after);
    if (!row) return runs.sort();
    runs.push(row.run);
    after = row.layout;
  }
}

/** Erases what the row of this run has kept of its item's words and values. */
export async function eraseCompared(sql: Sql, run: string): Promise<void> {
  await sql.query("DELETE FROM signs WHERE origin IN (SELECT origin FROM results WHERE run = ?)", run);
  await sql.query("UPDATE results SET compared = '', same = NULL, alike = NULL WHERE run = ?", run);
}
