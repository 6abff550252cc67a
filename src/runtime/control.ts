// The verbs that act on a run that exists.
import { setTimeout as sleep } from "node:timers/promises";
import { suggest } from "../harness/problems.ts";
import { startOf } from "../jobs/pipeline.ts";
import { Cancelled, type Grant } from "../store/lease.ts";
import { cancelRun, itemsOf, readInput, takersOf } from "../store/runs.ts";
import { revise, takeUp } from "./claims.ts";
import { type Context, choicesOf, validToday } from "./context.ts";
import { type Above, execute, jobOf } from "./execute.ts";
import { runForEach } from "./for-each.ts";
import type { RunResult } from "./interface.ts";
import { PitwallError } from "./pitwall-error.ts";
import { writeReportAnew } from "./reports.ts";
import { namedRun, requireRun, resultOf } from "./results.ts";
import type { Runtime } from "./runtime.ts";
import { settle, settleTakers } from "./settle.ts";
import { pooledMeter } from "./shared-limits.ts";
import type { RunInput, StoredRun, Summary } from "./stored.ts";

const CANCEL_WAIT_MS = 5000;

const hasEnded = ({ status }: StoredRun): boolean => status === "done" || status === "cancelled";

/** With the overrides that the run was started with. */
export async function contextOf(runtime: Runtime, run: StoredRun): Promise<Context> {
  const store = await runtime.store();
  const { overrides } = await readInput<RunInput>(store.database, run);
  return { ...choicesOf(runtime, await validToday(runtime), overrides), ...store };
}

export async function resume(runtime: Runtime, id: string, from: string | undefined): Promise<RunResult> {
  const run = await namedRun(runtime, id);
  const context = await contextOf(runtime, run);
  if (from !== undefined) checkFrom(context, run, from);
  const hasItemsLeft = run.status === "done" && !!run.summary.remaining;
  if (hasEnded(run) && from === undefined && !hasItemsLeft) {
    await writeReportAnew(context, run);
    return resultOf(runtime, id);
  }
  const items = (await itemsOf<Summary>(context.database, id)).filter(
    (item) => !hasEnded(item) && !item.held,
  );
  const isRevised = from !== undefined || [run, ...items].some(({ status }) => status === "blocked");
  const grant = await (isRevised ? revise(context, run, from) : takeUp(context, run));
  if (!grant)
    throw new PitwallError(
      `Another process is at work on run ${id}. Wait for it, or cancel the run.`,
      [],
      "late",
    );
  await carryOn(context, run, grant, items);
  return resultOf(runtime, id);
}

/** Takes a run that this process has been granted as far as it goes, and brings up to date the job's runs that took it. */
export async function carryOn(
  context: Context,
  run: StoredRun,
  grant: Grant,
  items: StoredRun[],
): Promise<void> {
  if (run.kind === "for-each") await runForEach(context, grant, items);
  else
    await execute(context, grant, grant.revision === run.revision ? await aboveOf(context, run) : undefined);
  await settleTakers(context, [run.id, ...items.map((item) => item.id)], run.id);
}

/** An item that goes on alone is still under its job's budget. */
export async function aboveOf(context: Context, item: StoredRun, since?: number): Promise<Above | undefined> {
  const { runtime, database } = context;
  const taker = (await takersOf(database, item.id)).sort().at(-1);
  if (taker === undefined) return undefined;
  const run = await requireRun(database, taker);
  const job = jobOf(await runtime.version(database, run.version), run.name);
  return { meter: pooledMeter(database, job, run, since), signal: runtime.signal };
}

function checkFrom({ today }: Context, run: StoredRun, from: string): void {
  if (run.kind === "for-each")
    throw new PitwallError(
      `Run ${run.id} has items. Name the run of one, which "pitwall show ${run.id}" lists.`,
    );
  const job = run.kind === "job" || run.kind === "item" ? today.jobs.get(run.name) : undefined;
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

export async function cancel(runtime: Runtime, id: string): Promise<RunResult> {
  const run = await namedRun(runtime, id);
  const store = await runtime.store();
  const { database } = store;
  if (run.status === "done") throw new PitwallError(`Run ${id} is done, so there is nothing to cancel.`);
  const items = await database.transaction(async (sql) => {
    const open = (await itemsOf<Summary>(sql, id)).filter((item) => !hasEnded(item)).map((item) => item.id);
    for (const each of [id, ...open]) await cancelRun(sql, each, new Cancelled().message);
    return open;
  });
  // Its writer sees the mark within a moment, and ends the run itself.
  for (let waited = 0; waited < CANCEL_WAIT_MS && (await requireRun(database, id)).held; waited += 50)
    await sleep(50);

  const context: Context = { ...choicesOf(runtime, await runtime.today()), ...store };
  if (run.kind === "for-each") await settle(context, id);
  await settleTakers(context, [id, ...items], id);
  return resultOf(runtime, id);
}
