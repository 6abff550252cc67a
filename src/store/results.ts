// This table has a row for each item of a job, with what lists sort and filter by. The row names the item's newest run
// that is done, so a result stands until a newer one replaces it. Until one is done, it names the newest run.

import type { Sql, SqlValue } from "./database.ts";
import { textsOf } from "./database.ts";
import { type Sayings, sayingsIn } from "./decisions.ts";
import { newId } from "./ids.ts";
import { stampResults } from "./links.ts";

/** A column that is paged by cannot be null. */
export const NO_TOTAL = -1e300;
/** Postgres refuses a longer entry in an index. */
const LONGEST_INDEXED = 500;

/** This holds for a row whose verdict, total and values may be shown, sorted by and filtered by. */
export const IS_SHOWN = "withheld = 0";

export interface Listed extends Sayings {
  run: string;
  origin: string;
  job: string;
  /** The revision in which the run was last done, or 0 if it never was. */
  doneIn: number;
  /** A hash of the rubrics and the knowledge that it was scored with. It is empty until the run is done. */
  standard: string;
  verdict: string | null;
  total: number | null;
  /** The judge whose first answer is the verdict, and its confidence. The judge is empty if a review changed that answer. */
  judge: string;
  confidence: number | null;
  /** Whether it waits for a blind check. It then has no verdict, total, judge or confidence here. */
  withheld: boolean;
  /** These two say which rows are its duplicates. See duplicates.ts. */
  same: string | null;
  alike: string | null;
}

type Entered = Pick<Listed, "run" | "origin" | "job"> & { item: string };

export type ListedRow = Omit<Listed, "verdict" | "total" | "withheld" | keyof Sayings> & {
  withheld: number;
  verdict: string;
  total: number;
  decisions: string;
};

/** The columns of a `ListedRow`. */
export const LISTED =
  'run, results.origin, results.job, done_in AS "doneIn", standard, verdict, total, decisions, same, alike, judge, confidence, withheld';

export function listed({ verdict, total, decisions, withheld, ...row }: ListedRow): Listed {
  return {
    ...row,
    verdict: verdict || null,
    total: total === NO_TOTAL ? null : total,
    ...sayingsIn(decisions),
    withheld: withheld === 1,
    ...(withheld === 1 && { verdict: null, total: null, judge: "", confidence: null }),
  };
}

/** Returns the text as it is sorted and searched: in lower case, without accents, and with one space between words. */
export function fold(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[\s_-]+/g, " ")
    .toLowerCase();
}

/** Gives an item its row. An item that has one keeps it, with its decisions and any result that is done. */
export async function enterResult(sql: Sql, { run, origin, job, item }: Entered): Promise<void> {
  await sql.query(
    `INSERT INTO results (run, origin, job, folded, standard, verdict, total, decision, decisions)
     VALUES (?, ?, ?, ?, '', '', ?, '', '[]')
     ON CONFLICT (origin) DO UPDATE SET run = excluded.run, folded = excluded.folded, compared = '', indexed = ''
     WHERE results.done_in = 0`,
    ...[run, origin, job, foldedKey(item), NO_TOTAL],
  );
}

function foldedKey(key: string): string {
  return fold(key).slice(0, LONGEST_INDEXED);
}

/** Makes a run that is done its item's result, unless a later run has taken the item and finished. */
export async function setResult(
  sql: Sql,
  result: Omit<Listed, keyof Sayings | "same" | "alike" | "withheld"> & Entered,
): Promise<void> {
  const { run, origin, item, doneIn, standard, verdict, total, judge, confidence } = result;
  const update = (): Promise<string[]> =>
    textsOf(
      sql,
      `UPDATE results SET run = ?, folded = ?, done_in = ?, standard = ?, verdict = ?, total = ?, compared = '',
       indexed = '', judge = ?, confidence = ?
     WHERE origin = ? AND (run = ? OR EXISTS (SELECT 1 FROM ledger WHERE ledger.run = ?)) RETURNING run`,
      ...[run, foldedKey(item), doneIn, standard, verdict ?? "", total ?? NO_TOTAL, judge, confidence],
      ...[origin, run, run],
    );
  if ((await update()).length === 0 && !(await findResult(sql, origin))) {
    // The row has gone with an earlier run of the item, which was pruned meanwhile.
    await enterResult(sql, result);
    await update();
  }
  await stampResults(sql, result.job);
}

export async function findResult(sql: Sql, origin: string): Promise<Listed | undefined> {
  return (await selectResults(sql, "origin = ?", origin))[0];
}

export async function selectResults(sql: Sql, where: string, ...values: SqlValue[]): Promise<Listed[]> {
  return (await sql.query<ListedRow>(`SELECT ${LISTED} FROM results WHERE ${where}`, ...values)).map(listed);
}

/** Returns up to `limit` of the job's rows that have not been compared, or not been indexed, by this method. */
export async function rowsNotYet(
  sql: Sql,
  column: "compared" | "indexed",
  job: string,
  method: string,
  limit: number,
): Promise<Listed[]> {
  // An index serves "<" and ">", but not "<>".
  const beyond = (sign: string): Promise<Listed[]> =>
    selectResults(sql, `job = ? AND ${column} ${sign} ? ORDER BY ${column}, run LIMIT ?`, job, method, limit);
  return [...(await beyond("<")), ...(await beyond(">"))].slice(0, limit);
}

/** Namesakes have the same key, but for case and accents. The later one arrived, or came back, more recently. */
const IS_LATER_NAMESAKE = `later.job = own.job AND later.folded = own.folded
  AND COALESCE(later.restored, later.origin) > COALESCE(own.restored, own.origin)`;

/** This holds for a row called `own` if a later one has exactly its key. A row has its `item` once it has been compared. */
export const IS_SUPERSEDED = `EXISTS (SELECT 1 FROM results later WHERE ${IS_LATER_NAMESAKE} AND later.item = own.item)`;

export async function isSuperseded(sql: Sql, { origin }: Listed): Promise<boolean> {
  return (
    (await sql.query(`SELECT 1 FROM results own WHERE origin = ? AND ${IS_SUPERSEDED}`, origin)).length > 0
  );
}

/** Returns the key and the origin of each of the job's rows that has been compared, and is not superseded. */
export function currentKeys(sql: Sql, job: string): Promise<{ key: string; origin: string }[]> {
  const where = `job = ? AND item IS NOT NULL AND NOT ${IS_SUPERSEDED}`;
  return sql.query(`SELECT item AS "key", origin FROM results own WHERE ${where} ORDER BY origin`, job);
}

/** Returns the runs of the job's rows that have a later namesake. */
export function runsWithLaterNamesakes(sql: Sql, job: string): Promise<string[]> {
  const statement = `SELECT run FROM results own
    WHERE job = ? AND EXISTS (SELECT 1 FROM results later WHERE ${IS_LATER_NAMESAKE})`;
  return textsOf(sql, statement, job);
}

/** Notes that a row's item is back under its own key, which makes it the latest of its namesakes. */
export async function markRestored(sql: Sql, run: string, key: string): Promise<void> {
  const statement = "UPDATE results SET restored = ? WHERE run = ? AND folded = ? RETURNING job";
  for (const job of await textsOf(sql, statement, newId(), run, foldedKey(key))) await stampResults(sql, job);
}

/** Returns the runs that the job's rows name, newest first. */
export function listedRuns(sql: Sql, job: string, limit: number): Promise<string[]> {
  return textsOf(sql, "SELECT run FROM results WHERE job = ? ORDER BY run DESC LIMIT ?", job, limit);
}

/** Returns the runs of the items that were done under another standard, newest first. */
export function outdatedResults(sql: Sql, job: string, standard: string, limit: number): Promise<string[]> {
  return textsOf(
    sql,
    `SELECT run FROM results JOIN runs ON runs.id = run
     WHERE job = ? AND standard <> ? AND done_in > 0 AND kind = 'item' ORDER BY run DESC LIMIT ?`,
    ...[job, standard, limit],
  );
}
