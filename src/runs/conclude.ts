import { hasStages, type StoredRun, type Summary } from "../records/summary.ts";
import type { Context } from "../runtime/runtime.ts";
import { chosenIn, scorecardsIn, standardOf } from "../stages/verdicts.ts";
import type { Stop } from "../store/lease.ts";
import { setResult } from "../store/results.ts";

/** Adds the run's row of results and its notices to the stop, so that they are written together. It never throws. */
export async function concluded(
  context: Context,
  run: StoredRun,
  stop: Stop,
  items: StoredRun[] = [],
): Promise<Stop> {
  const { harnesses, database, today, notifies } = context;
  const harness = await harnesses.version(database, run.version).catch(() => undefined);
  const job = hasStages(run) ? harness?.jobs.get(run.name) : undefined;
  const notices = notifies && today.notify.length > 0 && (await import("./notices.ts"));
  // A score counts as a result only when the run has passed every stage.
  const outputs = stop.status === "done" ? (stop.summary as Summary).progress.outputs : {};
  return {
    ...stop,
    async also(sql) {
      if (job)
        await setResult(sql, {
          run: run.id,
          standard: standardOf(job),
          verdict: Object.values(chosenIn(job, outputs))[0] ?? null,
          total: scorecardsIn(job, outputs)[0]?.[1].total ?? null,
        });
      if (notices) await notices.announce(sql, context, run.id, items);
    },
  };
}
