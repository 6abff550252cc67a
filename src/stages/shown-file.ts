// Small models often show a corrected file in their reply, and call no tool to write it.
import { fromMarkdown } from "mdast-util-from-markdown";
import { askModel, type Respond } from "../agent/respond.ts";
import { textOfParts } from "../documents/parts.ts";
import type { Scope } from "../journal/scope.ts";
import type { ToolCall } from "../models/model.ts";
import { write } from "../tools/files/write.ts";
import { type Artifact, readArtifact } from "./artifact.ts";

/** A block that lacks more than this many of the file's lines counts as an excerpt. Saving it would lose the rest. */
const MOST_REPLACED = 5;

/** Treats a reply that shows the whole changed file in a code block as a call of Write. */
export function writingShownFile(artifact: Artifact, workspace: string): Respond {
  return async (scope, dialogue, objections) => {
    const turn = await askModel(scope, dialogue, objections);
    const { reply } = turn;
    const call = reply.calls.length === 0 && (await callToWriteShown(scope, artifact, reply.text, workspace));
    if (!call) return turn;
    const [made] = await dialogue.use(scope, [call]);
    return { reply, fault: made?.failed ? textOfParts(made.content) : undefined };
  };
}

async function callToWriteShown(
  scope: Scope,
  { path, append }: Artifact,
  reply: string,
  workspace: string,
): Promise<ToolCall | undefined> {
  const blocks = append ? [] : codeBlocks(reply);
  if (blocks.length === 0) return undefined;
  const shown = await scope.step(
    "shown",
    { effect: "none" },
    () => wholeFileAmong(blocks, readArtifact(workspace, path) ?? "") ?? null,
  );
  if (shown === null) return undefined;
  return { id: "shown", tool: write.name, args: JSON.stringify({ file_path: path, content: `${shown}\n` }) };
}

/** Returns the texts of the reply's fenced code blocks, leaving out a block that was cut off. */
export function codeBlocks(reply: string): string[] {
  return fromMarkdown(reply).children.flatMap((node) =>
    node.type === "code" && /\n\s*(```|~~~)$/.test(reply.slice(0, node.position?.end.offset))
      ? node.value
      : [],
  );
}

/** Returns the last block that holds the whole file with a change. */
export function wholeFileAmong(blocks: string[], file: string): string | undefined {
  const lines = linesOf(file);
  return blocks.findLast((block) => {
    const shown = linesOf(block);
    const kept = new Set(shown);
    const lost = lines.filter((line) => !kept.has(line)).length;
    return lines.length > 0 && lost <= Math.min(MOST_REPLACED, lines.length / 2) && `${shown}` !== `${lines}`;
  });
}

function linesOf(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trimEnd() || []);
}
