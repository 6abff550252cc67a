import { Meter, NO_SPEND, type Spend } from "../agent/meter.ts";
import type { Job } from "../harness/harness.ts";
import { requireRun } from "../records/results.ts";
import type { Context } from "../runtime/runtime.ts";
import type { Database } from "../store/database.ts";
import { changeNote } from "../store/notes.ts";
import { takersOf } from "../store/run-items.ts";
import type { Run } from "../store/runs.ts";
import { jobOfRun } from "./find-job.ts";

export function jobMeter(job: Job, above?: Meter): Meter {
  return new Meter(`the job ${job.name}`, job.budget, above);
}

/** Returns a meter, shared by all processes through the store, for the items of this revision of a job's run. */
export function pooledMeter(database: Database, job: Job, run: Run, since = Date.now()): Meter {
  if (Object.keys(job.budget).length === 0) return jobMeter(job);
  const name = `${run.id} spend ${run.revision}`;
  return jobMeter(job).pooled(
    (change) => changeNote<Spend>(database, name, (spend = NO_SPEND) => change(spend)),
    since,
  );
}

/** Returns the meter of the job's run that last took the item. An item that is resumed alone is still under it. */
export async function jobMeterOver(
  { harnesses, database }: Context,
  item: Run,
  since?: number,
): Promise<Meter | undefined> {
  const taker = (await takersOf(database, item.id)).sort().at(-1);
  if (taker === undefined) return undefined;
  const run = await requireRun(database, taker);
  return pooledMeter(database, jobOfRun(await harnesses.version(database, run.version), run), run, since);
}
