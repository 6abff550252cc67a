// This file resumes runs whose processes have died. No person is present, so a blocked run gets no new revision.

import { readInput } from "../records/run-input.ts";
import type { RunResult } from "../records/shown.ts";
import type { StoredRun, Summary } from "../records/summary.ts";
import { takeUp } from "../runs/claims.ts";
import { concluded } from "../runs/conclude.ts";
import { contextOfRun } from "../runs/execute.ts";
import { resultOf } from "../runs/result-of.ts";
import type { Context, Runtime } from "../runtime/runtime.ts";
import { openItemsOf, takersOf } from "../store/run-items.ts";
import { MOST_DEATHS, runningRuns } from "../store/runs.ts";
import { carryOn } from "./resume.ts";

/** Leaves out a conversation's turn, whose person has gone, and an item that its job's run will resume. */
export async function interruptedRuns(context: Context): Promise<StoredRun[]> {
  const { database } = context;
  const running = await runningRuns<Summary>(database);
  const ids = new Set(running.map(({ id }) => id));
  const left: StoredRun[] = [];
  for (const run of running) {
    if (run.held || run.queued || run.kind === "ask") continue;
    if ((await takersOf(database, run.id)).some((taker) => ids.has(taker))) continue;
    if (!(await isElsewhere(context, run)) && !(await awaitsOthers(context, run))) left.push(run);
  }
  return left;
}

/** Returns whether the run belongs to another workspace. Resuming it here would move it into this process's one. */
async function isElsewhere({ database, overrides }: Context, run: StoredRun): Promise<boolean> {
  if (overrides.workspace === undefined) return false;
  return (await readInput(database, run)).overrides.workspace !== overrides.workspace;
}

/** Returns whether a job's run has nothing left but items that living processes hold. */
async function awaitsOthers({ database }: Context, run: StoredRun): Promise<boolean> {
  if (run.summary.remaining !== 0) return false;
  const open = (await openItemsOf(database, run.id)).filter(({ status }) => status === "running");
  return open.length > 0 && open.every(({ held }) => held);
}

/** Returns a function that carries the run on, or undefined if another process was quicker. */
export async function takeOver(
  runtime: Runtime,
  run: StoredRun,
): Promise<(() => Promise<RunResult>) | undefined> {
  const context = await contextOfRun(runtime, run);
  const items = (await openItemsOf<Summary>(context.database, run.id)).filter(
    ({ status, held }) => status === "running" && !held,
  );
  const grant = await takeUp(context, run);
  if (grant && run.deaths >= MOST_DEATHS) {
    const error = `${run.deaths} processes have stopped while they had it.`;
    const stop = await concluded(context, run, { status: "failed", error, summary: run.summary });
    await context.leases.hold(grant).release(stop);
    return () => resultOf(runtime, run.id);
  }
  return grant && (() => carryOn(context, run, grant, items).then(() => resultOf(runtime, run.id)));
}
