// Each value in a report is escaped, so that it cannot act as markup or as a formula.
import type { Report } from "../harness/harness.ts";
import { render, type Template } from "../harness/templates.ts";
import type { StoredRun } from "../records/summary.ts";

export function renderReport({ template, format }: Report, variables: object): Promise<string> {
  if (!template) throw new Error("It has no template.");
  if (format === "csv") return renderCsv(template, variables);
  return render(template, variables, format === "html" ? escapeHtml : escapeMarkdown);
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes only what could act as Markdown. Lines are joined, since a break could end a table row or a quotation. */
function escapeMarkdown(text: string): string {
  return text
    .replace(/\s*[\p{Cc}\u2028\u2029]\s*/gu, " ")
    .replace(/[\\`*[\]|~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)/gu, "\\$&")
    .replaceAll("<", "&lt;")
    .replace(/^\s+/, " ")
    .replace(/^\s*(?:([#>=]|[-+](?!\d))|(\d+)([.)])(?=\s|$))/, (_, mark, digits, dot) =>
      mark ? `\\${mark}` : `${digits}\\${dot}`,
    );
}

const SLOT = /\uE000(\d+)\uE001/g;

/**
 * Whether a cell needs quotes depends on all of it, and a cell can hold several values. So the
 * template is rendered with slots for its values, split into cells, and only then filled.
 */
async function renderCsv(template: Template, variables: object): Promise<string> {
  const values: string[] = [];
  const fill = (text: string): string => text.replace(SLOT, (_, index) => values[index] ?? "");
  const frame = await render(template, variables, (text) => `\uE000${values.push(text) - 1}\uE001`);
  const { parse } = await import("csv-parse/sync");
  const [header = ""] = frame.trimStart().split("\n", 1);
  const delimiter = header.includes(";") && !header.includes(",") ? ";" : ",";
  const rows: string[][] = parse(frame, {
    delimiter,
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
  });
  return rows.map((row) => `${row.map((cell) => csvCell(fill(cell))).join(delimiter)}\n`).join("");
}

export function csvCell(text: string): string {
  // A spreadsheet would run a cell that starts with one of these characters as a formula.
  const isFormula = /^\s*[=+\-@]|^[\t\r]/.test(text) && !/^[-+]?\d+(\.\d+)?$/.test(text);
  const safe = isFormula ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** A template for a job without items seldom expects a failure, so code says in the report that it is unfinished. */
export function markedIfUnfinished(text: string, { format }: Report, run: StoredRun): string {
  if (run.status === "done") return text;
  const { stage } = run.summary.progress;
  const warning = `This run is not finished: it is ${run.status}${stage ? ` at the stage ${stage}` : ""}. ${run.error}`;
  if (format === "csv") return `${text}${csvCell(warning)}\n`;
  if (format === "markdown") return `> **${escapeMarkdown(warning.trim())}**\n\n${text}`;
  const paragraph = `<p role="alert"><strong>${escapeHtml(warning)}</strong></p>`;
  return text.replace(/^(.*?<body[^>]*>)?/is, (opening) => `${opening}${paragraph}\n`);
}
