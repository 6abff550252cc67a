// What each stage came to, over all the items of a job's run.
import { addSpend, Meter, NO_SPEND } from "../agent/meter.ts";
import { firstNameIn, type JournalEntry } from "../journal/record.ts";
import type { Sql } from "../store/database.ts";
import { readEntries } from "../store/entries.ts";
import { eachItemOf } from "../store/run-items.ts";
import type { Usage } from "./shown.ts";
import type { Summary } from "./summary.ts";

export interface StageTotal {
  stage: string;
  /** How many items began the stage, and how often in all. An item that is sent back begins it again. */
  items: number;
  passes: number;
  usage: Usage;
  unpriced: string[];
  /** The time of all its steps, added up. It leaves out any wait for a person. */
  ms: number;
}

/** It reads each item's journal, so its cost grows with the run. An item that waits for a blind check is left out. */
export async function stageTotalsOf(sql: Sql, run: string): Promise<StageTotal[]> {
  const totals = new Map<string, { items: number; passes: number; ms: number; spend: typeof NO_SPEND }>();
  for await (const item of eachItemOf<Summary>(sql, run)) {
    if (item.withheld) continue;
    const entries: JournalEntry[] = [];
    for (let revision = 1; revision <= item.revision; revision++)
      for (const entry of await readEntries<JournalEntry>(sql, { run: item.id, revision }))
        entries.push(entry);
    for (const [stage, passes] of Object.entries(item.summary.progress.passes)) {
      const own = entries.filter(({ path }) => path.includes("/") && firstNameIn(path) === stage);
      const total = totals.get(stage) ?? { items: 0, passes: 0, ms: 0, spend: NO_SPEND };
      total.items += Number(passes > 0);
      total.passes += passes;
      total.spend = addSpend(total.spend, new Meter(stage, {}).resume(own).spend);
      for (const entry of own)
        if (entry.type === "result" || entry.type === "failure") total.ms += entry.at - entry.data.started;
      totals.set(stage, total);
    }
  }
  return [...totals].map(([stage, { spend, ...counts }]) => {
    const { input, output, usd, unpriced } = spend;
    return { stage, ...counts, usage: { input, output, usd }, unpriced };
  });
}
