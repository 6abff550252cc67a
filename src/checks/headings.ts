import { parseMarkdown, plainText } from "../harness/markdown.ts";

/** Returns a problem for each title that is not a heading with text under it. A heading in a code block does not count. */
export function missingHeadings(text: string, wanted: string[]): string[] {
  const nodes = parseMarkdown({ file: "", line: 1, text });
  if (nodes.length === 1 && nodes[0]?.type === "code")
    return ["The whole text is in a code block, where a heading is none. Write it without the ``` lines."];
  return wanted.flatMap((title) => {
    const index = nodes.findIndex(
      (node) => node.type === "heading" && keyOf(plainText(node)) === keyOf(title),
    );
    const heading = nodes[index];
    if (heading?.type !== "heading")
      return `The heading "${title}" is missing. Write it as "## ${title.replace(/^#+\s*/, "")}".`;
    const after = nodes.slice(index + 1);
    const end = after.findIndex((node) => node.type === "heading" && node.depth <= heading.depth);
    const under = after
      .slice(0, end < 0 ? undefined : end)
      .filter(({ type }) => type !== "heading" && type !== "html");
    return under.some((node) => /[\p{L}\p{N}]/u.test(plainText(node)))
      ? []
      : `There is no text under the heading "${title}".`;
  });
}

/** Turns "2. Acceptance criteria:" into "acceptance criteria". */
function keyOf(title: string): string {
  return title
    .normalize()
    .toLowerCase()
    .replace(/^[#\s]*(\d+[.)]\s+)?|[\s:.]+$/g, "")
    .replace(/\s+/g, " ");
}
