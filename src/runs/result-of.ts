import { resolve } from "node:path";
import {
  headingOf,
  itemResultOf,
  produceOf,
  proposalsWaiting,
  requireRun,
  sortedItems,
  totalSpend,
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
  const items = run.kind === "for-each" ? await sortedItems(sql, id) : [];
  const asked: Asked[] = [];
  for (const each of [run, ...items])
    if (each.status !== "done") asked.push(...(await openQuestions(sql, each.id)));
  const own = new Set([id, ...items.map((item) => item.id)]);
  const summary = run.kind === "for-each" ? { ...run.summary, spend: totalSpend(items) } : run.summary;
  return {
    ...headingOf({ ...run, summary }),
    ...produceOf(summary),
    workspace,
    items: items.map(itemResultOf),
    remaining: run.summary.remaining ?? 0,
    conversation: conversationOf(input) ?? null,
    waiting: [...(await waitingOf(sql, asked)), ...(await proposalsWaiting(sql, own))],
  };
}
