// DOC, RTF, ODT and PPTX are read by restating them in the elements of a DOCX. So one set of rules decides what a
// person sees and how it is written down, and a passage is the same in every format.
import type { Document } from "../../document.ts";
import { type Element, element } from "../xml.ts";
import { EMU_A_POINT } from "./drawings.ts";
import { listCounter } from "./lists.ts";
import { type Background, property, Styles } from "./styles.ts";
import { paginate, type Reading, wordText } from "./text.ts";

/** How a run of text looks. Colours are six hex digits. */
export interface Look {
  isHidden?: boolean;
  isStruck?: boolean;
  /** A tracked deletion. */
  isDeleted?: boolean;
  isRaised?: boolean;
  points?: number;
  /** The width of the letters, as a percentage of the usual. */
  width?: number;
  font?: string;
  colour?: string;
  fill?: Background;
  /** Unlike on a `fill`, text with no colour of its own stays black on a highlight. */
  highlight?: string;
}

export interface Layout {
  /** The bullet or number, with a space after it. */
  label?: string;
  /** In place of a label, the paragraph's place in `Parts.numbering`. */
  list?: { id: number; depth: number };
  fill?: Background;
  startsPage?: boolean;
  /** The paragraph's end is a tracked deletion, so the next paragraph continues it. */
  runsOn?: boolean;
}

export interface Shape {
  /** The height, in points. */
  points: number;
  isPicture?: boolean;
  isFilled?: boolean;
  floats?: boolean;
  /** The paragraphs and tables of a text box. */
  blocks?: Element[];
}

/** Each part is a list of paragraphs and tables. */
export interface Parts {
  headers: Element[][];
  body: Element[];
  /** A note's index here is the number that `noteMark` was given. */
  notes: Element[][];
  footers: Element[][];
  pageColour?: string;
  numbering?: Element;
}

export const LINE_BREAK: Element = element("br");
export const PAGE_BREAK: Element = element("br", { type: "page" });
/** Where the program that saved the file saw a page end. */
export const SEEN_BREAK: Element = element("lastRenderedPageBreak");
// Each of these is reported as a gap.
export const COMMENT: Element = element("commentReference");
export const EMBEDDED: Element = element("OLEObject");

/** The element of a setting, or none if the setting has no value. */
export function valued(name: string, value: string | number | boolean | undefined): Element[] {
  return value === undefined || value === false ? [] : [element(name, { val: String(value) })];
}

function shaded(fill: Background | undefined): Element[] {
  return fill ? [element("shd", fill === "varied" ? { val: fill } : { fill })] : [];
}

export function run(look: Look, content: string | Element): Element {
  const properties = element("rPr", {}, [
    ...valued("vanish", look.isHidden),
    ...valued("strike", look.isStruck),
    ...valued("vertAlign", look.isRaised && "superscript"),
    ...valued("sz", look.points && look.points * 2),
    ...valued("w", look.width),
    ...valued("color", look.colour ?? (look.highlight && "000000")),
    ...shaded(look.highlight ?? look.fill),
    ...(look.font ? [element("rFonts", { ascii: look.font })] : []),
  ]);
  const inner = typeof content === "string" ? element("t", {}, [], content) : content;
  return element(look.isDeleted ? "del" : "r", {}, [properties, inner]);
}

export function link(address: string | undefined, runs: Element[]): Element {
  return element("fldSimple", { instr: address && `HYPERLINK "${address.replaceAll('"', "%22")}"` }, runs);
}

export function noteMark(note: number): Element {
  return element("footnoteReference", { id: String(note) });
}

export function paragraph(runs: Element[], { label, list, fill, startsPage, runsOn }: Layout = {}): Element {
  const properties = element("pPr", {}, [
    ...valued("label", label),
    ...(list ? [element("numPr", {}, [...valued("numId", list.id), ...valued("ilvl", list.depth)])] : []),
    ...shaded(fill),
    ...valued("pageBreakBefore", startsPage),
    ...(runsOn ? [element("rPr", {}, [element("del")])] : []),
  ]);
  return element("p", {}, [properties, ...runs]);
}

export function cell(blocks: Element[], fill?: Background, columns = 1): Element {
  return element("tc", {}, [
    element("tcPr", {}, [...shaded(fill), ...valued("gridSpan", columns)]),
    ...blocks,
  ]);
}

export function drawing({ points, isPicture, isFilled, floats, blocks }: Shape): Element {
  const placed = element(floats ? "anchor" : "inline", {}, [
    element("extent", { cy: String(points * EMU_A_POINT) }),
    isPicture ? element("pic") : element("spPr", {}, valued("noFill", !isFilled)),
    ...(blocks?.length ? [element("txbxContent", {}, blocks)] : []),
  ]);
  return element("drawing", {}, [placed]);
}

/** As from a DOCX, headers come once, before the body; notes and footers once, after it. */
export function compose(parts: Parts, gaps: Set<string> = new Set()): Document {
  const styles = new Styles(undefined, element("background", { color: parts.pageColour }));
  const count = listCounter(parts.numbering, styles);
  const reading: Reading = {
    styles,
    nextInList: (layers) => property(layers, "label")?.attributes.val ?? count(layers),
    gaps,
    notes: new Map(),
    shapeReach: 0,
  };
  const textOf = (blocks: Element[]): string => wordText(element("part", {}, blocks), new Map(), reading);
  const noteText = (blocks: Element[], id: number): string => {
    const mark = reading.notes.get(`footnoteReference ${id}`);
    return mark ? `${mark}: ${textOf(blocks).trim()}\n` : "";
  };
  return paginate(
    [
      ...new Set(parts.headers.map(textOf)),
      textOf(parts.body),
      parts.notes.map(noteText).join(""),
      "",
      ...new Set(parts.footers.map(textOf)),
    ],
    gaps,
  );
}
