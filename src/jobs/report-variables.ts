// These are the values that a report's template can use.

import { isDeepStrictEqual } from "node:util";
import type { Item } from "../documents/item.ts";
import { itemText } from "../documents/item.ts";
import type { Job } from "../harness/harness.ts";
import { itemResultOf, requireRun, sortedItems } from "../records/results.ts";
import { readItem } from "../records/run-input.ts";
import type { ItemResult } from "../records/shown.ts";
import type { StoredRun } from "../records/summary.ts";
import { storedAsShown, WITHHELD } from "../records/withheld.ts";
import { byStage } from "../stages/progress.ts";
import type { Sql } from "../store/database.ts";

interface ReportedItem extends ItemResult {
  name: string;
  fields: Item["fields"];
  calls: Record<string, unknown>;
  /** Whether the item began under an earlier version of the harness than its job's run. */
  outdated: boolean;
  text(): Promise<string | undefined>;
}

/**
 * A template has all items at once, and most of an item's values, such as its empty lists, equal those of the item
 * before. Keeping such a value once saves much of a large report's memory.
 */
export async function reportedItems(sql: Sql, job: Job, run: StoredRun): Promise<ReportedItem[]> {
  if (run.kind === "job") return [reportedItem(sql, job, run, run)];
  let before: ReportedItem | undefined;
  return sortedItems(sql, run.id, (stored) => {
    const item = reportedItem(sql, job, run, stored);
    for (const [name, value] of Object.entries(before ?? {}))
      if (isDeepStrictEqual(Reflect.get(item, name), value)) Reflect.set(item, name, value);
    before = item;
    return item;
  });
}

function reportedItem(sql: Sql, job: Job, run: StoredRun, item: StoredRun): ReportedItem {
  const shown = storedAsShown(item);
  const { subject, progress } = shown.summary;
  // A template expects a scorecard of each of `items`, so a withheld one is among its `problems`.
  const isAwaited = shown.withheld && ["done", "waiting"].includes(shown.status);
  return Object.assign(itemResultOf(isAwaited ? { ...shown, status: "waiting", error: WITHHELD } : shown), {
    name: subject?.name ?? job.name,
    fields: subject?.fields ?? {},
    stages: byStage(job, progress.outputs, null),
    calls: byStage(job, progress.calls, []),
    outdated: item.version !== run.version && item.revision === 1,
    text: textReader(sql, item.id),
  });
}

/** Liquid calls the reader only if the template asks, so a report does not load each item's text. */
function textReader(sql: Sql, run: string): ReportedItem["text"] {
  return async () => itemText(await readItem(sql, await requireRun(sql, run)));
}

export function variablesOfRun(run: StoredRun, all: ReportedItem[]): object {
  const models = [...new Set(all.flatMap((item) => item.models))];
  return {
    items: all.filter(({ status }) => status === "done"),
    problems: all.filter(({ status }) => status !== "done"),
    models,
    scripted: models.some((model) => model.startsWith("script/")),
    remaining: run.summary.remaining ?? 0,
    ...(run.kind === "job" && {
      stages: all[0]?.stages,
      calls: all[0]?.calls,
      run: { id: run.id, followups: all[0]?.followups, changed: run.summary.changed ?? [] },
    }),
  };
}
