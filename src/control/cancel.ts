import { setTimeout as sleep } from "node:timers/promises";
import { PitwallError } from "../harness/pitwall-error.ts";
import { settle, settleTakers } from "../items/settle.ts";
import { requireRun } from "../records/results.ts";
import type { RunResult } from "../records/shown.ts";
import { namedRun, resultOf } from "../runs/result-of.ts";
import { currentUser } from "../runtime/person.ts";
import type { Context, Runtime } from "../runtime/runtime.ts";
import { anySetup } from "../runtime/setup.ts";
import { cancelRun, WITH_ITS_JOB } from "../store/cancellations.ts";
import { openItemsOf } from "../store/run-items.ts";

const CANCEL_WAIT_MS = 5000;

export async function cancel(runtime: Runtime, id: string, by = currentUser()): Promise<RunResult> {
  const run = await namedRun(runtime.store, id);
  const store = await runtime.store.open();
  const { database } = store;
  if (run.status === "done") throw new PitwallError(`Run ${id} is done, so there is nothing to cancel.`);
  const items = await database.transaction(async (sql) => {
    const open = (await openItemsOf(sql, id)).map((item) => item.id);
    const message = `${by} cancelled it.`;
    await cancelRun(sql, id, message);
    for (const item of open) await cancelRun(sql, item, message, WITH_ITS_JOB);
    return open;
  });
  // The process that holds the run soon sees the cancellation, and ends the run itself.
  for (let waited = 0; waited < CANCEL_WAIT_MS && (await requireRun(database, id)).held; waited += 50)
    await sleep(50);

  const context: Context = { ...(await anySetup(runtime)), ...store };
  if (run.kind === "for-each") await settle(context, id);
  await settleTakers(context, [id, ...items], id);
  return resultOf(runtime, id);
}
