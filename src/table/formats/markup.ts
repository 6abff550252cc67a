// Writes a report's outline as HTML or as Markdown.
import { escapeHtml, escapeMarkdown } from "./escape.ts";
import type { Block, Line } from "./outline.ts";

// A mail client drops a style sheet, so each element carries its own style. The sheet has only what paper needs.
const FONT =
  "font-family:'Segoe UI',Helvetica,Arial,sans-serif;font-size:14px;line-height:1.45;color:#1c2330";
const CELL = "padding:5px 8px;vertical-align:top;border-bottom:1px solid #d9dee6";
const QUIET = "color:#5b6575;font-size:12px";
const HEADINGS = {
  1: "font-size:24px;margin:0 0 10px",
  2: "font-size:18px;margin:28px 0 8px",
  3: "font-size:16px;margin:24px 0 6px",
};
const STYLES = {
  strong: "font-weight:600",
  warn: "background:#ffefc2;color:#6b4300;padding:0 3px",
  quote: "font-style:italic",
};
const FOR_PAPER = "@page{margin:14mm}h2,h3,h3+p{break-after:avoid}tr{break-inside:avoid}";

export function htmlOf(blocks: Block[]): string {
  const [title] = blocks.flatMap((block) => (block.kind === "heading" ? block.text : []));
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<title>${escapeHtml(title ?? "")}</title>
<style>${FOR_PAPER}</style>
</head>
<body style="margin:0;background:#fff">
<div style="max-width:960px;margin:0 auto;padding:20px;overflow-wrap:break-word;${FONT}">
${blocks.map(blockAsHtml).join("\n")}
</div>
</body>
</html>
`;
}

function blockAsHtml(block: Block): string {
  if (block.kind === "heading")
    return `<h${block.level} style="${HEADINGS[block.level]}">${escapeHtml(block.text)}</h${block.level}>`;
  if (block.kind === "text") return `<p style="margin:8px 0">${linesAsHtml(block.lines)}</p>`;
  const { headings, rows, figures = [], widths } = block;
  const style = (at: number): string => `${CELL};text-align:${figures[at] ? "right" : "left"}`;
  const head = headings.map((text, at) => {
    const width = widths ? `;width:${widths[at]}%` : "";
    return `<th scope="col" style="${style(at)};${QUIET};background:#f1f3f7${width}">${escapeHtml(text)}</th>`;
  });
  const body = rows.map(
    (cells) =>
      `<tr>${cells.map((lines, at) => `<td style="${style(at)}">${linesAsHtml(lines)}</td>`).join("")}</tr>`,
  );
  return `<table style="width:100%;border-collapse:collapse;${widths ? "table-layout:fixed;" : ""}${FONT}">
<thead><tr>${head.join("")}</tr></thead>
<tbody>
${body.join("\n")}
</tbody>
</table>`;
}

function linesAsHtml(lines: Line[]): string {
  const span = (style: string, text: string): string =>
    style ? `<span style="${style}">${escapeHtml(text)}</span>` : escapeHtml(text);
  return lines
    .map((line) => {
      // A browser would break a date or an invoice's number at its hyphen.
      const isWord = line.text.length <= 16 && /^\S+-\S+$/.test(line.text);
      const styles = [line.style && STYLES[line.style], isWord && "white-space:nowrap"];
      const main = span(styles.filter(Boolean).join(";"), textOf(line));
      return line.aside ? `${main} ${span(QUIET, line.aside)}` : main;
    })
    .join("<br>");
}

function textOf({ text, style }: Line): string {
  return style === "quote" ? `“${text}”` : text;
}

export function markdownOf(blocks: Block[]): string {
  return `${blocks.map(blockAsMarkdown).join("\n\n")}\n`;
}

function blockAsMarkdown(block: Block): string {
  if (block.kind === "heading")
    return `${"#".repeat(block.level)} ${escapeMarkdown(block.text).replace(/^(\d+)\\/, "$1")}`;
  if (block.kind === "text") return block.lines.map(lineAsMarkdown).join("  \n");
  const { headings, rows, figures = [] } = block;
  const body = rows.map((cells) => cells.map((lines) => lines.map(lineAsMarkdown).join("<br>")));
  return [headings.map(escapeMarkdown), headings.map((_, at) => (figures[at] ? "--:" : "---")), ...body]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

function lineAsMarkdown(line: Line): string {
  const text = escapeMarkdown(textOf(line)).trim();
  const main = text && (line.style === "strong" || line.style === "warn") ? `**${text}**` : text;
  const aside = escapeMarkdown(line.aside ?? "");
  return main && aside ? `${main} (${aside})` : main || aside;
}
