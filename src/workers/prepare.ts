import type { Meter } from "../agent/meter.ts";
import type { Job } from "../harness/harness.ts";
import { inspectModel } from "../models/inspect.ts";
import type { StoredRun } from "../records/summary.ts";
import { agentsBelow, agentsOf } from "../runs/cast.ts";
import { contextOfRun } from "../runs/execute.ts";
import { jobOfRun } from "../runs/find-job.ts";
import { jobMeterOver } from "../runs/job-meter.ts";
import type { Context, Runtime } from "../runtime/runtime.ts";

/** Throws if this worker lacks the workspace or a valid harness, or cannot use any of the models of some agent. */
export async function prepareFor(
  runtime: Runtime,
  run: StoredRun,
  since: number,
): Promise<{ context: Context; job: Job; meter: Meter | undefined }> {
  const context = await contextOfRun(runtime, run);
  const harness = await runtime.harnesses.version(context.database, run.version);
  const job = jobOfRun(harness, run);
  const setting = { engines: context.today, folder: runtime.folder, env: context.env };
  for (const agent of agentsBelow(harness, agentsOf(job))) {
    const found = await Promise.all(context.modelsFor(agent).map((choice) => inspectModel(choice, setting)));
    const faults = found.flatMap(({ problems }) => problems.slice(0, 1));
    if (faults.length === found.length) throw new Error(faults[0]?.message);
  }
  return { context, job, meter: await jobMeterOver(context, run, since) };
}
