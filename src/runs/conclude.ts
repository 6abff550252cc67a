import type { Job } from "../harness/harness.ts";
import type { ItemState } from "../records/results.ts";
import { hasStages, type StoredRun, type Summary } from "../records/summary.ts";
import type { Context } from "../runtime/runtime.ts";
import { chosenIn, scorecardsIn, standardOf } from "../stages/verdicts.ts";
import type { Stop } from "../store/lease.ts";
import { setResult } from "../store/results.ts";
import { oweFollowers } from "./owe-followers.ts";

/** Adds the run's row of results, the runs that follow it and its notices to the stop, so that they are written together. It never throws. */
export async function concluded(
  context: Context,
  run: StoredRun,
  stop: Stop,
  items: ItemState[] = [],
): Promise<Stop> {
  const { harnesses, database, today, notifies } = context;
  const harness = await harnesses.version(database, run.version).catch(() => undefined);
  const job = hasStages(run) ? harness?.jobs.get(run.name) : undefined;
  const notices = notifies && today.notify.length > 0 && (await import("./notices.ts"));
  return {
    ...stop,
    async also(sql) {
      // A score counts as a result only when the run has passed every stage.
      if (job && stop.status === "done")
        await setResult(sql, resultIn(job, { ...run, summary: stop.summary as Summary }));
      await oweFollowers(sql, context, run, stop.status);
      if (notices) await notices.announce(sql, context, run.id, items);
    },
  };
}

/** Returns what the job's table keeps of a run that is done. */
function resultIn(job: Job, { id, origin, revision, summary }: StoredRun): Parameters<typeof setResult>[1] {
  const { subject, progress } = summary;
  return {
    ...{ run: id, origin, job: job.name, item: subject?.key ?? "", doneIn: revision },
    standard: standardOf(job),
    verdict: Object.values(chosenIn(job, progress.outputs))[0] || null,
    total: scorecardsIn(job, progress.outputs)[0]?.[1].total ?? null,
  };
}
