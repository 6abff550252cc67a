// An item that was taken from a result must not go on once a person has decided otherwise. Its run is cancelled, and
// it leaves the ledger, as if it had never been taken.

import type { Item } from "../documents/item.ts";
import type { Job } from "../harness/harness.ts";
import { readItem } from "../records/run-input.ts";
import type { Context, RunContext } from "../runtime/runtime.ts";
import { cancelRun } from "../store/cancellations.ts";
import type { Sql } from "../store/database.ts";
import { Cancelled } from "../store/lease.ts";
import { strikeItem } from "../store/ledger.ts";
import { findResult } from "../store/results.ts";
import { findRun, type Run, unfinishedRuns } from "../store/runs.ts";
import { settleTakers } from "./settle.ts";
import { decisionOf } from "./sources/results.ts";

const WITHDRAWN = "The decision on its result has changed since it was taken.";

/** A result that is not in the store, because it was pruned or this is a rehearsal, has not changed. */
async function isOutdated(sql: Sql, item: Item | undefined): Promise<boolean> {
  const listed = item?.result && (await findResult(sql, item.result.origin));
  return !!listed && decisionOf(listed) !== item?.result?.decision;
}

/** An item that was done before it was taken again has had its effect, so it stays taken. */
async function strikeIfNeverDone(sql: Sql, { id, origin }: Run): Promise<void> {
  if (!(await findResult(sql, origin))?.doneIn) await strikeItem(sql, id);
}

/** Withdraws the job's outdated items that no process is at work on, so that none of them waits or is tried again. */
export async function withdrawOutdated(context: Context, job: Job): Promise<void> {
  if (job.forEach?.kind !== "results") return;
  const { database } = context;
  const withdrawn: string[] = [];
  for (const run of await unfinishedRuns(database, "item", job.name)) {
    const item = await readItem(database, run);
    if (!(await isOutdated(database, item))) continue;
    await database.transaction(async (sql) => {
      const now = await findRun(sql, run.id);
      if (!now || now.held || now.status === "done") return;
      await cancelRun(sql, run.id, WITHDRAWN);
      await strikeIfNeverDone(sql, run);
      withdrawn.push(run.id);
    });
  }
  await settleTakers({ ...context, notifies: false }, withdrawn);
}

/** Call this whenever an item's run starts or goes on, since a person may approve it before any job has looked. */
export async function refuseIfOutdated({ database, lease, run, input }: RunContext<"item">): Promise<void> {
  if (!(await isOutdated(database, input.item))) return;
  await lease.write((sql) => strikeIfNeverDone(sql, run), { repeatable: true });
  throw new Cancelled(WITHDRAWN);
}
