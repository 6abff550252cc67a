import type { Job } from "../harness/harness.ts";
import { csvCell } from "../jobs/render-report.ts";
import { findJob } from "../runs/find-job.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { ResultQuery } from "../store/results.ts";
import { asText, type Column, columnsOf } from "../table/columns.ts";
import { flatColumnsOf } from "../table/flat.ts";
import { openTable, pageOf, pagesOf, type ResultRow } from "../table/table.ts";

const PAGE = 50;

export interface ResultPage {
  /** The columns of each result's `values`. */
  columns: Pick<Column, "name" | "title" | "type" | "source">[];
  results: ResultRow[];
  /** The value to pass as `after` for the next page, or null on the last page. */
  next: string | null;
}

export async function results(
  runtime: Runtime,
  name: string | undefined,
  query: ResultQuery,
): Promise<ResultPage> {
  const job = findJob((await runtime.harnesses.today()).harness, name);
  const database = (await runtime.store.openIfAny())?.database;
  const table = database && (await openTable(database, job));
  const page = table && (await pageOf(table, { ...query, limit: query.limit ?? PAGE }));
  return {
    columns: (table?.columns ?? columnsOf(job)).map(({ name, title, type, source }) => ({
      name,
      title,
      type,
      source,
    })),
    results: page?.entries.map(({ row }) => row) ?? [],
    next: page?.next ?? null,
  };
}

export function criteriaOf(job: Job): { id: string; title: string; levels: number[] }[] {
  const [rubric] = job.stages.flatMap(({ owes }) => (owes.kind === "scorecard" ? owes.rubric : []));
  return rubric?.criteria.map(({ id, title, levels }) => ({ id, title, levels })) ?? [];
}

export async function* resultsAsCsv(runtime: Runtime, job: Job, query: ResultQuery): AsyncGenerator<string> {
  const table = await openTable((await runtime.store.open()).database, job);
  const columns = flatColumnsOf(table);
  const line = (cells: unknown[]): string => `${cells.map((cell) => csvCell(asText(cell))).join(",")}\r\n`;
  yield `\uFEFF${line(columns.map(({ heading }) => heading))}`;
  for await (const page of pagesOf(table, query))
    yield page.map((entry) => line(columns.map(({ cell }) => cell(entry)))).join("");
}
