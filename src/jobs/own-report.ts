// A job's `report` with no template is Pitwall's own: the table of results, for the items of one run.
import type { Job, ReportFormat } from "../harness/harness.ts";
import { sortedItems } from "../records/results.ts";
import type { StoredRun } from "../records/summary.ts";
import type { Context } from "../runtime/runtime.ts";
import { choicesOfJob } from "../stages/verdicts.ts";
import { findResult } from "../store/results.ts";
import { columnsOf, isVerdict } from "../table/columns.ts";
import { compareResults } from "../table/compare.ts";
import { htmlOf, markdownOf } from "../table/formats/markup.ts";
import { outlineOf } from "../table/formats/outline.ts";
import { csvOf } from "../table/formats/text.ts";
import type { Table } from "../table/open-table.ts";
import { trustOf } from "../table/open-table.ts";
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

/** The verdict comes before the total, since an item that misses a must-have may have a high total. */
function byRank({ job, columns }: Table): (a: Entry, b: Entry) => number {
  // A choice that is read from a document, such as its kind, ranks nothing.
  const isRead = columns.some((column) => column.source === "field" && isVerdict(job, column));
  const verdicts = isRead ? [] : (choicesOfJob(job)[0]?.[1] ?? []);
  const placeOf = ({ row }: Entry): number => {
    const place = verdicts.indexOf(row.verdict ?? "");
    return place >= 0 ? place : verdicts.length + Number(row.status !== "done");
  };
  return (a, b) => placeOf(a) - placeOf(b) || (b.row.total ?? 0) - (a.row.total ?? 0);
}
