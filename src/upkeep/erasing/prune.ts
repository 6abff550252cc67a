// The verb `prune` erases old runs. A job's run and its items are erased together, or not at all.

import { tallyItems } from "../../records/results.ts";
import { requirePerson } from "../../runtime/person.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { eraseRun, eraseUnusedVersions, runsEndedBefore } from "../../store/erase.ts";
import { strikeItem } from "../../store/ledger.ts";
import { takersOf } from "../../store/run-items.ts";
import { findRun } from "../../store/runs.ts";
import { eraseCopies, lastingCopies } from "./copies.ts";
import type { Forgotten } from "./forget.ts";

export interface Pruned extends Pick<Forgotten, "unreached"> {
  runs: number;
  items: number;
}

export async function prune(runtime: Runtime, days: number, isDry: boolean): Promise<Pruned> {
  requirePerson(runtime.folder, "start prune");
  const database = (await runtime.store.openIfAny())?.database;
  if (!database) return { runs: 0, items: 0, unreached: [] };
  const counts = await database.transaction(
    async (sql) => {
      const time = Date.now() - days * 24 * 60 * 60_000;
      const old = new Set(await runsEndedBefore(sql, time));
      const erased = { runs: 0, items: 0 };
      for (const id of [...old]) {
        const run = await findRun(sql, id);
        if (!run || run.kind === "item") continue;
        const { items } = await tallyItems(sql, id);
        if (!items.every((item) => old.has(item.id))) {
          old.delete(id);
          continue;
        }
        erased.runs++;
        for (const item of items) {
          // An item that a later run took up stays with that run.
          if ((await takersOf(sql, item.id)).some((taker) => taker > id || !old.has(taker))) continue;
          erased.items++;
          if (isDry) continue;
          // This item was never finished, so it leaves the ledger and the next run takes it again.
          if (item.status === "failed" || item.status === "blocked") await strikeItem(sql, item.id);
          await eraseRun(sql, item.id);
        }
        if (!isDry) await eraseRun(sql, id);
      }
      if (!isDry) await eraseUnusedVersions(sql, time);
      return erased;
    },
    { durable: true },
  );
  const place = { folder: runtime.folder, database };
  return { ...counts, unreached: isDry ? lastingCopies(place) : await eraseCopies(place) };
}
