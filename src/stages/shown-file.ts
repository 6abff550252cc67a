// Small models often show a corrected file in their reply, and call no tool to write it.
import { fromMarkdown } from "mdast-util-from-markdown";

/** A block that lacks more than this many of the file's lines counts as an excerpt. Saving it would lose the rest. */
const MOST_REPLACED = 5;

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
