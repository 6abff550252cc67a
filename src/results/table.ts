import type { Job } from "../harness/harness.ts";
import { notFound } from "../harness/pitwall-error.ts";
import { findJob } from "../runs/find-job.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { ResultQuery as Selection } from "../store/results.ts";
import { type Column, columnsOf } from "../table/columns.ts";
import { openTable, pageOf, type ResultRow } from "../table/table.ts";
import { type Exported, exportTable } from "./export.ts";

const PAGE = 50;

export interface ResultQuery extends Selection {
  /** The path of a .xlsx, .csv or .jsonl file, to which all matching results are also written. */
  to?: string;
}

export interface ResultPage {
  /** The columns of each result's `values`. */
  columns: Pick<Column, "name" | "title" | "type" | "source">[];
  results: ResultRow[];
  /** The value to pass as `after` for the next page, or null on the last page. */
  next: string | null;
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
    columns: columns.map(({ name, title, type, source }) => ({ name, title, type, source })),
    results: page?.entries.map(({ row }) => row) ?? [],
    next: page?.next ?? null,
    ...(written && { written }),
  };
}

export function criteriaOf(job: Job): { id: string; title: string; levels: number[] }[] {
  const [rubric] = job.stages.flatMap(({ owes }) => (owes.kind === "scorecard" ? owes.rubric : []));
  return rubric?.criteria.map(({ id, title, levels }) => ({ id, title, levels })) ?? [];
}
