import { measure, setupToMeasure } from "../evals/measure.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import type { RunResult } from "../records/shown.ts";
import { latestRuns, nameOf, runNamed } from "../rehearsal/past.ts";
import { findJob } from "../runs/find-job.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { valueAt, verdictsOf } from "../stages/paths.ts";
import type { Feedback } from "./calibrate.ts";

const RECHECKED = 50;

export async function calibrate(
  runtime: Runtime,
  given: { job: string; item: string; feedback: string; limit?: number },
): Promise<RunResult> {
  const setup = await setupToMeasure(runtime, "calibrate");
  const { item, feedback, limit = RECHECKED } = given;
  const job = findJob(setup.today, given.job);
  const paths = [...verdictsOf(job).keys()];
  if (paths.length === 0)
    throw new PitwallError(
      `The job ${job.name} gives no verdict: no stage has a rubric, or a schema with a choice of values. Write your rule in knowledge/jobs/${job.name}.md.`,
    );
  if (feedback.trim() === "")
    throw new PitwallError("The feedback is empty. Say what the verdict should be, and why.");

  const store = await runtime.store.openIfAny();
  const run = runNamed(store ? await latestRuns(store.database, job.name) : [], item, job.name);
  if (paths.every((path) => valueAt({ stages: run.summary.progress.outputs }, path) === undefined))
    throw new PitwallError(`${nameOf(run)} has no verdict: its run ${run.id} is ${run.status}.`);
  const request: Feedback = { job: job.name, run: run.id, feedback: feedback.trim(), limit };
  return measure(setup, job.name, { kind: "calibrate", request });
}
