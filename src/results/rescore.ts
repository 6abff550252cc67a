import { runJob } from "../control/start-job.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { requireRun } from "../records/results.ts";
import { readInput, valuesIn } from "../records/run-input.ts";
import type { RunResult } from "../records/shown.ts";
import { findJob } from "../runs/find-job.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { standardOf } from "../stages/verdicts.ts";
import { outdatedResults } from "../store/results.ts";
import { requireListed } from "./listed.ts";

const MOST_RESCORED = 1000;

/** Scores these runs' items again from the store. By default it takes the results that an older rubric scored. */
export async function rescore(
  runtime: Runtime,
  name: string,
  given: string[] | undefined,
): Promise<RunResult> {
  const job = findJob((await runtime.harnesses.today()).harness, name);
  const { database } = await runtime.store.open();
  const runs = given ?? (await outdatedResults(database, job.name, standardOf(job), MOST_RESCORED));
  if (!job.forEach || runs[0] === undefined)
    throw new PitwallError(`The job ${job.name} has no item to score again.`);
  for (const id of runs) await requireListed(database, id, job.name);
  const input = valuesIn(await readInput(database, await requireRun(database, runs[0])));
  return runJob(runtime, job.name, { again: true, rescore: runs, input });
}
