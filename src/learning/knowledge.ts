// The accepted knowledge that one agent may be shown.
import type { Setting } from "../agent/setting.ts";
import type { Agent } from "../harness/harness.ts";
import { mayReadHarnessFile } from "../policy/decide.ts";
import type { Note } from "./recall.ts";

const RECALLED = 5;

/** Returns the knowledge that goes at the head of a turn's prompt, which is empty if nothing bears on `message`. */
export async function knowledgeFor(agent: Agent, message: string, setting: Setting): Promise<string> {
  const notes = await notesOpenTo(agent, setting);
  if (notes.length === 0) return "";
  const found = await (await import("./recall.ts")).recall(notes, message, RECALLED);
  return found.length > 0 ? (await import("./words.ts")).recalled(found) : "";
}

/** A file in a `context` is in this agent's prompt already, or is another agent's own. */
export async function notesOpenTo(agent: Agent, { harness, policy }: Setting): Promise<Note[]> {
  const owned = new Set(
    [harness, ...harness.agents.values()].flatMap(({ context }) => context.map(({ path }) => path)),
  );
  const paths = Object.keys(harness.files).filter(
    (path) => /^knowledge\/(?!jobs\/|readme\.md$).*\.(md|txt)$/i.test(path) && !owned.has(path),
  );
  if (paths.length === 0) return [];
  const rules = await policy([agent]);
  return paths.flatMap((path) =>
    mayReadHarnessFile(rules, path) ? { path, text: harness.files[path] ?? "" } : [],
  );
}
