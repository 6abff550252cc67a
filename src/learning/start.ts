// Each verb that makes proposals refuses a wrong call before it starts its run, and before any model is asked.

import { folderOf, stagedCases } from "../evals/cases.ts";
import type { Measured } from "../evals/measure.ts";
import { measure, setupToMeasure } from "../evals/measure.ts";
import { REPEATS } from "../evals/start.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import type { RunResult } from "../records/shown.ts";
import type { Summary } from "../records/summary.ts";
import { hasStages } from "../records/summary.ts";
import { requireShown } from "../records/withheld.ts";
import { latestRuns, nameOf, runNamed } from "../rehearsal/past.ts";
import { inputToday } from "../runs/claims.ts";
import { startAndExecute } from "../runs/execute.ts";
import { findJob } from "../runs/find-job.ts";
import type { Abortable } from "../runtime/lifetime.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { validSetup } from "../runtime/setup.ts";
import { verdictsOf } from "../stages/paths.ts";
import { markCalibrated } from "../store/opinions.ts";
import { findRun, runsOfJob } from "../store/runs.ts";
import type { Feedback } from "./calibrate.ts";
import { hasVerdict } from "./calibrate.ts";
import type { OptimizeReport, Tuning } from "./optimize.ts";
import { passagesFor } from "./tunable.ts";

const [RECHECKED, ROUNDS] = [50, 3];

export async function startCalibrate(
  runtime: Runtime,
  given: { job: string; item: string; feedback: string; limit?: number },
): Promise<RunResult> {
  const setup = await setupToMeasure(runtime, "calibrate");
  const { item, feedback, limit = RECHECKED } = given;
  const job = findJob(setup.today, given.job);
  if (verdictsOf(job).size === 0)
    throw new PitwallError(
      `The job ${job.name} gives no verdict: no stage has a rubric, or a schema with a choice of values. Write your rule in knowledge/jobs/${job.name}.md.`,
    );
  if (feedback.trim() === "")
    throw new PitwallError("The feedback is empty. Say what the verdict should be, and why.");

  const store = await runtime.store.openIfAny();
  const named = store && (await findRun<Summary>(store.database, item));
  const isOfJob = named && hasStages(named) && named.name === job.name;
  const run = isOfJob
    ? named
    : runNamed(store ? await latestRuns(store.database, job.name, runsOfJob) : [], item, job.name);
  requireShown(run);
  if (!hasVerdict(job, run))
    throw new PitwallError(`${nameOf(run)} has no verdict: its run ${run.id} is ${run.status}.`);
  await store?.database.transaction((sql) => markCalibrated(sql, run.origin));
  const request: Feedback = { job: job.name, run: run.id, feedback: feedback.trim(), limit };
  return measure(setup, job.name, { kind: "calibrate", request });
}

export interface OptimizeOptions extends Abortable {
  rounds?: number;
  repeats?: number;
  budget?: { tokens?: number; usd?: number };
}

export async function startOptimize(
  runtime: Runtime,
  name: string,
  options: OptimizeOptions,
): Promise<Measured<OptimizeReport>> {
  const setup = await setupToMeasure(runtime, "optimize");
  const { repeats = REPEATS, rounds = ROUNDS, budget = {} } = options;
  const request: Tuning = { job: folderOf(setup.today, name), repeats, rounds, budget };
  passagesFor(setup.today, await stagedCases(setup, setup.today, request));
  return measure(setup, request.job, { kind: "optimize", request });
}

export async function startHarden(runtime: Runtime): Promise<RunResult> {
  const setup = await validSetup(runtime);
  setup.modelsFor(setup.today.defaultAgent);
  return startAndExecute(setup, "", { kind: "harden", ...inputToday(setup) });
}
