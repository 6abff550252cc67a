// A document's text, with its quotes marked. It is only ever text: no address in it is a link, and no tag is read.
import type { ComponentChild, JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { LINK } from "../../../src/documents/markup.ts";
import { type Block, blocksIn } from "./blocks.ts";
import { type Marked, overlap, reveal, type Span } from "./passages.ts";

/** A longer text, of about a hundred pages, takes a browser too long to set. It is shown as it stands. */
const LONGEST_SET = 300_000;
const BOLD = /\*\*(?=\S)([^*\n]{1,500})(?<=\S)\*\*/g;

/** With `isRaw`, the text is as the model was given it. Otherwise it is set with headings, lists and tables. */
export function DocumentText({ marked, isRaw }: { marked: Marked; isRaw: boolean }): JSX.Element {
  const { document, pages, quoted, shown } = marked;
  const own = useRef<HTMLDivElement>(null);
  useEffect(() => reveal(own.current?.querySelector("mark.shown")), [shown, isRaw]);
  // A long text takes a while to set, and a result's page is drawn again at each change in the store.
  const content = useMemo(
    () =>
      pages.map((page, index) => (
        <div key={page.from}>
          {pages.length > 1 && <p class="quiet small page-number">Page {index + 1}</p>}
          {isRaw || document.text.length > LONGEST_SET ? (
            <p class="prose raw">{withMarks(marked, page)}</p>
          ) : (
            blocksIn(document.text, page, document.isUnwrapped).map((block) => elementOf(marked, block))
          )}
        </div>
      )),
    [document, JSON.stringify(quoted), shown, isRaw],
  );
  return (
    <div ref={own} class="set-text">
      {content}
    </div>
  );
}

function elementOf(marked: Marked, block: Block): JSX.Element {
  switch (block.kind) {
    case "heading":
      return <h3>{inline(marked, block.span)}</h3>;
    case "paragraph":
      // In Markdown, the end of a line within a paragraph is only a space.
      return <p class={/\.md$/i.test(marked.document.name) ? "" : "prose"}>{inline(marked, block.span)}</p>;
    case "item": {
      const bullet = marked.document.text.slice(block.bullet.from, block.bullet.to);
      return (
        <p class="item">
          <span class="prose">{bullet.replace(/[-*]/, "•")}</span> <span>{inline(marked, block.span)}</span>
        </p>
      );
    }
    case "table":
      return (
        <table>
          <tbody>
            {block.rows.map((cells, row) => {
              const Cell = block.hasHead && row === 0 ? "th" : "td";
              return (
                <tr key={row}>
                  {cells.map((cell, column) => (
                    <Cell key={column}>{inline(marked, cell)}</Cell>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      );
  }
}

/** Bold words lose their stars, and a link's address shows only when it is pointed at. */
function inline(marked: Marked, span: Span): ComponentChild[] {
  const text = marked.document.text.slice(span.from, span.to);
  const links = [...text.matchAll(LINK)].filter(([link]) => link.endsWith(")"));
  const parts: ComponentChild[] = [];
  let from = span.from;
  for (const { 0: whole, 1: words = "", index } of [...links, ...text.matchAll(BOLD)].sort(
    (a, b) => a.index - b.index,
  )) {
    const [start, isLink] = [span.from + index, whole.startsWith("[")];
    if (start < from) continue;
    const first = start + (isLink ? 1 : 2);
    const inner = inline(marked, { from: first, to: first + words.length });
    parts.push(
      withMarks(marked, { from, to: start }),
      isLink ? <u title={whole.slice(words.length + 3, -1)}>{inner}</u> : <strong>{inner}</strong>,
    );
    from = start + whole.length;
  }
  return [...parts, withMarks(marked, { from, to: span.to })];
}

function withMarks({ document, quoted, shown }: Marked, { from, to }: Span): ComponentChild[] {
  const passages = [...quoted, ...(shown ? [shown] : [])].filter((passage) => overlap(passage, { from, to }));
  const inside = passages
    .flatMap((passage) => [passage.from, passage.to])
    .filter((cut) => from < cut && cut < to);
  const cuts = [...new Set([from, ...inside])].sort((a, b) => a - b);
  return cuts.map((cut, index) => {
    const piece = { from: cut, to: cuts[index + 1] ?? to };
    const text = document.text.slice(piece.from, piece.to);
    if (!text || !passages.some((passage) => overlap(passage, piece))) return text;
    return (
      <mark key={cut} class={shown && overlap(shown, piece) ? "shown" : ""}>
        {text}
      </mark>
    );
  });
}
