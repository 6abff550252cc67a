// This table has a row for each item of a job, with what lists sort and filter by. The row names the item's newest run
// that is done, so a result stands until a newer one replaces it. Until one is done, it names the newest run.

import type { Sql, SqlValue } from "./database.ts";
import { textsOf } from "./database.ts";
import { newId } from "./ids.ts";
import { stampResults } from "./links.ts";
import type { Status } from "./runs.ts";

/** A column that is paged by cannot be null. */
const NO_TOTAL = -1e300;
/** Postgres refuses a longer entry in an index. */
const LONGEST_INDEXED = 500;

export const SORTS = ["date", "item", "total", "verdict", "decision"] as const;
const COLUMNS = { date: "run", item: "folded", total: "total", verdict: "verdict", decision: "decision" };

/** A person's own verdict. */
export interface Decision {
  verdict: string;
  note: string;
  by: string;
  /** ISO 8601. */
  at: string;
  /** It was made without the model's verdict, on an item that was not picked for its outcome. */
  blind?: true;
  /** The person's own values for criteria and choices, by the column's name. */
  values?: Record<string, string | number | boolean>;
}

export interface Listed {
  run: string;
  origin: string;
  job: string;
  /** The revision in which the run was last done, or 0 if it never was. */
  doneIn: number;
  /** A hash of the rubrics and the knowledge that it was scored with. It is empty until the run is done. */
  standard: string;
  verdict: string | null;
  total: number | null;
  /** Oldest first. */
  decisions: Decision[];
  /** These two say which rows are its duplicates. See duplicates.ts. */
  same: string | null;
  alike: string | null;
}

type Entered = Pick<Listed, "run" | "origin" | "job"> & { item: string };

export interface ResultQuery {
  sort?: (typeof SORTS)[number];
  order?: "asc" | "desc";
  verdict?: string;
  /** An empty one finds those that nobody has decided. */
  decision?: string;
  status?: Status;
  /** Part of an item's key, in any case. */
  search?: string;
  limit?: number;
  /** The `next` of the page before. */
  after?: string;
}

type Row = Omit<Listed, "verdict" | "total" | "decisions"> & {
  verdict: string;
  total: number;
  decisions: string;
};

const SELECT =
  'SELECT run, origin, job, done_in AS "doneIn", standard, verdict, total, decisions, same, alike FROM results';

const STATUS = "CASE WHEN done_in > 0 THEN 'done' ELSE (SELECT status FROM runs WHERE id = run) END";

function listed({ verdict, total, decisions, ...row }: Row): Listed {
  return {
    ...row,
    verdict: verdict || null,
    total: total === NO_TOTAL ? null : total,
    decisions: JSON.parse(decisions),
  };
}

/** For sorting and searching: without case, accents or the kind of gap between words. */
function fold(text: string): string {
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
     ON CONFLICT (origin) DO UPDATE SET run = excluded.run, folded = excluded.folded, compared = ''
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
  result: Omit<Listed, "decisions" | "same" | "alike"> & Entered,
): Promise<void> {
  const { run, origin, item, doneIn, standard, verdict, total } = result;
  const update = (): Promise<string[]> =>
    textsOf(
      sql,
      `UPDATE results SET run = ?, folded = ?, done_in = ?, standard = ?, verdict = ?, total = ?, compared = ''
     WHERE origin = ? AND (run = ? OR EXISTS (SELECT 1 FROM ledger WHERE ledger.run = ?)) RETURNING run`,
      ...[run, foldedKey(item), doneIn, standard, verdict ?? "", total ?? NO_TOTAL, origin, run, run],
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
  return (await sql.query<Row>(`${SELECT} WHERE ${where}`, ...values)).map(listed);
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

export async function setDecisions(sql: Sql, origin: string, decisions: Decision[]): Promise<void> {
  const [job] = await textsOf(
    sql,
    "UPDATE results SET decision = ?, decisions = ? WHERE origin = ? RETURNING job",
    ...[decisions.at(-1)?.verdict ?? "", JSON.stringify(decisions), origin],
  );
  if (job !== undefined) await stampResults(sql, job);
}

/** Newest first: the runs of items that were done under another standard. */
export function outdatedResults(sql: Sql, job: string, standard: string, limit: number): Promise<string[]> {
  return textsOf(
    sql,
    `SELECT run FROM results JOIN runs ON runs.id = run
     WHERE job = ? AND standard <> ? AND done_in > 0 AND kind = 'item' ORDER BY run DESC LIMIT ?`,
    ...[job, standard, limit],
  );
}

/** A page goes on from the last row of the one before, so its cost does not grow with the table. */
export async function pageOfResults(
  sql: Sql,
  job: string,
  query: ResultQuery & { limit: number },
): Promise<{ rows: Listed[]; next: string | null } | undefined> {
  const { sort = "date", order = sort === "date" || sort === "total" ? "desc" : "asc", limit } = query;
  const column = COLUMNS[sort];
  const after = query.after === undefined ? undefined : placeIn(query.after, sort);
  if (after === null) return undefined;
  const tests: [string, ...SqlValue[]][] = [["job = ?", job]];
  if (query.verdict !== undefined) tests.push(["verdict = ?", query.verdict]);
  if (query.decision !== undefined) tests.push(["decision = ?", query.decision]);
  if (query.status) tests.push([`${STATUS} = ?`, query.status]);
  if (query.search)
    tests.push(["folded LIKE ? ESCAPE '!'", `%${fold(query.search).replace(/[!%_]/g, "!$&")}%`]);
  const beyond = order === "desc" ? "<" : ">";
  if (after)
    tests.push(
      sort === "date" ? [`run ${beyond} ?`, after[1]] : [`(${column}, run) ${beyond} (?, ?)`, ...after],
    );
  const rows = await sql.query<Row & { place: SqlValue }>(
    `${SELECT.replace("SELECT", `SELECT ${column} AS place,`)} WHERE ${tests.map(([test]) => test).join(" AND ")}
      ORDER BY ${sort === "date" ? "" : `${column} ${order},`} run ${order} LIMIT ?`,
    ...tests.flatMap(([, ...values]) => values),
    limit + 1,
  );
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    rows: rows.slice(0, limit).map(listed),
    next: last ? Buffer.from(JSON.stringify([sort, last.place, last.run])).toString("base64url") : null,
  };
}

/** Null if it is no `next` of a page with this sort. */
function placeIn(cursor: string, sort: string): [SqlValue, string] | null {
  try {
    const [own, place, run] = JSON.parse(Buffer.from(cursor, "base64url").toString());
    const fits = own === sort && typeof place === (sort === "total" ? "number" : "string");
    return fits && typeof run === "string" ? [place, run] : null;
  } catch {
    return null;
  }
}
