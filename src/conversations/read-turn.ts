import { print } from "../harness/templates.ts";
import { requireRun } from "../records/results.ts";
import { readInput } from "../records/run-input.ts";
import { recordOf } from "../records/steps.ts";
import type { StoreKeeper } from "../runtime/store-keeper.ts";
import type { Sql } from "../store/database.ts";
import { NEWEST } from "../store/runs.ts";
import { turnsBefore } from "../store/turns.ts";
import type { Said } from "./transcript.ts";

const [ARGUMENTS, RESULT] = [300, 200];
const REFUSED = "[A hook refused this message.]";

/** Returns a turn without its calls, because finding those means reading the whole journal. */
export async function saidIn(sql: Sql, id: string): Promise<Said> {
  const run = await requireRun(sql, id);
  const { output, agent = run.name, isRefused } = run.summary;
  const input = await readInput(sql, run);
  const prompt = isRefused ? REFUSED : input.kind === "ask" ? input.prompt : "";
  return {
    prompt,
    agent,
    status: run.status,
    reply: output === null || output === undefined ? null : print(output),
    calls: [],
  };
}

export async function saidAndDoneIn(sql: Sql, id: string): Promise<Said> {
  const { steps } = await recordOf(sql, await requireRun(sql, id));
  const brief = (text: string, most: number): string =>
    text.replace(/\s+/g, " ").slice(0, most) + (text.length > most ? "…" : "");
  const calls = steps.flatMap(({ kind, input, status, text }) => {
    if (kind !== "tool") return [];
    const { tool, args } = input as { tool: string; args: string };
    return `${tool} ${brief(args, ARGUMENTS)} (${status}) ${brief(text ?? "", RESULT)}`;
  });
  return { ...(await saidIn(sql, id)), calls };
}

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
