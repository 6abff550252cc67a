import type { Job } from "../harness/harness.ts";
import { notFound } from "../harness/pitwall-error.ts";
import { requireRun } from "../records/results.ts";
import { findJob } from "../runs/find-job.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { type Column, columnsOf, isVerdict } from "../table/columns.ts";
import { openTable } from "../table/open-table.ts";
import { type Neighbours, neighboursOf, pageOf } from "../table/pages.ts";
import type { ResultQuery as Selection } from "../table/query.ts";
import type { ResultRow } from "../table/table.ts";
import { type Exported, exportTable } from "./export.ts";

const PAGE = 50;

export interface ResultQuery extends Selection {
  /** The path of a .xlsx, .csv, .jsonl, .html or .md file, to which all matching results are also written. */
  to?: string;
}

export interface ResultPage {
  /** The columns of each result's `values`. The one with `isVerdict` repeats the result's verdict. */
  columns: (Pick<Column, "name" | "title" | "type" | "source" | "choices"> & { isVerdict?: true })[];
  results: ResultRow[];
  /** The value to pass as `after` for the next page, or null on the last page. */
  next: string | null;
  /** The value to pass as `after` for the page before, or null on the first page. */
  previous: string | null;
  /** With the option `to`, this says what was written. The file has all pages. */
  written?: Exported;
}

export async function results(
  runtime: Runtime,
  name: string | undefined,
  { to, ...query }: ResultQuery,
): Promise<ResultPage> {
  const job = findJob((await runtime.harnesses.today()).harness, name);
  const database = (await runtime.store.openIfAny())?.database;
  const table = database && (await openTable(database, job));
  if (!table && to !== undefined) throw notFound(`The job ${job.name} has no results yet. Run it first.`);
  const written = table && to !== undefined && (await exportTable(table, to, query));
  const page = table && (await pageOf(table, { ...query, limit: query.limit ?? PAGE }));
  const columns = table?.columns ?? columnsOf(job);
  return {
    columns: columns.map((column) => {
      const { name, title, type, source, choices } = column;
      return {
        name,
        title,
        type,
        source,
        ...(choices && { choices }),
        ...(isVerdict(job, column) && { isVerdict: true as const }),
      };
    }),
    results: page?.entries.map(({ row }) => row) ?? [],
    next: page?.next ?? null,
    previous: page?.previous ?? null,
    ...(written && { written }),
  };
}

/** Returns the results around this run's, in the order of the query and among those that it matches. */
export async function neighbours(
  runtime: Runtime,
  name: string,
  run: string,
  query: Selection,
): Promise<Neighbours> {
  const job = findJob((await runtime.harnesses.today()).harness, name);
  const { database } = await runtime.store.open();
  return neighboursOf(await openTable(database, job), query, (await requireRun(database, run)).origin);
}

export function criteriaOf(job: Job): { id: string; title: string; levels: number[] }[] {
  const [rubric] = job.stages.flatMap(({ owes }) => (owes.kind === "scorecard" ? owes.rubric : []));
  return rubric?.criteria.map(({ id, title, levels }) => ({ id, title, levels })) ?? [];
}
