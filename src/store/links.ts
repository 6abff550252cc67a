// These notes link one job to another: the runs that are owed, the stamps that tell a reader of a change, and which
// run has read what. A note whose name starts with a run's id is erased with that run.
import { type Sql, textsOf } from "./database.ts";
import { hashOf, newId } from "./ids.ts";
import { readNote, writeNote } from "./notes.ts";

/** A run of a job that is owed, because a run of the job in its `after` has ended. */
export interface OwedRun {
  note: string;
  /** The run that ended. */
  after: string;
  /** The model and the workspace with which that run was started. */
  overrides: { model?: string; workspace?: string };
}

/** Notes that an item is done, and that no ending of a job's run has counted it yet. */
export function markNew(sql: Sql, item: string): Promise<void> {
  return writeNote(sql, `${item} new`, true);
}

/** Counts the new items of a job's run as old from now on, and returns whether it had any. */
export async function takeNew(sql: Sql, run: string): Promise<boolean> {
  const own = "SELECT item || ' new' FROM run_items WHERE run = ?";
  return (await textsOf(sql, `DELETE FROM notes WHERE name IN (${own}) RETURNING name`, run)).length > 0;
}

const owedPrefix = (follower: string, leader: string): string => `after ${hashOf(`${follower}\n${leader}`)}`;

export function oweRun(
  sql: Sql,
  follower: string,
  leader: string,
  owed: Omit<OwedRun, "note">,
): Promise<void> {
  return writeNote(sql, `${owedPrefix(follower, leader)} ${newId()}`, owed);
}

/** Oldest first. */
export async function owedRuns(sql: Sql, follower: string, leader: string): Promise<OwedRun[]> {
  const prefix = owedPrefix(follower, leader);
  const rows = await sql.query<{ name: string; value: string }>(
    "SELECT name, value FROM notes WHERE name > ? AND name < ? ORDER BY name",
    ...[`${prefix} `, `${prefix}!`],
  );
  return rows.map(({ name, value }) => ({ ...JSON.parse(value), note: name }));
}

/** Call this in the transaction that starts the run. It returns false if another process was quicker. */
export async function takeOwed(sql: Sql, { note }: OwedRun): Promise<boolean> {
  return (await textsOf(sql, "DELETE FROM notes WHERE name = ? RETURNING name", note)).length > 0;
}

/** Call this in each transaction that finishes one of a job's results, or decides on one. */
export function stampResults(sql: Sql, job: string): Promise<void> {
  return writeNote(sql, `results ${job}`, newId());
}

/** Returns a text that changes when the job has a new result or a new decision. */
export async function stampOfResults(sql: Sql, job: string): Promise<string> {
  return (await readNote<string>(sql, `results ${job}`)) ?? "";
}

/** Call this in each transaction that changes a decision, or an opinion on a decided item. */
export function stampEvidence(sql: Sql, job: string): Promise<void> {
  return writeNote(sql, `evidence ${job}`, newId());
}

export async function stampOfEvidence(sql: Sql, job: string): Promise<string> {
  return (await readNote<string>(sql, `evidence ${job}`)) ?? "";
}

/** Notes that a run has read a job's table, so that `forget` can find that run. */
export function noteReader(sql: Sql, run: string, job: string): Promise<void> {
  return writeNote(sql, `${run} read ${hashOf(job)}`, true);
}

export function readersOf(sql: Sql, job: string): Promise<string[]> {
  return runsNoted(sql, `read ${hashOf(job)}`);
}

/** Notes that a run's item is the result of the item whose first run was `origin`, so that `forget` erases both. */
export function noteTaking(sql: Sql, run: string, origin: string): Promise<void> {
  return writeNote(sql, `${run} took ${origin}`, true);
}

export function runsThatTook(sql: Sql, origin: string): Promise<string[]> {
  return runsNoted(sql, `took ${origin}`);
}

async function runsNoted(sql: Sql, words: string): Promise<string[]> {
  const names = await textsOf(sql, "SELECT name FROM notes WHERE name LIKE ?", `% ${words}`);
  return names.map((name) => name.slice(0, name.indexOf(" ")));
}
