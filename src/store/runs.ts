import type { Sql, SqlValue } from "./database.ts";
import { textsOf } from "./database.ts";
import { readNote, writeNote } from "./notes.ts";
import { isHeld } from "./owner.ts";
import { pack, unpack } from "./texts.ts";

export const STATUSES = ["running", "waiting", "done", "blocked", "failed", "cancelled"] as const;
export type Status = (typeof STATUSES)[number];
/**
 * A `job` runs its stages itself. A `for-each` is the run of a job with items, each of which is an `item`.
 * A `ruling` carries out what a person decided about a proposal. An `examination` exists only within a rehearsal.
 */
export type RunKind =
  | "ask"
  | "job"
  | "for-each"
  | "item"
  | "ruling"
  | "harden"
  | "calibrate"
  | "eval"
  | "monitor"
  | "blame"
  | "audit"
  | "optimize"
  | "agreement"
  | "new"
  | "preview"
  | "examination";

export interface Run<Summary = unknown> {
  id: string;
  kind: RunKind;
  /** The id of an item's first run, which all later runs of that item share. Any other run is its own origin. */
  origin: string;
  /** The job, or the agent that was asked. */
  name: string;
  status: Status;
  error: string | null;
  revision: number;
  version: string;
  /** What lists and reports need, written each time that the run stops. The journal is the record. */
  summary: Summary;
  report: string | null;
  started: number;
  ended: number | null;
  /** Whether a living process is at work on it. */
  held: boolean;
  /** Whether it has been handed to the workers, and has not stopped since. */
  queued: boolean;
  /** How often it has been taken over from a process that died or fell silent, since it last stopped. */
  deaths: number;
  /** Whether its item waits for a blind check, so that nobody may be shown what a model said of it. */
  withheld: boolean;
}

export interface Revision<Input = unknown> {
  version: string;
  input: Input;
}

/** A run that this many processes have died on is taken to be the cause. Only a person takes it up again. */
export const MOST_DEATHS = 10;

/** Sorts after each id. */
export const NEWEST = "z";

type Row = Omit<Run<string>, "held" | "queued" | "withheld"> & {
  queued: number;
  withheld: number | null;
  owner: string | null;
  expires: number | null;
};

const SELECT = `SELECT id, kind, name, status, error, revision, version, summary, report, started, ended,
  COALESCE(origin, id) AS origin, owner, expires, queued, deaths,
  (SELECT withheld FROM results WHERE results.origin = COALESCE(runs.origin, runs.id)) AS withheld
  FROM runs JOIN revisions ON revisions.run = id AND number = revision`;

async function select<S>(sql: Sql, where: string, ...values: SqlValue[]): Promise<Run<S>[]> {
  const runs: Run<S>[] = [];
  for (const { owner, expires, ...row } of await sql.query<Row>(`${SELECT} ${where}`, ...values)) {
    runs.push({
      ...row,
      summary: await unpack<S>(sql, row.summary),
      held: isHeld({ owner, expires }),
      queued: row.queued === 1,
      withheld: row.withheld === 1,
    });
  }
  return runs;
}

export async function findRun<S>(sql: Sql, id: string): Promise<Run<S> | undefined> {
  return (await select<S>(sql, "WHERE id = ?", id))[0];
}

const FOUND_NOTHING = `kind = 'for-each' AND status = 'done'
  AND NOT EXISTS (SELECT 1 FROM run_items WHERE run_items.run = id)`;

/** Newest first, without the items' runs. `withEmpty: false` also leaves out the runs that found no new item. */
export function listRuns<S>(
  sql: Sql,
  query: { limit: number; status?: Status; after?: string; withEmpty?: boolean },
): Promise<Run<S>[]> {
  const { limit, status, after = NEWEST, withEmpty = true } = query;
  const rest = `${withEmpty ? "" : `NOT (${FOUND_NOTHING}) AND `}id < ? ORDER BY id DESC LIMIT ?`;
  return status
    ? select(sql, `WHERE kind <> 'item' AND status = ? AND ${rest}`, status, after, limit)
    : select(sql, `WHERE kind <> 'item' AND ${rest}`, after, limit);
}

export async function hasRuns(sql: Sql): Promise<boolean> {
  return (await sql.query("SELECT 1 FROM runs LIMIT 1")).length > 0;
}

/** Oldest first, whether or not a process is still at work on them. */
export function runningRuns<S>(sql: Sql): Promise<Run<S>[]> {
  return select(sql, "WHERE status = 'running' ORDER BY id");
}

/** When the newest run of this kind and this name began. */
export async function lastStart(sql: Sql, kind: RunKind, name: string): Promise<number | undefined> {
  const where = "WHERE kind <> 'item' AND kind = ? AND name = ? ORDER BY id DESC LIMIT 1";
  return (await sql.query<{ started: number }>(`SELECT started FROM runs ${where}`, kind, name))[0]?.started;
}

/** Returns the newest run of a job itself, and not of an item, or the newest that has a report. */
export async function newestRun(sql: Sql, job: string, having?: "report"): Promise<Run | undefined> {
  const own = `kind <> 'item' AND kind IN ('job', 'for-each') AND name = ?${having ? " AND report IS NOT NULL" : ""}`;
  return (await select(sql, `WHERE ${own} ORDER BY id DESC LIMIT 1`, job))[0];
}

/** Oldest first: those that carry out a decision on this proposal. Each has a later id than the proposal. */
export function rulingsAbout<S>(sql: Sql, proposal: string): Promise<Run<S>[]> {
  const where = "WHERE kind <> 'item' AND kind = 'ruling' AND id > ? AND name = ? ORDER BY id";
  return select(sql, where, proposal, proposal);
}

/** Newest first: those in which agents did the harness's own work, without those that are withheld. */
export async function recentWork<S>(sql: Sql, limit: number): Promise<Run<S>[]> {
  const runs = await select<S>(sql, "WHERE kind IN ('ask', 'job', 'item') ORDER BY id DESC LIMIT ?", limit);
  return runs.filter(({ withheld }) => !withheld);
}

/** Whatever tells a person about a job's past runs reads these, so that it cannot give away a blind check's verdict. */
export async function shownRunsOfJob<S>(sql: Sql, job: string, limit: number): Promise<Run<S>[]> {
  return (await runsOfJob<S>(sql, job, limit)).filter(({ withheld }) => !withheld);
}

/** Newest first: those in which a job's stages ran. */
export function runsOfJob<S>(sql: Sql, job: string, limit: number): Promise<Run<S>[]> {
  return select(sql, "WHERE kind IN ('job', 'item') AND name = ? ORDER BY id DESC LIMIT ?", job, limit);
}

/** Newest first. */
export function doneRuns<S>(sql: Sql, kind: RunKind, name: string, limit: number): Promise<Run<S>[]> {
  const where = "WHERE kind <> 'item' AND kind = ? AND name = ? AND status = 'done' ORDER BY id DESC LIMIT ?";
  return select(sql, where, kind, name, limit);
}

/** Those that are neither done nor cancelled. */
export function unfinishedRuns<S>(sql: Sql, kind: RunKind, name: string): Promise<Run<S>[]> {
  const where =
    "WHERE status IN ('running', 'waiting', 'failed', 'blocked') AND name = ? AND kind = ? ORDER BY id";
  return select(sql, where, name, kind);
}

/** Returns the items of a job's run that are neither done nor cancelled. */
export function openItemsOf<S>(sql: Sql, run: string): Promise<Run<S>[]> {
  const own = "id IN (SELECT item FROM run_items WHERE run_items.run = ?)";
  return select(sql, `WHERE ${own} AND status NOT IN ('done', 'cancelled')`, run);
}

/** Yields all items of a job's run. They are read a page at a time, so only what the caller keeps stays in memory. */
export async function* eachItemOf<S>(sql: Sql, run: string): AsyncGenerator<Run<S>> {
  const page = "SELECT item FROM run_items WHERE run_items.run = ? AND item > ? ORDER BY item LIMIT 200";
  for (let after: string | undefined = ""; after !== undefined; ) {
    const items: Run<S>[] = await select(sql, `WHERE id IN (${page}) ORDER BY id`, run, after);
    yield* items;
    after = items.at(-1)?.id;
  }
}

/** Returns how many items a job's run has taken, and the run of the first. */
export async function countItems(sql: Sql, run: string): Promise<{ count: number; first: string | null }> {
  const statement = "SELECT COUNT(*) AS count, MIN(item) AS first FROM run_items WHERE run = ?";
  const [row] = await sql.query<{ count: number; first: string | null }>(statement, run);
  return row ?? { count: 0, first: null };
}

export function itemIdsOf(sql: Sql, run: string): Promise<string[]> {
  return textsOf(sql, "SELECT item FROM run_items WHERE run = ?", run);
}

/** The job's runs that took an item. There are several if it failed or was interrupted in one. */
export function takersOf(sql: Sql, item: string): Promise<string[]> {
  return textsOf(sql, "SELECT run FROM run_items WHERE item = ?", item);
}

export async function addItem(sql: Sql, run: string, item: string): Promise<void> {
  await sql.query("INSERT INTO run_items (run, item) VALUES (?, ?) ON CONFLICT DO NOTHING", run, item);
}

export async function addRevision(sql: Sql, run: string, number: number, revision: Revision): Promise<void> {
  const input = await pack(sql, run, revision.input);
  await sql.query(
    "INSERT INTO revisions (run, number, version, input) VALUES (?, ?, ?, ?)",
    ...[run, number, revision.version, input],
  );
}

export async function readStoredInput(sql: Sql, run: Pick<Run, "id" | "revision">): Promise<object> {
  const [row] = await sql.query<{ input: string }>(
    "SELECT input FROM revisions WHERE run = ? AND number = ?",
    ...[run.id, run.revision],
  );
  if (!row) throw new Error(`The store is damaged: it has lost the input of run ${run.id}.`);
  return unpack(sql, row.input);
}

export async function setSummary(sql: Sql, run: string, summary: unknown): Promise<void> {
  await sql.query("UPDATE runs SET summary = ? WHERE id = ?", await pack(sql, run, summary), run);
}

export async function isReport(sql: Sql, path: string): Promise<boolean> {
  return (await sql.query("SELECT 1 FROM runs WHERE report = ?", path)).length > 0;
}

export function reportPaths(sql: Sql): Promise<string[]> {
  return textsOf(sql, "SELECT report FROM runs WHERE report IS NOT NULL");
}

export async function setReport(sql: Sql, run: string, path: string): Promise<void> {
  await sql.query("UPDATE runs SET report = ? WHERE id = ?", path, run);
}

/** The workspace as it stood before the run first changed it. All its revisions share it. */
export async function readBaseline(sql: Sql, run: string): Promise<unknown> {
  const [row] = await sql.query<{ baseline: string | null }>("SELECT baseline FROM runs WHERE id = ?", run);
  return JSON.parse(row?.baseline ?? "null");
}

export async function setBaseline(sql: Sql, run: string, baseline: unknown): Promise<void> {
  await sql.query("UPDATE runs SET baseline = ? WHERE id = ?", JSON.stringify(baseline), run);
}

/** The run that has this workspace to itself, other than `except`. */
export async function exclusiveRun(sql: Sql, workspace: string, except = ""): Promise<Run | undefined> {
  const where =
    "WHERE exclusive IS NOT NULL AND status IN ('running', 'waiting') AND exclusive = ? AND id <> ?";
  return (await select(sql, where, workspace, except))[0];
}

export async function setExclusive(sql: Sql, run: string, workspace: string): Promise<void> {
  await sql.query("UPDATE runs SET exclusive = ? WHERE id = ?", workspace, run);
}

/** The values of `cancelling`. An item that was only cut off with its job's run is taken again by the next run. */
export const [BY_ITSELF, WITH_ITS_JOB] = [1, 2];

/** Needs no lease. A writer that is at work sees the mark, and ends the run itself. */
export async function cancelRun(sql: Sql, id: string, reason: string, how = BY_ITSELF): Promise<void> {
  const [lease] = await sql.query<Pick<Row, "owner" | "expires" | "status">>(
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
