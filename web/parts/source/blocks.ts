// Finds the headings, lists and tables in a document's text. The readers of all formats write these in the same few ways.
import type { Span } from "./passages.ts";

export type Block =
  | { kind: "paragraph" | "heading"; span: Span }
  | { kind: "item"; span: Span; bullet: Span }
  | { kind: "table"; rows: Span[][]; hasHead: boolean };

const HEADING = /^#{1,6} +(?=\S)/;
const BULLET = /^( *(?:[-*•]|\d{1,3}[.)]))[ \t]+(?=\S)/;
const PIPED = /^\|.*\|\s*$/;
const RULE_OF_TABLE = /^\|[ :]*--[\s:|-]*$/;

/** With `isUnwrapped`, each line is a paragraph. Otherwise a paragraph runs on to the next empty line. */
export function blocksIn(text: string, page: Span, isUnwrapped: boolean): Block[] {
  const blocks: Block[] = [];
  let [from, open] = [page.from, undefined as Block | undefined];
  for (const line of text.slice(page.from, page.to).split("\n")) {
    const span = { from, to: from + line.length };
    from = span.to + 1;
    const [heading, bullet] = [HEADING.exec(line), BULLET.exec(line)];
    const rest = (opening: string): Span => ({ from: span.from + opening.length, to: span.to });
    let block: Block | undefined;
    if (line.trim() === "") open = undefined;
    else if (heading) block = { kind: "heading", span: rest(heading[0]) };
    else if (bullet)
      block = {
        kind: "item",
        span: rest(bullet[0]),
        bullet: { from: span.from, to: rest(bullet[1] ?? "").from },
      };
    else if (open?.kind === "table" && open.rows.length === 1 && RULE_OF_TABLE.test(line))
      open.hasHead = true;
    else if (PIPED.test(line) || /\S\t|^\t.*\t/.test(line)) {
      if (open?.kind === "table") open.rows.push(cellsOf(line, span.from));
      else block = { kind: "table", rows: [cellsOf(line, span.from)], hasHead: false };
    } else if (!isUnwrapped && (open?.kind === "paragraph" || (open?.kind === "item" && /^\s/.test(line))))
      open.span.to = span.to;
    else block = { kind: "paragraph", span };
    if (block) blocks.push(block);
    open = block ?? open;
  }
  return blocks;
}

function cellsOf(line: string, start: number): Span[] {
  const isPiped = PIPED.test(line);
  let from = start;
  const cells = line.split(isPiped ? /(?<!\\)\|/ : "\t").map((cell) => {
    const span = { from: from + cell.length - cell.trimStart().length, to: from + cell.trimEnd().length };
    from += cell.length + 1;
    return span;
  });
  return isPiped ? cells.slice(1, -1) : cells;
}
