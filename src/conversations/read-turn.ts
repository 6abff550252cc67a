import { print } from "../harness/templates.ts";
import { requireRun } from "../records/results.ts";
import { readInput } from "../records/run-input.ts";
import { recordOf } from "../records/steps.ts";
import type { Sql } from "../store/database.ts";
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
