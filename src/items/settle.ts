// The status and the report of a job's run are worked out from its items, whichever process ends them.

import { withReport } from "../jobs/write-report.ts";
import type { Ending } from "../journal/replay.ts";
import type { ItemState } from "../records/results.ts";
import { requireRun, sortedItems, tallyItems } from "../records/results.ts";
import type { StoredRun } from "../records/summary.ts";
import { takeUp } from "../runs/claims.ts";
import { concluded } from "../runs/conclude.ts";
import type { Context } from "../runtime/runtime.ts";
import type { Stop } from "../store/lease.ts";
import { takersOf } from "../store/run-items.ts";
import type { Status } from "../store/runs.ts";

/** A job's run gets the first of these statuses that any of its items has. */
const RANK: Status[] = ["running", "failed", "blocked", "waiting", "done", "cancelled"];

/** `ending` is how the taking of items ended. A report that cannot be written fails the run, and does not throw. */
export async function sumUp(context: Context, run: StoredRun, ending: Ending): Promise<Stop> {
  const { items, spend } = await tallyItems(context.database, run.id);
  const summary = { ...run.summary, spend };
  // An exclusive job takes no more items while one waits for a person, so the job's run then waits too.
  const isHeldUp =
    ending.status === "failed" &&
    context.today.jobs.get(run.name)?.exclusive &&
    items.some(({ status }) => status === "waiting");
  const { status, error, waitingOn } = ending.status === "done" || isHeldUp ? endingOf(items) : ending;
  return concluded(
    context,
    run,
    await withReport(context, run, { status, error, waitingOn, summary }),
    items,
  );
}

/** Returns whether a job's run has only the error of one of its items, and none of its own. */
export function isItemsError(error: string | null): boolean {
  return /^\d+ of \d+ item/.test(error ?? "");
}

function endingOf(items: ItemState[]): Ending {
  const status = RANK.find((rank) => items.some((item) => item.status === rank)) ?? "done";
  const [first, ...others] = items.filter((item) => item.status === status);
  if (!first?.error || status === "running") return { status, error: null };
  const count = `${others.length + 1} of ${items.length} ${items.length === 1 ? "item" : "items"} ${status}`;
  return { status, error: `${count}. ${first.key}: ${first.error}` };
}

/**
 * Brings the status and report of a job's run up to date, unless another process holds that run. `isOvertaken` means
 * that a later run has taken all the items that this run had left.
 */
export async function settle(context: Context, id: string, isOvertaken = false): Promise<void> {
  const run = await requireRun(context.database, id);
  if (run.status === "cancelled") return void (await sumUp(context, run, run));
  const grant = await takeUp(context, run);
  if (!grant) return;
  const before = await statusesOf(context, id);
  if (isOvertaken) run.summary.remaining = 0;
  const error = "It stopped before it had taken each of its items. Resume it for the rest.";
  const short: Ending = run.status === "blocked" ? run : { status: "failed", error };
  const hasTakenAll = run.summary.remaining === 0 || run.status === "done";
  const stop = await sumUp(context, run, hasTakenAll ? { status: "done", error: null } : short);
  await context.leases.hold(grant).release(stop);
  // A process that ended an item meanwhile found this run held, and left the update to this process.
  if ((await statusesOf(context, id)) !== before) await settle(context, id, isOvertaken);
}

async function statusesOf({ database }: Context, run: string): Promise<string> {
  return (await sortedItems(database, run, ({ status }) => status)).join();
}

/** Settles every job's run that took one of these items, apart from `except`. Only an item's latest taker notifies. */
export async function settleTakers(context: Context, items: string[], except?: string): Promise<void> {
  const [takers, newest] = [new Set<string>(), new Set<string>()];
  for (const item of items) {
    const own = (await takersOf(context.database, item)).sort();
    for (const taker of own) takers.add(taker);
    newest.add(own.at(-1) ?? "");
  }
  for (const taker of takers)
    if (taker !== except) await settle(newest.has(taker) ? context : { ...context, notifies: false }, taker);
}
