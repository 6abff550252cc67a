import { PitwallError, tooLate } from "../harness/pitwall-error.ts";
import { suggest } from "../harness/problems.ts";
import { reviseRereading } from "../items/claim-item.ts";
import { forEachKind } from "../items/run-for-each.ts";
import { settleTakers } from "../items/settle.ts";
import { writeReportAnew } from "../jobs/write-report.ts";
import type { RunResult } from "../records/shown.ts";
import { hasEnded, hasStages, type StoredRun, type Summary } from "../records/summary.ts";
import { takeUp } from "../runs/claims.ts";
import { contextOfRun, execute } from "../runs/execute.ts";
import { jobMeterOver } from "../runs/job-meter.ts";
import { namedRun, resultOf } from "../runs/result-of.ts";
import type { Context, Runtime } from "../runtime/runtime.ts";
import { startOf } from "../stages/pipeline.ts";
import type { Grant } from "../store/lease.ts";
import { openItemsOf } from "../store/run-items.ts";

export async function resume(runtime: Runtime, id: string, from: string | undefined): Promise<RunResult> {
  const run = await namedRun(runtime.store, id);
  const context = await contextOfRun(runtime, run);
  if (from !== undefined) checkFrom(context, run, from);
  const hasItemsLeft = run.status === "done" && !!run.summary.remaining;
  if (hasEnded(run) && from === undefined && !hasItemsLeft) {
    await writeReportAnew(context, run);
    return resultOf(runtime, id);
  }
  const items = (await openItemsOf<Summary>(context.database, id)).filter(({ held }) => !held);
  const isRevised = from !== undefined || [run, ...items].some(({ status }) => status === "blocked");
  const grant = await (isRevised ? reviseRereading(context, run, from) : takeUp(context, run));
  if (!grant) throw tooLate(`Another process is at work on run ${id}. Wait for it, or cancel the run.`);
  await carryOn(context, run, grant, items);
  return resultOf(runtime, id);
}

/** Executes a run whose lease this process has. If the run is an item, the job's runs that took it are then updated. */
export async function carryOn(
  context: Context,
  run: StoredRun,
  grant: Grant,
  items: StoredRun[],
): Promise<void> {
  const meter = grant.revision === run.revision ? await jobMeterOver(context, run) : undefined;
  await execute(context, grant, { meter, kind: run.kind === "for-each" ? forEachKind(items) : undefined });
  await settleTakers(context, [run.id, ...items.map((item) => item.id)], run.id);
}

function checkFrom({ today }: Context, run: StoredRun, from: string): void {
  if (run.kind === "for-each")
    throw new PitwallError(
      `Run ${run.id} has items. Name the run of one, which "pitwall show ${run.id}" lists.`,
    );
  const job = hasStages(run) ? today.jobs.get(run.name) : undefined;
  if (!job || run.status === "cancelled")
    throw new PitwallError(
      `Run ${run.id} ${job ? "is cancelled" : "has no stages"}, so it cannot go on from one.`,
    );
  const names = job.stages.map(({ name }) => name);
  if (!names.includes(from))
    throw new PitwallError(`The job ${job.name} has no stage "${from}". ${suggest(from, names)}`);
  const reached = startOf(job, run.summary.progress);
  if (names.indexOf(from) > reached)
    throw new PitwallError(
      `The run has not passed ${names[reached]}, and no stage can be skipped. Name that one, or an earlier one.`,
    );
}
