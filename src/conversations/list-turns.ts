import { requireRun } from "../records/results.ts";
import type { StoreKeeper } from "../runtime/store-keeper.ts";
import { NEWEST } from "../store/runs.ts";
import { turnsBefore } from "../store/turns.ts";
import { saidIn } from "./read-turn.ts";
import type { Said } from "./transcript.ts";

export interface ShownTurn extends Omit<Said, "calls"> {
  run: string;
  error: string | null;
}

/** The newest turn comes first. */
export async function turnsOf(
  store: StoreKeeper,
  conversation: string,
  limit: number,
  before = NEWEST,
): Promise<ShownTurn[]> {
  const { database } = await store.open();
  const turns: ShownTurn[] = [];
  for (const run of await turnsBefore(database, conversation, before, limit)) {
    const { calls: _calls, ...said } = await saidIn(database, run);
    turns.unshift({ run, ...said, error: (await requireRun(database, run)).error });
  }
  return turns;
}
