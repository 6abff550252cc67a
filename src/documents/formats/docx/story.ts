// DOC and RTF store a flat run of text, with marks where a paragraph, a cell or a row ends. A `Story` is one such run,
// such as the body or a header, and builds the tree that `compose` takes.
import { MAX_MARKUP_NESTING, Refusal, TOO_DEEP, tooManyElements } from "../../limits.ts";
import { type Element, element } from "../xml.ts";
import { cell, type Layout, type Look, paragraph, run, valued } from "./compose.ts";
import type { Background } from "./styles.ts";

/** A row says how its cells look. `edge` is a cell's right edge, in twentieths of a point. */
export type CellLayout = { edge: number; fill?: Background };

/** A tick box or a drop-down list on a form. A ticked box has `chosen` 1. */
export type FormField = { isBox: boolean; chosen: number; entries: string[] };

/** A table that has not ended yet, with the cells of its current row, and the blocks of its current cell. */
interface Table {
  rows: { cells: Element[][]; layouts: CellLayout[] }[];
  cells: Element[][];
  blocks: Element[];
}

export const TWIPS_A_POINT = 20;
/** In a form's field, the result that means "as the default". */
export const UNSET = 25;
/** Edges that lie closer than this belong to the same column. */
const SAME_EDGE = 30;

/** About how many elements a run or a paragraph becomes. */
const ELEMENTS_A_PIECE = 5;

/** Holds a file with this many runs and paragraphs to the limit that it would have as a DOCX. */
export function limitPieces(pieces: number): void {
  const excess = tooManyElements(pieces * ELEMENTS_A_PIECE);
  if (excess) throw new Refusal(excess);
}

export class Story {
  readonly #blocks: Element[] = [];
  /** The outermost comes first. */
  readonly #tables: Table[] = [];
  #runs: Element[] = [];
  #fieldStart: Element | undefined;

  get isMidParagraph(): boolean {
    return this.#runs.length > 0;
  }

  add(look: Look, content: string | Element): void {
    this.#runs.push(run(look, content));
  }

  /** A field has an instruction between `begin` and `separate`, and then its result until `end`. */
  markField(step: "begin" | "separate" | "end", look: Look = {}): void {
    const mark = element("fldChar", { fldCharType: step });
    if (step === "begin") this.#fieldStart = mark;
    this.add({ ...look, isDeleted: false }, mark);
  }

  instruct(instruction: string): void {
    this.add({}, element("instrText", {}, [], instruction));
  }

  /** Makes the field that began last a field of a form. */
  setForm({ isBox, chosen, entries }: FormField): void {
    const settings = isBox
      ? element("checkBox", {}, valued("checked", chosen))
      : element("ddList", {}, [
          ...valued("result", chosen),
          ...entries.flatMap((each) => valued("listEntry", each)),
        ]);
    this.#fieldStart?.children.push(element("ffData", {}, [settings]));
  }

  /** `depth` is the number of tables that the paragraph is in. */
  endParagraph(layout: Layout, depth: number): void {
    this.addBlock(paragraph(this.#runs, layout), depth);
    this.#runs = [];
  }

  addBlock(block: Element, depth = 0): void {
    (this.#tableAt(depth)?.blocks ?? this.#blocks).push(block);
  }

  endCell(depth: number): void {
    const table = this.#tableAt(depth);
    table?.cells.push(table.blocks.splice(0));
  }

  endRow(depth: number, layouts: CellLayout[]): void {
    const table = this.#tableAt(depth);
    table?.rows.push({ cells: table.cells.splice(0), layouts });
  }

  end(layout: Layout = {}): Element[] {
    if (this.isMidParagraph) this.endParagraph(layout, 0);
    this.#tableAt(0);
    return this.#blocks;
  }

  /** Ends the tables that lie deeper. Text in a cell or a row that was never ended is kept. */
  #tableAt(depth: number): Table | undefined {
    if (depth > MAX_MARKUP_NESTING) throw new Refusal(TOO_DEEP);
    while (this.#tables.length < depth) this.#tables.push({ rows: [], cells: [], blocks: [] });
    while (this.#tables.length > Math.max(depth, 0)) {
      const { rows, cells, blocks } = this.#tables.pop() as Table;
      const table = element("tbl", {}, [...rowsOf(rows), ...cells.flat(), ...blocks]);
      (this.#tables.at(-1)?.blocks ?? this.#blocks).push(table);
    }
    return this.#tables.at(-1);
  }
}

/** A cell spans several columns if other rows have edges inside it. */
function rowsOf(rows: Table["rows"]): Element[] {
  const edges = rows.flatMap(({ layouts }) => layouts.map(({ edge }) => edge)).sort((a, b) => a - b);
  const columnAt = new Map<number | undefined, number>();
  let column = 0;
  for (const [index, edge] of edges.entries())
    columnAt.set(edge, edge - (edges[index - 1] ?? -Infinity) < SAME_EDGE ? column : ++column);
  return rows.map(({ cells, layouts }) => {
    const end = (index: number): number => columnAt.get(layouts[index]?.edge) ?? 0;
    return element(
      "tr",
      {},
      cells.map((blocks, index) => cell(blocks, layouts[index]?.fill, end(index) - end(index - 1))),
    );
  });
}

/** DOC and RTF store a colour as a number whose lowest byte is red. */
export function hexOfBgr(colour: number): string {
  return Buffer.from([colour, colour >> 8, colour >> 16]).toString("hex");
}
