// A file that was dropped by mistake, and cannot be read, would stay in its job's table for ever.
import { cancel } from "../control/cancel.ts";
import { contentOf, type Item } from "../documents/item.ts";
import type { Job } from "../harness/harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { dropFolderOf, setAside } from "../items/drop-file.ts";
import { requireRun } from "../records/results.ts";
import { readItem } from "../records/run-input.ts";
import { findJob } from "../runs/find-job.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { validSetup } from "../runtime/setup.ts";
import { eraseResult } from "../store/erase.ts";
import { identityOf, strikeItem } from "../store/ledger.ts";
import type { Listed } from "../store/results.ts";
import type { Status } from "../store/runs.ts";
import { requireListed } from "./listed.ts";

export function isRemovable(job: Job, row: Listed, status: Status, item: Item | undefined): boolean {
  const isOpen = row.doneIn === 0 && row.decisions.length === 0;
  const isStopped = status === "blocked" || status === "cancelled";
  return isOpen && isStopped && dropFolderOf(job) !== undefined && !!item && !contentOf(item).ok;
}

/** Takes the item out of the table, and returns where its file has been moved, if it was still in the job's folder. */
export async function removeUnreadable(runtime: Runtime, id: string): Promise<{ movedTo: string | null }> {
  const setup = await validSetup(runtime);
  const { database } = await runtime.store.open();
  const [row, run] = [await requireListed(database, id), await requireRun(database, id)];
  const [job, item] = [findJob(setup.today, row.job), await readItem(database, run)];
  if (!item || !isRemovable(job, row, run.status, item))
    throw new PitwallError(
      "Only a file that could not be read, and that nobody has decided on, can be removed.",
    );
  const movedTo = setAside(setup, job, item.key, await identityOf(database, row.origin));
  await cancel(runtime, id);
  await database.transaction(async (sql) => {
    await eraseResult(sql, id);
    await strikeItem(sql, id);
  });
  return { movedTo };
}
