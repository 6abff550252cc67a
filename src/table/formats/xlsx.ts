// Writes plain grids as an xlsx file, with typed cells, a frozen header and filters.
import type { Blob } from "node:buffer";
import type { Stream } from "node:stream";
import writeXlsxFile, { type CellObject, type Feature } from "write-excel-file/node";
import { getCellAddress } from "write-excel-file/utility";
import { areAmounts, asText, uniqueNames } from "../columns.ts";

/** These are Excel's limits. The header takes one row of a sheet. */
const [MOST_ROWS, LONGEST_TEXT, LONGEST_NAME, LONGEST_CHOICES] = [1_048_575, 32_767, 31, 255];
const CUT = " … (cut here, since a cell holds no more)";
const [NARROWEST, WIDEST] = [9, 50];
/** A longer text is not wrapped, since its row would fill the screen. */
const LONGEST_WRAPPED = 400;
const [POINTS_A_LINE, MOST_LINES] = [15, 10];
const COLOURS = { header: "#E4E8EE", warn: "#FFEFC2", bad: "#FAD9D7" };

export interface GridColumn {
  heading: string;
  /** A `date` is YYYY-MM-DD, and a `time` is in ISO 8601. Any other cell has the type of its value. */
  type?: string;
  /** What a person may pick from a list in each cell. */
  choices?: string[];
}

export interface GridCell {
  value: unknown;
  tone?: "warn" | "bad" | false;
}

export interface Grid {
  name: string;
  columns: GridColumn[];
  rows: GridCell[][];
}

export function xlsxOf(whole: Grid[]): Promise<Buffer> {
  const grids = whole.flatMap((grid) =>
    Array.from({ length: Math.ceil(grid.rows.length / MOST_ROWS) || 1 }, (_, part) => ({
      ...grid,
      rows: grid.rows.slice(part * MOST_ROWS, (part + 1) * MOST_ROWS),
    })),
  );
  // Excel keeps the name "History" for itself.
  const unique = uniqueNames(["history"]);
  const sheets = grids.map(({ name, columns, rows }) => {
    const formats = columns.map((_, at) => numberFormatOf(rows, at));
    const header = columns.map(
      ({ heading }): CellObject => ({
        ...textCell(heading),
        fontWeight: "bold",
        backgroundColor: COLOURS.header,
      }),
    );
    const widths = columns.map((column, at) => widthOf(column, rows, at));
    const body = rows.map((row) =>
      row.map(({ value, tone }, at) => {
        const cell = cellOf(value, columns[at]?.type, formats[at]);
        return tone ? { ...cell, backgroundColor: COLOURS[tone] } : cell;
      }),
    );
    const data = [header, ...body];
    for (const row of data)
      for (const [at, cell] of row.entries()) if (cell) cell.height = heightOf(cell, widths[at]);
    return {
      sheet: unique(name.replace(/[^\p{L}\p{N} ._-]/gu, "_").slice(0, LONGEST_NAME - " (99)".length) || "_"),
      data,
      columns: widths.map((width) => ({ width })),
      stickyRowsCount: 1,
      stickyColumnsCount: 1,
      orientation: "landscape" as const,
    };
  });
  return writeXlsxFile(sheets, {
    fontFamily: "Calibri",
    fontSize: 11,
    features: [filtersAndLists(grids)],
  }).toBuffer();
}

function cellOf(value: unknown, type: string | undefined, format: string | undefined): CellObject | null {
  // Amounts line up on the right. All else starts under its heading, where it cannot run into the next column's text.
  if (typeof value === "number")
    return {
      value,
      format,
      alignVertical: "top",
      ...(format === "0" ? { align: "left" } : { align: "right", indent: 1 }),
    };
  if (typeof value === "boolean") return { value, align: "left", alignVertical: "top" };
  const text = asText(value);
  if (text === "") return null;
  const date =
    type === "time" || (type === "date" && /^\d{4}-\d\d-\d\d$/.test(text)) ? new Date(text) : undefined;
  // Excel has no dates before 1900, and miscounts those of its first two months.
  if (!date?.toJSON()?.startsWith(text) || text < "1900-03") return textCell(text);
  return {
    value: date,
    format: type === "time" ? "yyyy-mm-dd hh:mm" : "yyyy-mm-dd",
    align: "left",
    alignVertical: "top",
  };
}

/** The format "@" keeps the cell a text when a person edits it, so that it becomes neither a formula nor a number. */
function textCell(whole: string): CellObject {
  const text = whole.length > LONGEST_TEXT ? whole.slice(0, LONGEST_TEXT - CUT.length) + CUT : whole;
  const escaped = (character: string): string =>
    `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`;
  // A workbook writes what XML cannot hold as _x0007_, so a text that looks like that has its underscore escaped.
  const value = text
    .replace(/\p{Cs}/gu, "\uFFFD")
    .replace(/_(?=x[\da-f]{4}_)|[^\P{Cc}\n\t]|[\uFFFD-\uFFFF]/giu, escaped);
  return {
    // The library looks texts up in a plain object, where it would find a text such as "constructor" already there.
    value: value in {} ? value.replace(/^./, escaped) : value,
    format: text.length <= 255 ? "@" : undefined,
    wrap: text.length <= LONGEST_WRAPPED,
    alignVertical: "top",
  };
}

/** Whole numbers are shown in full, and amounts with two decimals. No format hides a digit. */
function numberFormatOf(rows: GridCell[][], at: number): string | undefined {
  const numbers = rows.map((row) => row[at]?.value).filter((value) => typeof value === "number");
  if (numbers.every(Number.isInteger)) return "0";
  return areAmounts(numbers) ? "#,##0.00" : undefined;
}

function widthOf({ heading, type, choices = [] }: GridColumn, rows: GridCell[][], at: number): number {
  if (type === "time") return 18;
  const needed = (value: unknown): number => asText(value).length + (typeof value === "number" ? 5 : 2);
  // A heading leaves room for its filter's button, and a long one wraps.
  const least = Math.max(NARROWEST, Math.min(heading.length + 4, 18), ...choices.map(needed));
  return Math.min(
    WIDEST,
    rows.reduce((most, row) => Math.max(most, needed(row[at]?.value)), least),
  );
}

/** LibreOffice does not fit a row to its wrapped text on opening. The tallest cell gives a row its height. */
function heightOf({ value, wrap }: CellObject, width = WIDEST): number | undefined {
  if (!wrap) return undefined;
  const lines = String(value)
    .split("\n")
    .reduce((sum, line) => sum + Math.ceil((line.length || 1) / (width - 2)), 0);
  return lines > 1 ? POINTS_A_LINE * Math.min(lines, MOST_LINES) : undefined;
}

/** The library has neither filters nor lists of choices. In a sheet, both belong directly after its cells. */
function filtersAndLists(grids: Grid[]): Feature<Stream | Buffer | Blob> {
  function markupOf({ columns, rows }: Grid): string {
    const lists = columns.flatMap(({ choices = [] }, at) => {
      const list = choices.join();
      const fits = list !== "" && list.length <= LONGEST_CHOICES && !/[,"<&\p{Cc}]/u.test(choices.join(""));
      if (!fits || rows.length === 0) return [];
      const cells = `${getCellAddress(1, at)}:${getCellAddress(rows.length, at)}`;
      return `<dataValidation type="list" allowBlank="1" sqref="${cells}"><formula1>"${list}"</formula1></dataValidation>`;
    });
    const filter = `<autoFilter ref="A1:${getCellAddress(rows.length, columns.length - 1)}"/>`;
    return lists.length > 0
      ? `${filter}<dataValidations count="${lists.length}">${lists.join("")}</dataValidations>`
      : filter;
  }
  return {
    files: {
      transform: {
        "xl/worksheets/sheet{id}.xml": {
          transform: (xml, _, { sheetIndex }) =>
            xml.replace("</sheetData>", (end) => end + markupOf(grids[sheetIndex] as Grid)),
        },
      },
    },
  };
}
