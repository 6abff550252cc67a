// Each value in a report is escaped, so that it cannot act as markup or as a formula.
import type { ReportFormat } from "../harness/harness.ts";
import { render, type Template } from "../harness/templates.ts";
import type { StoredRun } from "../records/summary.ts";
import { csvCell, escapeHtml, escapeMarkdown } from "../table/formats/escape.ts";

export function renderReport(
  { template, format }: { template: Template; format: ReportFormat },
  variables: object,
): Promise<string> {
  if (format === "csv") return renderCsv(template, variables);
  return render(template, variables, format === "html" ? escapeHtml : escapeMarkdown);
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

/** A template for a job without items seldom expects a failure, so code says in the report that it is unfinished. */
export function markedIfUnfinished(text: string, format: ReportFormat, run: StoredRun): string {
  if (run.status === "done") return text;
  const { stage } = run.summary.progress;
  const warning = `This run is not finished: it is ${run.status}${stage ? ` at the stage ${stage}` : ""}. ${run.error}`;
  if (format === "csv") return `${text}${csvCell(warning)}\n`;
  if (format === "markdown") return `> **${escapeMarkdown(warning.trim())}**\n\n${text}`;
  const paragraph = `<p role="alert"><strong>${escapeHtml(warning)}</strong></p>`;
  return text.replace(/^(.*?<body[^>]*>)?/is, (opening) => `${opening}${paragraph}\n`);
}
