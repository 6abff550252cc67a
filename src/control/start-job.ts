import { isDeepStrictEqual } from "node:util";
import { success } from "../documents/document.ts";
import type { Job } from "../harness/harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { Problems } from "../harness/problems.ts";
import { recognitionOf } from "../items/read-files.ts";
import { forEachKind } from "../items/run-for-each.ts";
import { isItemsError, settle } from "../items/settle.ts";
import type { ItemSource } from "../items/source.ts";
import type { GivenItem } from "../items/sources/given.ts";
import { withdrawOutdated } from "../items/withdraw.ts";
import { checkTables } from "../jobs/check-tables.ts";
import { readInputs } from "../jobs/read-inputs.ts";
import { reportPath } from "../jobs/write-report.ts";
import { requireRun } from "../records/results.ts";
import { type RunInput, readInput } from "../records/run-input.ts";
import type { RunResult } from "../records/shown.ts";
import type { StoredRun, Summary } from "../records/summary.ts";
import { agentsBelow, agentsOf } from "../runs/cast.ts";
import { inputToday, startRunIn, takeUp } from "../runs/claims.ts";
import { execute } from "../runs/execute.ts";
import { findJob } from "../runs/find-job.ts";
import { resultOf } from "../runs/result-of.ts";
import { noteHarness } from "../runs/shared-store.ts";
import type { Context, Runtime, Setup } from "../runtime/runtime.ts";
import { validSetup, withStore } from "../runtime/setup.ts";
import { isCancelling } from "../store/cancellations.ts";
import type { Sql } from "../store/database.ts";
import type { Grant } from "../store/lease.ts";
import { itemIdsOf, openItemsOf } from "../store/run-items.ts";
import { type RunKind, setSummary, unfinishedRuns } from "../store/runs.ts";
import { saveVersion } from "../store/versions.ts";

export type JobRequest = Partial<
  Pick<RunInput<"for-each">, "after" | "again" | "input" | "rescore" | "isGiven" | "settling" | "seconds">
>;

type JobInput = RunInput<"job" | "for-each">;

export async function runJob(
  runtime: Runtime,
  name: string | undefined,
  { items, ...request }: JobRequest & { items?: GivenItem[] },
): Promise<RunResult> {
  const setup = await validSetup(runtime);
  const job = findJob(setup.today, name);
  if (items && !job.forEach)
    throw new PitwallError(`The job ${job.name} has no "for-each", so it takes no items.`);
  if (items && job.forEach?.kind === "results")
    throw new PitwallError(`The job ${job.name} takes results. Give the item to ${job.forEach.job} instead.`);
  const given =
    items && (await (await import("../items/sources/given.ts")).givenSource(items, setup.workspace));
  const input = await prepare(setup, job, { ...request, isGiven: given && true });
  const context = await withStore(setup);
  const grant = await context.database.transaction((sql) => startJobIn(sql, context, job, input));
  return carryOut(context, job, grant, input, given);
}

export function kindOf(job: Job): JobInput["kind"] {
  return job.forEach ? "for-each" : "job";
}

/** Builds the run's input, and refuses whatever is already known to be wrong before any item is taken. */
export async function prepare(setup: Setup, job: Job, request: JobRequest): Promise<JobInput> {
  const [{ input: given = {}, rescore }, { date, overrides }] = [request, inputToday(setup, job.timezone)];
  for (const agent of agentsBelow(setup.today, agentsOf(job))) setup.modelsFor(agent);
  const values = rescore
    ? success(given)
    : await readInputs(job, given, setup.workspace, (file) => recognitionOf(setup, "", file, setup.signal));
  if (!values.ok) throw new PitwallError(values.problem);
  const problems = new Problems();
  await checkTables(job, setup.workspace, problems);
  if (problems.list().length > 0)
    throw new PitwallError(`The job ${job.name} cannot use its tables:`, problems.list());
  if (job.report)
    await reportPath(setup, job.report, { date, job: job.name, run: { id: "run" }, input: values.value });
  return { ...request, kind: kindOf(job), overrides, date, input: values.value };
}

/** Starts a job's run. If the same request was stopped midway, that run goes on instead, so there is one report. */
export async function startJobIn(sql: Sql, context: Context, job: Job, input: JobInput): Promise<Grant> {
  const { today, leases } = context;
  for (const run of (await leftOver(sql, context, input.kind, job)).filter(canGoOn).reverse()) {
    if (!(await goesOn(sql, run, input, today.version))) continue;
    await saveVersion(sql, today);
    const grant = await leases.take(sql, run.id, [run.status], { version: today.version, input });
    if (!grant) continue;
    // The run lists its items again, since more may have arrived.
    await setSummary(sql, run.id, { ...run.summary, remaining: undefined });
    return grant;
  }
  return startRunIn(sql, context, job.name, input);
}

async function goesOn(sql: Sql, run: StoredRun, wanted: JobInput, version: string): Promise<boolean> {
  const began = await readInput(sql, run);
  if (wanted.kind !== "for-each" || began.kind !== "for-each" || namesItems(wanted) || namesItems(began))
    return false;
  if (!!wanted.again !== !!began.again || !isDeepStrictEqual(wanted.input, began.input)) return false;
  // With --again, the person wants every item on today's harness, and not only those that were left.
  if (wanted.again && run.version !== version) return false;
  // An item that fails each time must not draw every later day's items into one old report.
  const hasEndedByItself = run.status === "failed" && isItemsError(run.error);
  if ((await isCancelling(sql, run.id)) || (hasEndedByItself && began.date !== wanted.date)) return false;
  return (await itemIdsOf(sql, run.id)).length > 0;
}

/** Such a run takes only the items that it was asked for, and leaves those of other runs alone. */
function namesItems({ rescore, isGiven }: RunInput<"for-each">): boolean {
  return !!rescore || !!isGiven;
}

/** Executes a job's run until it stops. `given` takes the place of the job's own source. */
export async function carryOut(
  context: Context,
  job: Job,
  grant: Grant,
  input: JobInput,
  given?: ItemSource,
): Promise<RunResult> {
  await noteHarness(context);
  if (input.kind === "for-each") {
    await withdrawOutdated(context, job);
    const own = new Set(await itemIdsOf(context.database, grant.run));
    const left = (await leftOver(context.database, context, "item", job)).filter(canGoOn);
    // With --again, other runs' items start afresh.
    const unfinished = input.again || given ? left.filter(({ id }) => own.has(id)) : left;
    await execute(context, grant, { kind: forEachKind(unfinished, given) });
    await settleEarlier(context, job, await requireRun(context.database, grant.run), input);
  } else {
    await execute(context, grant);
  }
  return resultOf(context, grant.run);
}

/** A run that is blocked or waiting needs a person first. */
function canGoOn({ status }: StoredRun): boolean {
  return status === "running" || status === "failed";
}

/** Returns the job's unfinished runs in this workspace that no process holds. */
async function leftOver(
  database: Sql,
  { overrides }: Context,
  kind: RunKind,
  job: Job,
): Promise<StoredRun[]> {
  const runs: StoredRun[] = [];
  for (const run of await unfinishedRuns<Summary>(database, kind, job.name)) {
    if (run.held) continue;
    if ((await readInput(database, run)).overrides.workspace === overrides.workspace) runs.push(run);
  }
  return runs;
}

/** Updates the job's earlier runs whose items this run may have ended, or that died before finishing their reports. */
async function settleEarlier(
  context: Context,
  job: Job,
  own: StoredRun,
  input: RunInput<"for-each">,
): Promise<void> {
  const { database } = context;
  for (const run of await leftOver(database, context, "for-each", job)) {
    if (run.id === own.id) continue;
    const its = await readInput(database, run);
    // The items that a run with --again left over are not new, so only another run with --again takes them.
    const leavesItems = !input.again && its.kind === "for-each" && !!its.again;
    if (leavesItems && run.summary.remaining !== 0) {
      const text = `Run ${run.id} was taking every item again, and was stopped midway. The items that it did not reach keep their earlier results. To finish it, resume that run.`;
      context.events.notice(text, own.id);
    }
    const items = await openItemsOf(database, run.id);
    const hasMoved = run.status === "running" || items.every(({ status }) => status !== run.status);
    if (hasMoved && (await itemIdsOf(database, run.id)).length > 0) {
      const isCovered = !namesItems(input) && !leavesItems;
      await settle({ ...context, notifies: false }, run.id, own.summary.remaining === 0 && isCovered);
    } else if (run.status === "running") {
      const grant = await takeUp(context, run);
      const error = "It was interrupted before it took an item.";
      if (grant) await context.leases.hold(grant).release({ status: "failed", error, summary: run.summary });
    }
  }
}
