// A job's results are one table over all its runs, with a row for each item.
import type { Job } from "../harness/harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { headingOf, produceOf, requireRun, runOfRow } from "../records/results.ts";
import type { RunResult } from "../records/shown.ts";
import type { StoredRun } from "../records/summary.ts";
import { chosenIn, scorecardsIn, standardOf } from "../stages/verdicts.ts";
import type { Database } from "../store/database.ts";
import { duplicateKeys, runsByLayout } from "../store/duplicates.ts";
import {
  type Decision,
  findResult,
  isSuperseded,
  type Listed,
  pageOfResults,
  type ResultQuery,
} from "../store/results.ts";
import { type Column, columnsOf, valuesOf } from "./columns.ts";
import { compareResults } from "./compare.ts";
import { ambiguousIn } from "./evidence.ts";

export const LONGEST_PAGE = 500;
/** If each of thousands of like items listed all the others, the table would grow with the square of their number. */
const MOST_DUPLICATES = 20;

export interface ResultRow
  extends Pick<
    RunResult,
    | "run"
    | "key"
    | "status"
    | "error"
    | "started"
    | "disputed"
    | "findings"
    | "degraded"
    | "gaps"
    | "fallback"
    | "models"
  > {
  /** The value of the first field in `choices`. */
  verdict: string | null;
  /** The total and the `scores` come from the first scorecard. */
  total: number | null;
  scores: Record<string, number>;
  /** Each field that has a fixed set of values, by a path such as "triage.priority". */
  choices: Record<string, string>;
  /** The value in each of the table's columns, by the column's name. It is null where this result has none. */
  values: Record<string, unknown>;
  /** The values whose spelling in the item has two meanings, by a path such as "issued" or "lines.0.amount". */
  ambiguous: string[];
  /** The keys of up to 20 other items that have the same `same`, or nearly the same words. */
  duplicates: string[];
  /** Whether the rubric, the schema or the job's knowledge has changed since this result was made. */
  outdated: boolean;
  /** Whether a later item has the same key, as when a file was edited after it had been scored. */
  superseded: boolean;
  /** The newest decision that a person has made on this result. */
  decision: Decision | null;
}

export interface Table {
  database: Database;
  job: Job;
  columns: Column[];
}

/** A row, with what only some of its readers need. */
export interface Entry {
  row: ResultRow;
  /** Oldest first. */
  decisions: Decision[];
  /** The stages' outputs, which hold the evidence. A run that is not done has none here. */
  stages: Record<string, unknown>;
}

/** Brings the duplicates up to date. `job` must come from today's harness, whose rubric and `same` are the ones that count. */
export async function openTable(database: Database, job: Job): Promise<Table> {
  await compareResults(database, job);
  const cells = new Set<string>();
  for (const run of await runsByLayout(database, job.name))
    for (const name of Object.keys((await requireRun(database, run)).summary.subject?.fields ?? {}))
      cells.add(name);
  return { database, job, columns: columnsOf(job, [...cells]) };
}

export async function pageOf(
  table: Table,
  query: ResultQuery & { limit: number },
): Promise<{ entries: Entry[]; next: string | null }> {
  const page = await pageOfResults(table.database, table.job.name, query);
  if (!page) throw new PitwallError('"after" must be the "next" of a page with the same sort.');
  const entries: Entry[] = [];
  for (const listed of page.rows)
    entries.push(await entryOf(table, await runOfRow(table.database, listed), listed));
  return { entries, next: page.next };
}

/** Yields all rows that match, or the first `limit` of them, a page at a time. */
export async function* pagesOf(table: Table, query: ResultQuery = {}): AsyncGenerator<Entry[]> {
  let left = query.limit ?? Number.POSITIVE_INFINITY;
  for (let after: string | null | undefined = query.after; after !== null && left > 0; left -= LONGEST_PAGE) {
    const page = await pageOf(table, { ...query, after, limit: Math.min(left, LONGEST_PAGE) });
    yield page.entries;
    after = page.next;
  }
}

/** `listed` is the row of the run's item. That row may name a later run, or have been erased. */
export async function entryOf(table: Table, stored: StoredRun, listed: Listed | undefined): Promise<Entry> {
  const { database, job, columns } = table;
  const { run, key, status, error, started, fallback, models } = headingOf(stored);
  const { disputed, findings, degraded, gaps, ...produce } = produceOf(stored.summary);
  const isDone = status === "done";
  const { stages, output } = isDone ? produce : { stages: {}, output: null };
  const card = scorecardsIn(job, stages)[0]?.[1];
  const choices = isDone ? chosenIn(job, stages) : {};
  // The stored verdict and total are those by which the table is filtered and sorted.
  const own = isDone && listed?.run === run && listed.doneIn > 0 ? listed : undefined;
  const superseded = !!listed && key !== null && (await isSuperseded(database, listed));
  const decisions = listed?.decisions ?? [];
  const row: ResultRow = {
    ...{ run, key, status, error, started, disputed, findings, degraded, gaps, fallback, models },
    verdict: own ? own.verdict : Object.values(choices)[0] || null,
    total: own ? own.total : (card?.total ?? null),
    scores: Object.fromEntries(Object.entries(card?.scores ?? {}).map(([id, { score }]) => [id, score])),
    choices,
    values: valuesOf(columns, { stages, output, cells: stored.summary.subject?.fields ?? {} }),
    ambiguous: ambiguousIn(columns, stages),
    duplicates: listed && !superseded ? await duplicateKeys(database, listed, MOST_DUPLICATES) : [],
    outdated: !!own && own.standard !== standardOf(job),
    superseded,
    decision: decisions.at(-1) ?? null,
  };
  return { row, decisions, stages };
}

/** Returns the keys of the duplicates of the item whose first run was `origin`. */
export async function duplicatesOf({ database }: Table, origin: string): Promise<string[]> {
  const listed = await findResult(database, origin);
  return listed && !(await isSuperseded(database, listed))
    ? duplicateKeys(database, listed, MOST_DUPLICATES)
    : [];
}
