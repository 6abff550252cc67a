// Each verb that measures refuses a wrong call before it starts its run, and before any model is asked.

import { PitwallError } from "../harness/pitwall-error.ts";
import { readInput } from "../records/run-input.ts";
import { latestRuns } from "../rehearsal/past.ts";
import type { Variant } from "../rehearsal/rehearsal.ts";
import { findJob } from "../runs/find-job.ts";
import type { Abortable } from "../runtime/lifetime.ts";
import type { Runtime, Setup } from "../runtime/runtime.ts";
import { overridingModels } from "../runtime/setup.ts";
import { findRun } from "../store/runs.ts";
import { hasVersion } from "../store/versions.ts";
import type { AuditReport } from "./audit.ts";
import type { BlameReport } from "./blame.ts";
import { folderOf, stagedCases } from "./cases.ts";
import type { EvalReport } from "./evaluate.ts";
import { gaugesOfVerdicts } from "./gauges.ts";
import { type Measured, measure, setupToMeasure } from "./measure.ts";
import type { MonitorReport } from "./monitor.ts";
import { TRAITS, type Trait } from "./swaps.ts";

export const REPEATS = 3;
const AUDITED = 50;
const BLAMED = 500;

export interface EvalOptions extends Abortable {
  cases?: string[];
  repeats?: number;
  /** The lowest acceptable pass rate, from 0 to 1. */
  min?: number;
  /** An earlier run or version to compare with. `againstModel` is another model to compare with. */
  against?: string;
  againstModel?: string;
  ablate?: boolean;
}

export interface AuditOptions extends Abortable {
  /** How many of the newest items to audit. */
  limit?: number;
  repeats?: number;
  traits?: Trait[];
}

export async function startEval(
  runtime: Runtime,
  given: string | undefined,
  options: EvalOptions,
): Promise<Measured<EvalReport>> {
  const setup = await setupToMeasure(runtime, "eval");
  const { repeats = REPEATS, min, ablate, cases } = options;
  const job = given === undefined ? undefined : folderOf(setup.today, given);
  const request = { job, cases, repeats, min, ablate, against: await otherOf(setup, options) };
  await stagedCases(setup, setup.today, request);
  return measure(setup, job ?? "", { kind: "eval", request });
}

/** Returns the variant to compare with. A run's id stands for the version and the `--model` that the run had. */
async function otherOf(
  { store, today }: Setup,
  { against, againstModel }: EvalOptions,
): Promise<Variant | undefined> {
  if (againstModel !== undefined) overridingModels(againstModel, today);
  if (against === undefined)
    return againstModel === undefined ? undefined : { version: today.version, model: againstModel };
  const sql = (await store.openIfAny())?.database;
  const run = sql && (await findRun(sql, against));
  const model = againstModel ?? (run && (await readInput(sql, run)).overrides.model);
  if (run) return { version: run.version, model };
  if (sql && (await hasVersion(sql, against))) return { version: against, model: againstModel };
  throw new PitwallError(
    `"${against}" is no run of this harness, and no version that a run had. "pitwall runs" lists them.`,
  );
}

export async function startMonitor(
  runtime: Runtime,
  name: string | undefined,
  options: { sample?: number },
): Promise<Measured<MonitorReport>> {
  const setup = await setupToMeasure(runtime, "monitor");
  const job = findJob(setup.today, name);
  const { sample = job.monitor.sample } = options;
  return measure(setup, job.name, { kind: "monitor", request: { sample } });
}

export async function startBlame(
  runtime: Runtime,
  job: string | undefined,
  { limit = BLAMED },
): Promise<Measured<BlameReport>> {
  const setup = await setupToMeasure(runtime, "blame");
  return measure(setup, findJob(setup.today, job).name, { kind: "blame", request: { limit } });
}

export async function startAudit(
  runtime: Runtime,
  name: string | undefined,
  options: AuditOptions,
): Promise<Measured<AuditReport>> {
  const setup = await setupToMeasure(runtime, "audit");
  const { limit = AUDITED, repeats = REPEATS, traits = TRAITS } = options;
  const job = findJob(setup.today, name);
  if (!job.forEach || gaugesOfVerdicts(job).length === 0)
    throw new PitwallError(
      `The job ${job.name} cannot be audited. It needs items, and a rubric or a schema with a choice of values.`,
    );
  const sql = (await runtime.store.openIfAny())?.database;
  const done = (sql ? await latestRuns(sql, job.name) : []).filter(({ status }) => status === "done");
  if (done.length === 0) throw new PitwallError(`The job ${job.name} has finished no item. Run it first.`);
  const ids = done.slice(0, limit).map(({ id }) => id);
  return measure(setup, job.name, {
    kind: "audit",
    request: { ids: ids.reverse(), traits: [...traits], repeats },
  });
}
