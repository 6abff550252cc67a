// The formatting of a .doc. Each property is a code of two bytes and a value, and comes from the text or its styles.
import type { Layout, Look } from "../docx/compose.ts";
import { type CellLayout, hexOfBgr } from "../docx/story.ts";
import type { Background } from "../docx/styles.ts";
import { type Binary, type Range, ranges, stringAt } from "./binary.ts";

export const CODES = {
  deleted: 0x0800,
  isFormData: 0x0806,
  isObject: 0x080a,
  struck: 0x0837,
  hidden: 0x083c,
  highlight: 0x2a0c,
  oldColour: 0x2a42,
  position: 0x2a48,
  doublyStruck: 0x2a53,
  width: 0x4852,
  oldTextFill: 0x4866,
  style: 0x4a30,
  halfPoints: 0x4a43,
  font: 0x4a4f,
  colour: 0x6870,
  dataAt: 0x6a03,
  symbol: 0x6a09,
  textFill: 0xca71,
  startsPage: 0x2407,
  inTable: 0x2416,
  endsRow: 0x2417,
  endsInnerCell: 0x244b,
  endsInnerRow: 0x244c,
  listDepth: 0x260a,
  oldFill: 0x442d,
  list: 0x460b,
  tableAt: 0x646b,
  moreAt: 0x6646,
  tableDepth: 0x6649,
  fill: 0xc64d,
  cells: 0xd608,
  oldCellFills: 0xd609,
  cellFills: 0xd612,
  sectionStart: 0x3009,
  hasTitlePage: 0x300a,
} as const;

/** A value of a fixed size is a number. */
export type Properties = Map<number, number | Buffer>;

export interface Formatting {
  /** The paragraph whose end mark is at this index of the text. */
  paragraphAt(index: number): { properties: Properties; style: number };
  /** The run that has this character, and the index at which it ends, at most `limit`. */
  runAt(index: number, limit: number, paragraphStyle: number): { properties: Properties; end: number };
  fonts: string[];
}

const PAGE_BYTES = 512;
const LONGEST_CHAIN = 20;
const VALUE_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];
/** The colours of Word 97, of which 0 is automatic. */
const PALETTE =
  "- 000000 0000ff 00ffff 00ff00 ff00ff ff0000 ffff00 ffffff 000080 008080 008000 800080 800000 808000 808080 c0c0c0".split(
    " ",
  );
const NONE = Buffer.alloc(0);

/** Later lists override earlier ones. */
export function propertiesOf(lists: Buffer[], into: Properties = new Map()): Properties {
  for (const list of lists) {
    for (let at = 0; at + 2 < list.length; ) {
      const code = list.readUInt16LE(at);
      const fixed = VALUE_BYTES[code >> 13];
      const start = at + (fixed ? 2 : code === CODES.cells ? 4 : 3);
      if (start > list.length) break;
      at =
        start +
        (fixed ||
          (code === CODES.cells ? Math.max(list.readUInt16LE(at + 2) - 1, 0) : list.readUInt8(at + 2)));
      if (at > list.length) break;
      const value = fixed ? list.readUIntLE(start, fixed) : list.subarray(start, at);
      // A switch can say "as in the style" (128) or "the opposite of the style" (129).
      const isRelative = code >> 13 === 0 && (value === 128 || value === 129);
      into.set(code, isRelative ? Number(!!into.get(code) !== (value === 129)) : value);
    }
  }
  return into;
}

export function numberOf(properties: Properties, name: keyof typeof CODES): number | undefined {
  const value = properties.get(CODES[name]);
  return typeof value === "number" ? value : undefined;
}

function bytesOf(properties: Properties, name: keyof typeof CODES): Buffer {
  const value = properties.get(CODES[name]);
  return typeof value === "object" ? value : NONE;
}

export function formattingOf(binary: Binary): Formatting {
  const { offsets, data } = binary;
  const [runs, paragraphs] = [formatted(binary, "PlcfBteChpx"), formatted(binary, "PlcfBtePapx")];
  const styles = stylesOf(binary.table("Stshf"));
  const inherited = (id: number | undefined, kind: "ofParagraph" | "ofRuns", depth = 0): Buffer[] => {
    const style = depth < LONGEST_CHAIN ? styles[id ?? -1] : undefined;
    return style ? [...inherited(style.base, kind, depth + 1), style[kind]] : [];
  };
  return {
    fonts: fontsOf(binary.table("SttbfFfn")),
    paragraphAt(index) {
      const own = rangeAt(paragraphs, offsets[index] ?? 0)?.data ?? NONE;
      const style = own.length < 2 ? 0 : own.readUInt16LE(0);
      const properties = propertiesOf([...inherited(style, "ofParagraph"), own.subarray(2)]);
      for (const name of ["moreAt", "tableAt"] as const) {
        const at = numberOf(properties, name);
        if (at !== undefined)
          propertiesOf([data.subarray(at + 2, at + 2 + data.readUInt16LE(at))], properties);
      }
      return { properties, style };
    },
    runAt(index, limit, paragraphStyle) {
      const { start = 0, end: stop = 0, data: own = NONE } = rangeAt(runs, offsets[index] ?? 0) ?? {};
      let end = index + 1;
      while (end < limit && start <= (offsets[end] ?? -1) && (offsets[end] ?? -1) < stop) end++;
      const style = numberOf(propertiesOf([own]), "style");
      return {
        properties: propertiesOf([
          ...inherited(paragraphStyle, "ofRuns"),
          ...inherited(style, "ofRuns"),
          own,
        ]),
        end,
      };
    },
  };
}

/** The stretches of the main stream that have properties of their own. They are listed on pages of that stream. */
function formatted({ main, table }: Binary, name: "PlcfBteChpx" | "PlcfBtePapx"): Range[] {
  const numbers = new Set(ranges(table(name), 4).map(({ data }) => data.readUInt32LE(0)));
  return [...numbers].flatMap((number) => {
    const page = main.subarray(number * PAGE_BYTES, (number + 1) * PAGE_BYTES);
    const isOfRuns = name === "PlcfBteChpx";
    return ranges(page, isOfRuns ? 1 : 13, page.readUInt8(PAGE_BYTES - 1)).map((range) => {
      const at = 2 * range.data.readUInt8(0);
      const size = page.readUInt8(at);
      const [from, length] = isOfRuns
        ? [at + 1, size]
        : size
          ? [at + 1, 2 * size - 1]
          : [at + 2, 2 * page.readUInt8(at + 1)];
      return { ...range, data: at === 0 ? NONE : page.subarray(from, from + length) };
    });
  });
}

function rangeAt(sorted: Range[], position: number): Range | undefined {
  for (let [low, high] = [0, sorted.length]; low < high; ) {
    const middle = (low + high) >> 1;
    const range = sorted[middle] as Range;
    if (position < range.start) high = middle;
    else if (position >= range.end) low = middle + 1;
    else return range;
  }
  return undefined;
}

function stylesOf(sheet: Buffer): ({ base: number; ofParagraph: Buffer; ofRuns: Buffer } | undefined)[] {
  const sized = (bytes: Buffer, at: number): Buffer =>
    bytes.subarray(at + 2, at + 2 + bytes.readUInt16LE(at));
  const after = (part: Buffer): number => 2 + part.length + (part.length % 2);
  let at = after(sized(sheet, 0));
  return Array.from({ length: sheet.readUInt16LE(2) }, () => {
    const style = sized(sheet, at);
    at += after(style);
    // Kind 1 is a paragraph's style, and kind 2 a run's.
    const kind = (style[2] ?? 0) & 15;
    if (kind !== 1 && kind !== 2) return undefined;
    const base = style.readUInt16LE(2) >> 4;
    const start = stringAt(style, sheet.readUInt16LE(4))[1] + 2;
    const first = sized(style, start);
    if (kind === 2) return { base, ofParagraph: NONE, ofRuns: first };
    return { base, ofParagraph: first.subarray(2), ofRuns: sized(style, start + after(first)) };
  });
}

function fontsOf(table: Buffer): string[] {
  const names: string[] = [];
  for (let at = 4; at < table.length; at += 1 + table.readUInt8(at))
    names.push(table.toString("utf16le", at + 40, at + 1 + table.readUInt8(at)).split("\0")[0] ?? "");
  return names;
}

export function lookOf(properties: Properties, fonts: string[]): Look {
  const value = (name: keyof typeof CODES): number | undefined => numberOf(properties, name);
  const [colour, halfPoints] = [value("colour"), value("halfPoints")];
  return {
    isHidden: !!value("hidden"),
    isStruck: !!(value("struck") || value("doublyStruck")),
    isDeleted: !!value("deleted"),
    isRaised: value("position") === 1,
    points: halfPoints && halfPoints / 2,
    width: value("width"),
    font: fonts[value("font") ?? -1],
    colour: colour === undefined ? oldColour(value("oldColour")) : newColour(colour),
    fill: fillOf(bytesOf(properties, "textFill"), value("oldTextFill")),
    highlight: oldColour(value("highlight")),
  };
}

export function layoutOf(properties: Properties): Layout {
  const id = numberOf(properties, "list") ?? 0;
  return {
    // The numbers from 2047 up have other meanings.
    list: id > 0 && id < 2047 ? { id, depth: numberOf(properties, "listDepth") ?? 0 } : undefined,
    fill: fillOf(bytesOf(properties, "fill"), numberOf(properties, "oldFill")),
    startsPage: !!numberOf(properties, "startsPage"),
  };
}

export function cellsOf(row: Properties): CellLayout[] {
  const [edges, fills, old] = [
    bytesOf(row, "cells"),
    bytesOf(row, "cellFills"),
    bytesOf(row, "oldCellFills"),
  ];
  return Array.from({ length: edges[0] ?? 0 }, (_, index) => ({
    edge: edges.readInt16LE(3 + 2 * index),
    fill: fillOf(fills.subarray(10 * index), 2 * index + 1 < old.length ? old.readUInt16LE(2 * index) : 0),
  }));
}

/** A fill is a pattern in one colour on another. Pattern 0 is clear and 1 is solid. `old` is the form of Word 97. */
function fillOf(fill: Buffer, old = 0): Background | undefined {
  const [front, back, pattern] =
    fill.length < 10
      ? [oldColour(old & 31), oldColour((old >> 5) & 31), old === 0xffff ? 0 : old >> 10]
      : [newColour(fill.readUInt32LE(0)), newColour(fill.readUInt32LE(4)), fill.readInt16LE(8)];
  return pattern <= 0 ? back : pattern === 1 ? (front ?? "000000") : "varied";
}

function oldColour(index: number | undefined): string | undefined {
  return index ? PALETTE[index] : undefined;
}

function newColour(colour: number): string | undefined {
  return colour >>> 24 === 0xff ? undefined : hexOfBgr(colour);
}
