import { resolve } from "node:path";
import { addSpend, NO_SPEND } from "../agent/meter.ts";
import {
  headingOf,
  itemResultOf,
  produceOf,
  proposalsWaiting,
  requireRun,
  sortedItems,
  waitingOf,
} from "../records/results.ts";
import { conversationOf, readInput } from "../records/run-input.ts";
import type { RunResult } from "../records/shown.ts";
import type { StoredRun } from "../records/summary.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { StoreKeeper } from "../runtime/store-keeper.ts";
import { type Asked, openQuestions } from "../store/questions.ts";

/** Returns the run with this id, or throws. It does not create a store if there is none. */
export async function namedRun(store: StoreKeeper, id: string): Promise<StoredRun> {
  return requireRun((await store.openIfAny())?.database, id);
}

export async function resultOf(
  { folder, store, harnesses }: Pick<Runtime, "folder" | "store" | "harnesses">,
  id: string,
): Promise<RunResult> {
  const run = await namedRun(store, id);
  const sql = (await store.open()).database;
  const input = await readInput(sql, run);
  const workspace = input.overrides.workspace ?? resolve(folder, (await harnesses.today()).harness.workspace);
  let spend = run.kind === "for-each" ? NO_SPEND : run.summary.spend;
  const items = await sortedItems(sql, id, (item) => {
    spend = addSpend(spend, item.summary.spend);
    return itemResultOf(item);
  });
  const asked: Asked[] = [];
  for (const each of [{ run: id, status: run.status }, ...items])
    if (each.status !== "done") asked.push(...(await openQuestions(sql, each.run)));
  const own = new Set([id, ...items.map((item) => item.run)]);
  const summary = {
    ...run.summary,
    spend,
    failedIf: [run.summary, ...items].find((one) => one.failedIf)?.failedIf,
  };
  return {
    ...headingOf({ ...run, summary }),
    ...produceOf(summary),
    workspace,
    items,
    remaining: run.summary.remaining ?? 0,
    conversation: conversationOf(input) ?? null,
    waiting: [...(await waitingOf(sql, asked)), ...(await proposalsWaiting(sql, own))],
  };
}
