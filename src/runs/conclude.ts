import type { Job } from "../harness/harness.ts";
import type { ItemState } from "../records/results.ts";
import { hasStages, type StoredRun, type Summary } from "../records/summary.ts";
import type { Context } from "../runtime/runtime.ts";
import { asConcluded, decidingStage, verdictIn } from "../stages/cascade.ts";
import { judgeOf, opinionsIn } from "../stages/judgement.ts";
import { scorecardsIn, standardOf } from "../stages/verdicts.ts";
import type { Stop } from "../store/lease.ts";
import { addOpinions } from "../store/opinions.ts";
import { setResult } from "../store/results.ts";
import { reveal } from "../store/withheld.ts";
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
      const opinions = job && stop.status !== "failed" && opinionsIn(job, (stop.summary as Summary).progress);
      if (opinions) await addOpinions(sql, run.origin, opinions);
      // Someone has to look into why it is blocked, and after that no decision on it would be blind.
      if (run.withheld && stop.status === "blocked") await reveal(sql, run.origin);
      await oweFollowers(sql, context, run, stop.status);
      if (notices) await notices.announce(sql, context, run.id, items);
    },
  };
}

/** Returns what the job's table keeps of a run that is done. */
function resultIn(job: Job, { id, origin, revision, summary }: StoredRun): Parameters<typeof setResult>[1] {
  const { subject, progress } = summary;
  const outputs = asConcluded(job, progress.outputs);
  const verdict = verdictIn(job, progress.outputs);
  const first = progress.judged?.[decidingStage(job, progress.outputs) ?? ""];
  const stands = first?.verdict === verdict && verdict !== null;
  return {
    ...{ run: id, origin, job: job.name, item: subject?.key ?? "", doneIn: revision },
    standard: standardOf(job),
    verdict,
    total: scorecardsIn(job, outputs)[0]?.[1].total ?? null,
    judge: stands ? judgeOf(first) : "",
    confidence: stands ? first.confidence : null,
  };
}
