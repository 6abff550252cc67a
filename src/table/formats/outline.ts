// What Pitwall's own report says, and in which order. markup.ts writes these blocks as HTML or as Markdown.
import { areAmounts, asText, type Column, hasRubric, isVerdict, partOf, verdictChoices } from "../columns.ts";
import { doubtsOf, marksOf } from "../doubts.ts";
import { type Evidence, evidenceIn, notesIn, remarkOn } from "../evidence.ts";
import type { Table } from "../open-table.ts";
import type { Entry, ResultRow } from "../table.ts";

/** The overview has to fit a page. Each item's own section has all its values. */
const [MOST_COLUMNS, LONGEST_CELL] = [7, 40];

/** A line of a cell or a paragraph. `aside` follows the text, in a quieter type. */
export interface Line {
  text: string;
  style?: "strong" | "warn" | "quote";
  aside?: string;
}

export type Block =
  | { kind: "heading"; level: 1 | 2 | 3; text: string }
  | { kind: "text"; lines: Line[] }
  /** `figures` says which columns hold numbers. */
  | { kind: "table"; headings: string[]; rows: Line[][][]; figures?: boolean[]; widths?: number[] };

export interface About {
  date: string;
  /** How many items the run has found and not yet taken. */
  remaining: number;
}

type Shown = Pick<Table, "job" | "columns">;

const heading = (level: 1 | 2 | 3, text: string): Block => ({ kind: "heading", level, text });
const paragraph = (lines: Line[]): Block[] => (lines.length > 0 ? [{ kind: "text", lines }] : []);
const plain = (value: unknown, style?: Line["style"]): Line[] =>
  asText(value)
    .split("\n")
    .map((text) => ({ text, style }));
const nameOf = ({ key, run }: ResultRow): string => key ?? run;

/** `entries` are in the order of their rank. */
export function outlineOf(table: Shown, entries: Entry[], { date, remaining }: About): Block[] {
  const { job } = table;
  const rows = entries.map(({ row }) => row);
  const models = [...new Set(rows.flatMap((row) => row.models))];
  const warnings = [
    models.some((model) => model.startsWith("script/")) &&
      "Scripted demo: these replies came from a file. They are not a model's work.",
    remaining > 0 && `This run is not finished. Items that it has not taken yet: ${remaining}.`,
  ];
  const top = [
    heading(1, `${job.name}, ${date}`),
    ...paragraph(warnings.flatMap((text) => (text ? plain(text, "warn") : []))),
  ];
  const end = paragraph(models.length > 0 ? [{ text: "", aside: `Answered by ${models.join(", ")}.` }] : []);
  if (entries.length === 1 && entries[0]?.row.key === null)
    return [...top, ...detailOf(table, entries[0]), ...end];

  const done = entries.filter(({ row }) => row.status === "done");
  const isScored = hasRubric(table.columns);
  return [
    ...top,
    ...paragraph(plain(summaryOf(table, rows))),
    ...overviewOf(
      table,
      done.map(({ row }) => row),
      isScored,
    ),
    ...doubtTable(
      isScored ? "Not scored" : "Not done",
      rows.filter(({ status }) => status !== "done"),
    ),
    ...doubtTable(
      "To check",
      done.map(({ row }) => row),
    ),
    ...(done.length > 0 ? [heading(2, "Each item")] : []),
    ...done.flatMap((entry, place) => [
      heading(3, `${isScored ? `${place + 1}. ` : ""}${nameOf(entry.row)}`),
      ...detailOf(table, entry),
    ]),
    ...end,
  ];
}

function summaryOf({ job }: Shown, rows: ResultRow[]): string {
  const verdicts = verdictChoices(job);
  const counts = new Map<string, number>();
  for (const { status, verdict } of rows) {
    // "3 true" would say nothing.
    const name = status === "done" && verdict && !verdicts.includes("true") ? verdict : status;
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const parts = [...counts].map(([name, count]) => `${count} ${name}`);
  return `${rows.length} ${rows.length === 1 ? "item" : "items"}${parts.length > 0 ? `: ${parts.join(", ")}` : ""}.`;
}

function overviewOf({ job, columns }: Shown, rows: ResultRow[], isScored: boolean): Block[] {
  if (rows.length === 0) return [];
  type Part = [heading: string, cell: (row: ResultRow, place: number) => Line[], isFigure?: boolean];
  const isBrief = ({ name, type }: Column): boolean =>
    type !== "records" &&
    rows.some(({ values }) => values[name] !== null) &&
    rows.every(({ values }) => asText(values[name]).length <= LONGEST_CELL);
  const answersFirst = columns.toSorted((a, b) => Number(a.source === "row") - Number(b.source === "row"));
  const shown = answersFirst.filter(isBrief).slice(0, MOST_COLUMNS);
  const hasOwnVerdict =
    rows.some(({ verdict }) => verdict) && !columns.some((column) => isVerdict(job, column));
  const parts: (Part | false)[] = [
    isScored && ["#", (_, place) => plain(place + 1), true],
    [
      "Item",
      (row) => [...plain(nameOf(row), "strong"), ...(marksOf(row) ? plain(marksOf(row), "warn") : [])],
    ],
    hasOwnVerdict && ["Verdict", ({ verdict }) => plain(verdict)],
    isScored && ["Total", ({ total }) => plain(total, "strong"), true],
    ...shown.map(({ name, title, type }): Part => {
      const numbers = rows.map(({ values }) => values[name]).filter((value) => typeof value === "number");
      const isAmount = areAmounts(numbers);
      const textOf = (value: unknown): unknown =>
        isAmount && typeof value === "number" ? value.toFixed(2) : value;
      return [
        title,
        (row) => plain(textOf(row.values[name]), row.ambiguous.includes(name) ? "warn" : undefined),
        type === "number",
      ];
    }),
    rows.some(({ decision }) => decision) && ["Decision", ({ decision }) => plain(decision?.verdict)],
  ];
  const present = parts.filter((part) => part !== false);
  return [
    {
      kind: "table",
      headings: present.map(([text]) => text),
      figures: present.map(([, , isFigure = false]) => isFigure),
      rows: rows.map((row, place) => present.map(([, cell]) => cell(row, place))),
    },
  ];
}

function doubtTable(title: string, results: ResultRow[]): Block[] {
  const rows = results.flatMap((row) =>
    doubtsOf(row).map(({ mark, text }) => [plain(nameOf(row), "strong"), plain(mark, "warn"), plain(text)]),
  );
  const table: Block = { kind: "table", headings: ["Item", "Mark", "Why"], rows, widths: [28, 14, 58] };
  return rows.length > 0 ? [heading(2, title), table] : [];
}

function detailOf({ job, columns }: Shown, { row, stages }: Entry): Block[] {
  const { verdict, total, decision, values } = row;
  const evidence = evidenceIn(columns, stages);
  const rows = columns.flatMap((column): Line[][][] => {
    const own = evidence.filter((each) => each.column === column);
    const value = values[column.name];
    if (column.source === "output" || row.status !== "done" || row.withheld) return [];
    if (column.each && Array.isArray(value) && value.length > 0) return recordRows(column, value, own);
    const scale =
      column.source === "criterion" && value !== null ? `of ${column.choices?.at(-1)}` : undefined;
    const cell =
      asText(value) === ""
        ? [{ text: "", aside: "none" }]
        : scale
          ? [{ text: asText(value), aside: scale }]
          : plain(value);
    return [[plain(column.title, "strong"), cell, linesOf(own)]];
  });
  const hasEvidence = evidence.length > 0;
  const table: Block = {
    kind: "table",
    headings: hasEvidence ? ["What", "Value", "Evidence"] : ["What", "Value"],
    widths: hasEvidence ? [20, 22, 58] : [20, 80],
    rows: hasEvidence ? rows : rows.map((cells) => cells.slice(0, 2)),
  };
  const output = columns.find(({ source }) => source === "output");
  const prose = output ? asText(values[output.name]) : "";
  return [
    ...paragraph([
      ...(total === null ? [] : plain(`${verdict ? `${verdict}, ` : ""}${total} in all`, "strong")),
      ...(decision ? [{ text: `${decision.by} decided: ${decision.verdict}.`, aside: decision.note }] : []),
      ...doubtsOf(row).flatMap(({ mark, text }) => plain(`${mark}: ${text}`, "warn")),
    ]),
    ...(rows.length > 0 ? [table] : []),
    ...paragraph(notesIn(job, stages).flatMap(([name, text]) => plain(`${name}: ${text}`))),
    ...prose.split(/\n\s*\n/).flatMap((text) => (text ? paragraph(plain(text)) : [])),
  ];
}

function recordRows({ title, each = [] }: Column, records: unknown[], evidence: Evidence[]): Line[][][] {
  const byRecord = records.map((): Evidence[] => []);
  for (const one of evidence) byRecord[one.within?.index ?? 0]?.push(one);
  return records.map((record, index) => [
    plain(`${title} ${index + 1}`, "strong"),
    each.flatMap(({ name }) => plain(`${name}: ${asText(partOf(record, name))}`)),
    linesOf(byRecord[index] ?? []),
  ]);
}

/** The values of one record often rest on one quote, which is shown once. */
function linesOf(evidence: Evidence[]): Line[] {
  const quotes = evidence
    .flatMap((each) => each.quotes)
    .map((quote): Line => {
      const aside = [quote.file, `page ${quote.page}`, remarkOn(quote)].filter(Boolean).join(", ");
      return { text: quote.text, style: "quote", aside };
    });
  return [
    ...evidence.flatMap(({ reason }) => (reason ? plain(reason) : [])),
    ...new Map(quotes.map((line) => [JSON.stringify(line), line])).values(),
  ];
}
