// A job's `report` with no template is Pitwall's own: the table of results, for the items of one run.

import type { Job, ReportFormat } from "../harness/harness.ts";
import { sortedItems } from "../records/results.ts";
import type { StoredRun } from "../records/summary.ts";
import type { Context } from "../runtime/runtime.ts";
import { findResult } from "../store/results.ts";
import { columnsOf } from "../table/columns.ts";
import { compareResults } from "../table/compare.ts";
import { htmlOf, markdownOf } from "../table/formats/markup.ts";
import { outlineOf } from "../table/formats/outline.ts";
import { csvOf } from "../table/formats/text.ts";
import type { Table } from "../table/open-table.ts";
import { trustOf } from "../table/open-table.ts";
import { byRank } from "../table/rank.ts";
import { type Entry, entryOf } from "../table/table.ts";

/** Returns undefined if the run has taken no item. A report that it has already is emptied, as after `forget`. */
export async function ownReport(
  { database, today }: Context,
  run: StoredRun,
  { job, format, date }: { job: Job; format: ReportFormat; date: string },
): Promise<string | Buffer | undefined> {
  const items = run.kind === "job" ? [run] : await sortedItems(database, run.id, (item) => item);
  if (items.length === 0 && !run.report) return undefined;
  await compareResults(database, today.jobs.get(job.name) ?? job);
  const cells = new Set(items.flatMap(({ summary }) => Object.keys(summary.subject?.fields ?? {})));
  const table: Table = {
    database,
    job,
    columns: columnsOf(job, [...cells]),
    ...(await trustOf(database, today.jobs.get(job.name) ?? job)),
  };
  const entries: Entry[] = [];
  for (const item of items) entries.push(await entryOf(table, item, await findResult(database, item.origin)));
  entries.sort(byRank(table));

  if (format === "xlsx") return (await import("../table/formats/workbook.ts")).workbookOf(table, [entries]);
  if (format !== "csv") {
    const outline = outlineOf(table, entries, { date, remaining: run.summary.remaining ?? 0 });
    return format === "html" ? htmlOf(outline) : markdownOf(outline);
  }
  let text = "";
  for await (const part of csvOf(table, [entries])) text += part;
  return text;
}
