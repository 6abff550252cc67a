import type { Sql, SqlValue } from "./database.ts";
import { textsOf } from "./database.ts";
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

/** A run that this many processes have died on is taken to be the cause. Only a person takes it up again. */
export const MOST_DEATHS = 10;

/** This sorts after every id, so a listing that starts from it begins with the newest run. */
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

export async function selectRuns<S>(sql: Sql, where: string, ...values: SqlValue[]): Promise<Run<S>[]> {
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
  return (await selectRuns<S>(sql, "WHERE id = ?", id))[0];
}

const FOUND_NOTHING = `kind = 'for-each' AND status = 'done'
  AND NOT EXISTS (SELECT 1 FROM run_items WHERE run_items.run = id)`;

/** Lists all runs but those of items, newest first. `withEmpty: false` also leaves out those that found no new item. */
export function listRuns<S>(
  sql: Sql,
  query: { limit: number; status?: Status; after?: string; withEmpty?: boolean },
): Promise<Run<S>[]> {
  const { limit, status, after = NEWEST, withEmpty = true } = query;
  const rest = `${withEmpty ? "" : `NOT (${FOUND_NOTHING}) AND `}id < ? ORDER BY id DESC LIMIT ?`;
  return status
    ? selectRuns(sql, `WHERE kind <> 'item' AND status = ? AND ${rest}`, status, after, limit)
    : selectRuns(sql, `WHERE kind <> 'item' AND ${rest}`, after, limit);
}

export async function hasRuns(sql: Sql): Promise<boolean> {
  return (await sql.query("SELECT 1 FROM runs LIMIT 1")).length > 0;
}

/** Returns the runs that are marked as running, oldest first, whether or not a process is still at work on them. */
export function runningRuns<S>(sql: Sql): Promise<Run<S>[]> {
  return selectRuns(sql, "WHERE status = 'running' ORDER BY id");
}

/** Returns when the newest run of this kind and this name began. */
export async function lastStart(sql: Sql, kind: RunKind, name: string): Promise<number | undefined> {
  const where = "WHERE kind <> 'item' AND kind = ? AND name = ? ORDER BY id DESC LIMIT 1";
  return (await sql.query<{ started: number }>(`SELECT started FROM runs ${where}`, kind, name))[0]?.started;
}

/** Returns the newest run of a job itself, and not of an item, or the newest that has a report. */
export async function newestRun(sql: Sql, job: string, having?: "report"): Promise<Run | undefined> {
  const own = `kind <> 'item' AND kind IN ('job', 'for-each') AND name = ?${having ? " AND report IS NOT NULL" : ""}`;
  return (await selectRuns(sql, `WHERE ${own} ORDER BY id DESC LIMIT 1`, job))[0];
}

/** Returns the runs that carry out a decision on this proposal, oldest first. Each has a later id than the proposal. */
export function rulingsAbout<S>(sql: Sql, proposal: string): Promise<Run<S>[]> {
  const where = "WHERE kind <> 'item' AND kind = 'ruling' AND id > ? AND name = ? ORDER BY id";
  return selectRuns(sql, where, proposal, proposal);
}

/** Returns the runs in which agents did the harness's own work, newest first, without those that are withheld. */
export async function recentWork<S>(sql: Sql, limit: number): Promise<Run<S>[]> {
  const runs = await selectRuns<S>(
    sql,
    "WHERE kind IN ('ask', 'job', 'item') ORDER BY id DESC LIMIT ?",
    limit,
  );
  return runs.filter(({ withheld }) => !withheld);
}

/** Whatever tells a person about a job's past runs reads these, so that it cannot give away a blind check's verdict. */
export async function shownRunsOfJob<S>(sql: Sql, job: string, limit: number): Promise<Run<S>[]> {
  return (await runsOfJob<S>(sql, job, limit)).filter(({ withheld }) => !withheld);
}

/** Returns the runs in which a job's stages ran, newest first. */
export function runsOfJob<S>(sql: Sql, job: string, limit: number): Promise<Run<S>[]> {
  return selectRuns(sql, "WHERE kind IN ('job', 'item') AND name = ? ORDER BY id DESC LIMIT ?", job, limit);
}

/** Returns the runs of this kind and name that are done, newest first. */
export function doneRuns<S>(sql: Sql, kind: RunKind, name: string, limit: number): Promise<Run<S>[]> {
  const where = "WHERE kind <> 'item' AND kind = ? AND name = ? AND status = 'done' ORDER BY id DESC LIMIT ?";
  return selectRuns(sql, where, kind, name, limit);
}

/** Returns the runs that are neither done nor cancelled, oldest first. */
export function unfinishedRuns<S>(sql: Sql, kind: RunKind, name: string): Promise<Run<S>[]> {
  const where =
    "WHERE status IN ('running', 'waiting', 'failed', 'blocked') AND name = ? AND kind = ? ORDER BY id";
  return selectRuns(sql, where, name, kind);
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

/** Returns the workspace as it stood before the run first changed it. All the run's revisions share this. */
export async function readBaseline(sql: Sql, run: string): Promise<unknown> {
  const [row] = await sql.query<{ baseline: string | null }>("SELECT baseline FROM runs WHERE id = ?", run);
  return JSON.parse(row?.baseline ?? "null");
}

export async function setBaseline(sql: Sql, run: string, baseline: unknown): Promise<void> {
  await sql.query("UPDATE runs SET baseline = ? WHERE id = ?", JSON.stringify(baseline), run);
}

/** Returns the run that has this workspace to itself, other than `except`. */
export async function exclusiveRun(sql: Sql, workspace: string, except = ""): Promise<Run | undefined> {
  const where =
    "WHERE exclusive IS NOT NULL AND status IN ('running', 'waiting') AND exclusive = ? AND id <> ?";
  return (await selectRuns(sql, where, workspace, except))[0];
}

export async function setExclusive(sql: Sql, run: string, workspace: string): Promise<void> {
  await sql.query("UPDATE runs SET exclusive = ? WHERE id = ?", workspace, run);
}
