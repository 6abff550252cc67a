import type { Job } from "../harness/harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { csvCell } from "../jobs/render-report.ts";
import { headingOf, itemResultOf, requireRun } from "../records/results.ts";
import type { RunResult } from "../records/shown.ts";
import { findJob } from "../runs/find-job.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { choicesOfJob, chosenIn, scorecardsIn, standardOf } from "../stages/verdicts.ts";
import type { Sql } from "../store/database.ts";
import { type Decision, type Listed, pageOfResults, type ResultQuery } from "../store/results.ts";

const PAGE = 50;
export const LONGEST_PAGE = 500;

export interface ResultPage {
  results: ResultRow[];
  /** The value to pass as `after` for the next page, or null on the last page. */
  next: string | null;
}

export interface ResultRow
  extends Pick<
    RunResult,
    "run" | "key" | "status" | "error" | "started" | "disputed" | "degraded" | "fallback" | "models"
  > {
  /** The value of the first field in `choices`. */
  verdict: string | null;
  /** The total and the `scores` come from the first scorecard. */
  total: number | null;
  scores: Record<string, number>;
  /** Each field that has a fixed set of values, by a path such as "triage.priority". */
  choices: Record<string, string>;
  /** Whether the rubric, the schema or the job's knowledge has changed since this result was made. */
  outdated: boolean;
  /** The newest decision that a person has made on this result. */
  decision: Decision | null;
}

export async function results(
  runtime: Runtime,
  name: string | undefined,
  query: ResultQuery,
): Promise<ResultPage> {
  const job = findJob((await runtime.harnesses.today()).harness, name);
  const sql = (await runtime.store.openIfAny())?.database;
  if (!sql) return { results: [], next: null };
  const page = await pageOfResults(sql, job.name, { ...query, limit: query.limit ?? PAGE });
  if (!page) throw new PitwallError('"after" must be the "next" of a page with the same sort.');
  const rows: ResultRow[] = [];
  for (const listed of page.rows) rows.push(await rowOf(sql, job, listed));
  return { results: rows, next: page.next };
}

/** `job` must come from today's harness, so that `outdated` compares with today's rubric. */
export async function rowOf(sql: Sql, job: Job, listed: Listed): Promise<ResultRow> {
  const stored = await requireRun(sql, listed.run);
  const { run, key, status, error, started } = headingOf(stored);
  const { stages, disputed, degraded, fallback, models } = itemResultOf(stored);
  const isDone = status === "done";
  const scores = Object.entries(scorecardsIn(job, stages)[0]?.[1].scores ?? {});
  return {
    ...{ run, key, status, error, started, disputed, degraded, fallback, models },
    verdict: isDone ? listed.verdict : null,
    total: isDone ? listed.total : null,
    scores: isDone ? Object.fromEntries(scores.map(([id, { score }]) => [id, score])) : {},
    choices: isDone ? chosenIn(job, stages) : {},
    outdated: isDone && listed.standard !== standardOf(job),
    decision: listed.decisions.at(-1) ?? null,
  };
}

export function criteriaOf(job: Job): { id: string; title: string; levels: number[] }[] {
  const [rubric] = job.stages.flatMap(({ owes }) => (owes.kind === "scorecard" ? owes.rubric : []));
  return rubric?.criteria.map(({ id, title, levels }) => ({ id, title, levels })) ?? [];
}

/** Yields all matching rows, a page at a time. The text starts with a byte order mark, so that Excel reads UTF-8. */
export async function* resultsAsCsv(runtime: Runtime, job: Job, query: ResultQuery): AsyncGenerator<string> {
  type Column = [heading: string, cell: (row: ResultRow) => unknown];
  const fields = ["key", "run", "started", "status", "verdict", "total"] as const;
  const marks = ["disputed", "degraded", "outdated", "error"] as const;
  const columns: Column[] = [
    ...fields.map((name): Column => [name, (row) => row[name]]),
    ...criteriaOf(job).map(({ id, title }): Column => [title, (row) => row.scores[id]]),
    ...choicesOfJob(job)
      .slice(1)
      .map(([path]): Column => [path, (row) => row.choices[path]]),
    ["decision", (row) => row.decision?.verdict],
    ["decided by", (row) => row.decision?.by],
    ["note", (row) => row.decision?.note],
    ...marks.map((name): Column => [name, (row) => row[name]]),
    ["models", (row) => row.models.join(" ")],
  ];
  const line = (cells: unknown[]): string =>
    `${cells.map((cell) => csvCell(String(cell ?? ""))).join(",")}\r\n`;
  yield `\uFEFF${line(columns.map(([heading]) => heading))}`;
  for (let after: string | null | undefined; after !== null; ) {
    const page: ResultPage = await results(runtime, job.name, { ...query, after, limit: LONGEST_PAGE });
    yield page.results.map((row) => line(columns.map(([, cell]) => cell(row)))).join("");
    after = page.next;
  }
}
