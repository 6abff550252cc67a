// A table that is in no database, such as a CSV file or a job's results, in the form in which `Sql` loads it.
import type { Table } from "../../documents/tables/table.ts";
import { print } from "../../harness/templates.ts";

export type Cell = string | number | null;

export interface TypedTable {
  name: string;
  columns: { name: string; type: "TEXT" | "INTEGER" | "REAL" }[];
  rows: Cell[][];
}

/** The name by which a query knows a job's table. */
export const RESULTS = "results";

/** A job's table of results. Its columns can be had without reading all of it. */
export interface ResultsTable {
  columns(): Promise<TypedTable["columns"]>;
  read(): Promise<TypedTable>;
}

/** A number with a leading zero is a code, and is left as text. */
const WRITTEN = {
  ".": /^-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[,'’\u00a0\u202f]\d{3})+)(?:\.\d+)?$/,
  ",": /^-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[.'’\u00a0\u202f]\d{3})+)(?:,\d+)?$/,
};
const CURRENCY = /\s?\p{Sc}\s?/u;
/** A longer whole number is an id, whose last digits a floating-point number would lose. */
const TOO_LONG = /^-?\d{16,}$/;

type DecimalMark = keyof typeof WRITTEN;

/** Gives each column a type. A column is numeric if each of its cells is a number or empty, and an empty cell is NULL. */
export function typedTable(name: string, { columns, rows }: Table): TypedTable {
  const texts = columns.map((column) => rows.map(({ fields }) => print(fields[column])));
  const marks = texts.map(marksThatFit);
  // "1,200" fits both marks, so the columns that fit only one decide.
  const [usual, rival] = new Set(marks.flatMap((fitting) => (fitting.length === 1 ? fitting : [])));
  const cells = texts.map((column, at): Cell[] => {
    const [only, other] = marks[at] ?? [];
    const hasComma = column.some((text) => text.includes(","));
    const mark = other ? (rival ? undefined : usual) || (hasComma ? undefined : only) : only;
    return column.map((text) => (text === "" ? null : mark ? numberOf(text, mark) : text));
  });
  return {
    name,
    columns: columns.map((column, at) => ({ name: column, type: typeOf(cells[at] ?? []) })),
    rows: rows.map((_, row) => cells.map((column) => column[row] ?? null)),
  };
}

/** Amounts in several currencies must not be added up, so they fit no mark. */
function marksThatFit(column: string[]): DecimalMark[] {
  const filled = column.filter(Boolean);
  if (new Set(filled.flatMap((text) => CURRENCY.exec(text)?.[0].trim() ?? [])).size > 1) return [];
  const fits = (text: string, mark: DecimalMark): boolean =>
    WRITTEN[mark].test(text.replace(CURRENCY, "")) && !TOO_LONG.test(text);
  return ([".", ","] as const).filter((mark) => filled.every((text) => fits(text, mark)));
}

function numberOf(text: string, mark: DecimalMark): number {
  return Number(text.replace(mark === "." ? /[^\d.-]/g : /[^\d,-]/g, "").replace(",", "."));
}

function typeOf(cells: Cell[]): TypedTable["columns"][number]["type"] {
  if (!cells.some((cell) => typeof cell === "number")) return "TEXT";
  return cells.every((cell) => cell === null || Number.isInteger(cell)) ? "INTEGER" : "REAL";
}
