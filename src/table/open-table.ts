// A job's results are one table over all its runs, with a row for each item.
import type { Job } from "../harness/harness.ts";
import { requireRun } from "../records/results.ts";
import type { Database } from "../store/database.ts";
import { correctedPaths } from "../store/decisions.ts";
import { runsByLayout } from "../store/duplicates.ts";
import type { Listed } from "../store/results.ts";
import { reaches } from "../trust/evidence.ts";
import { releaseUnchecked, standingsOf } from "../trust/learned.ts";
import { type Column, columnsOf } from "./columns.ts";
import { compareResults } from "./compare.ts";
import { spotAt } from "./corrections.ts";

export interface Table {
  database: Database;
  job: Job;
  columns: Column[];
  /** The threshold of each of today's judges that has one. */
  thresholds: [judge: string, threshold: number][];
  /** It returns null in a job without `trust`, and for a result that is withheld or not done. */
  isSure(row: Listed): boolean | null;
}

export async function trustOf(database: Database, job: Job): Promise<Pick<Table, "thresholds" | "isSure">> {
  await releaseUnchecked(database, job);
  const standings = await standingsOf(database, job);
  return {
    thresholds: Object.entries(standings).flatMap(([judge, standing]): Table["thresholds"] =>
      typeof standing?.threshold === "number" ? [[judge, standing.threshold]] : [],
    ),
    isSure: ({ judge, confidence, withheld, doneIn }) =>
      job.trust && !withheld && doneIn > 0 ? reaches(standings, judge, confidence) : null,
  };
}

/** Brings the duplicates up to date. `job` must come from today's harness, whose rubric and `same` are the ones that count. */
export async function openTable(database: Database, job: Job): Promise<Table> {
  await compareResults(database, job);
  const cells = new Set<string>();
  for (const run of await runsByLayout(database, job.name))
    for (const name of Object.keys((await requireRun(database, run)).summary.subject?.fields ?? {}))
      cells.add(name);
  const columns = columnsOf(job, [...cells]);
  for (const path of await correctedPaths(database, job.name)) {
    const spot = spotAt(columns, path);
    if (spot) spot.column.isCorrected = true;
  }
  return { database, job, columns, ...(await trustOf(database, job)) };
}
