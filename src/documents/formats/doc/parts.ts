// The text of a .doc is one string, in which control characters mark paragraphs, cells, fields, notes and shapes.
import {
  COMMENT,
  drawing,
  EMBEDDED,
  LINE_BREAK,
  type Look,
  noteMark,
  PAGE_BREAK,
  type Parts,
  run,
} from "../docx/compose.ts";
import { limitPieces, Story, TWIPS_A_POINT } from "../docx/story.ts";
import { type Element, element } from "../xml.ts";
import { type Binary, openBinary, type PartName, type Range, ranges, type TableName } from "./binary.ts";
import {
  cellsOf,
  formattingOf,
  layoutOf,
  lookOf,
  numberOf,
  type Properties,
  propertiesOf,
} from "./formatting.ts";
import { numberingOf } from "./lists.ts";
import { formOf, paintsOf, pictureOf } from "./objects.ts";

type Span = Pick<Range, "start" | "end">;

const CHARACTERS = new Map<string, string | Element>([
  ["\t", "\t"],
  ["\x05", COMMENT],
  ["\v", LINE_BREAK],
  ["\f", PAGE_BREAK],
  ["\x0e", LINE_BREAK],
  ["\x1e", "-"],
]);
const FIELD_STEPS = new Map<string, "begin" | "separate" | "end">([
  ["\x13", "begin"],
  ["\x14", "separate"],
  ["\x15", "end"],
]);

/** Throws if the file is damaged. */
export async function docParts(file: Buffer): Promise<Parts> {
  const binary = await openBinary(file);
  const { text, table, part, data } = binary;
  const { paragraphAt, runAt, fonts } = formattingOf(binary);
  let pieces = text.split(/\p{Cc}/u).length;
  limitPieces(pieces);
  const paints = paintsOf(binary);
  const sections = sectionsOf(binary);
  const sectionAfter = new Map(sections.map(({ start, properties }) => [start - 1, properties]));

  /** The ranges of a table whose positions count from the start of a part. */
  const within = (name: PartName, source: TableName, size: number): Range[] => {
    const { start: first, end: last } = part(name);
    return ranges(table(source), size).map(({ start, end, data }) => ({
      start: first + start,
      end: Math.min(first + end, last),
      data,
    }));
  };
  const notesOf = (name: PartName, marks: TableName, texts: TableName) => {
    const spans = within(name, texts, 0);
    return ranges(table(marks), 2).map(({ start }, index) => ({ at: start, span: spans[index] }));
  };
  const notes = [
    ...notesOf("footnotes", "PlcffndRef", "PlcffndTxt"),
    ...notesOf("endnotes", "PlcfendRef", "PlcfendTxt"),
  ];
  const noteAt = new Map(notes.map(({ at }, index) => [at, index]));
  const anchors = new Map(
    [...within("body", "PlcSpaMom", 26), ...within("margins", "PlcSpaHdr", 26)].map(({ start, data }) => [
      start,
      data,
    ]),
  );
  // The last entry of each list is a spare, and so is one that is marked for reuse.
  const boxes = new Map(
    [within("boxes", "PlcftxbxTxt", 22), within("marginBoxes", "PlcfHdrtxbxTxt", 22)]
      .flatMap((list) => list.slice(0, -1).filter(({ data }) => data.readUInt16LE(8) === 0))
      .map((box) => [box.data.readUInt32LE(14), box]),
  );

  function shape(id: number, points: number, look: Look): [Look, Element] {
    const [box, paint] = [boxes.get(id), paints.get(id)];
    boxes.delete(id);
    const drawn = drawing({
      ...paint,
      points,
      floats: true,
      blocks: paint?.isObject ? [EMBEDDED] : blocksOf(box),
    });
    return [paint?.isHidden ? { isHidden: true } : look, drawn];
  }

  function blocksOf({ start, end }: Span = { start: 0, end: 0 }): Element[] {
    const story = new Story();
    /** For each field that is open, whether its instruction is being read. */
    const fields: boolean[] = [];

    function addControl(index: number, properties: Properties, look: Look): void {
      const mark = text.charAt(index);
      const [step, character, anchor] = [FIELD_STEPS.get(mark), CHARACTERS.get(mark), anchors.get(index)];
      if (step) {
        if (step !== "begin") fields.pop();
        if (step !== "end") fields.push(step === "begin");
        story.markField(step, look);
      } else if (character) story.add(look, character);
      else if (mark === "\b" && anchor) {
        const points = (anchor.readInt32LE(16) - anchor.readInt32LE(8)) / TWIPS_A_POINT;
        story.add(...shape(anchor.readUInt32LE(0), points, look));
      } else if (mark === "\x01") {
        const record = data.subarray(numberOf(properties, "dataAt") ?? data.length);
        if (numberOf(properties, "isObject")) story.add(look, EMBEDDED);
        else if (numberOf(properties, "isFormData")) {
          const form = formOf(record);
          if (form) story.setForm(form);
        } else if (record.length > 36) story.add(look, drawing(pictureOf(record)));
      }
    }

    function addRuns(from: number, to: number, style: number): void {
      for (let at = from; at < to; ) {
        limitPieces(++pieces);
        const { properties, end } = runAt(at, to, style);
        const [look, symbol] = [lookOf(properties, fonts), numberOf(properties, "symbol")];
        for (const { 0: words, index } of text.slice(at, end).matchAll(/\p{Cc}|\P{Cc}+/gu)) {
          const note = noteAt.get(at + index);
          if (note !== undefined) story.add(look, noteMark(note));
          else if (words < " ") addControl(at + index, properties, look);
          else if (fields.at(-1)) story.instruct(words);
          else if (symbol === undefined) story.add(look, words);
          else
            for (const _ of words)
              story.add(
                look,
                element("sym", { font: fonts[symbol & 0xffff], char: (symbol >>> 16).toString(16) }),
              );
        }
        at = end;
      }
    }

    for (let at = start, last = start; at < end; at = ++last) {
      const isEnd = (index: number): boolean =>
        "\r\x07".includes(text.charAt(index)) || sectionAfter.has(index);
      while (last < end - 1 && !isEnd(last)) last++;
      const { properties, style } = paragraphAt(last);
      const value = (name: Parameters<typeof numberOf>[1]) => numberOf(properties, name);
      const depth = value("tableDepth") ?? value("inTable") ?? 0;
      if (value("endsRow") || value("endsInnerRow")) {
        story.endRow(depth, cellsOf(properties));
        continue;
      }
      addRuns(at, isEnd(last) ? last : end, style);
      const runsOn = !!numberOf(runAt(last, last, style).properties, "deleted");
      story.endParagraph({ ...layoutOf(properties), runsOn }, depth);
      if (text[last] === "\x07" || value("endsInnerCell")) story.endCell(depth);
      // A section starts a page, unless it runs on (0) or starts a column (1).
      const section = sectionAfter.get(last);
      if (section && (numberOf(section, "sectionStart") ?? 2) > 1) story.addBlock(PAGE_BREAK);
    }
    return story.end();
  }

  // Each section has an even header, an odd header, an even footer, an odd footer, a first header and a first footer.
  // Six separators of notes come before them. Word keeps those of a first or an even page even when they are off.
  const stories = within("margins", "PlcfHdd", 0).slice(6);
  const hasEvenPages = !!((table("Dop")[0] ?? 0) & 1);
  const margins = (even: number, odd: number, first: number): Element[][] =>
    sections
      .flatMap(({ properties }, index) =>
        [...(numberOf(properties, "hasTitlePage") ? [first] : []), odd, ...(hasEvenPages ? [even] : [])].map(
          (kind) => stories[6 * index + kind],
        ),
      )
      // Each ends in a spare paragraph.
      .flatMap((span) =>
        span && span.end > span.start ? [blocksOf({ start: span.start, end: span.end - 1 })] : [],
      );

  const [headers, body, footers] = [margins(0, 1, 4), blocksOf(part("body")), margins(2, 3, 5)];
  // The text boxes of a group have no place of their own in the text.
  const anchored = new Set([...anchors.values()].map((anchor) => anchor.readUInt32LE(0)));
  const grouped = [...boxes].filter(([id]) => !anchored.has(id)).map(([id]) => run(...shape(id, 0, {})));
  return {
    headers,
    body: [...body, ...grouped],
    notes: notes.map(({ span }) => blocksOf(span)),
    footers,
    numbering: numberingOf(binary, fonts),
    pageColour: [...paints.values()].find(({ pageColour }) => pageColour)?.pageColour,
  };
}

function sectionsOf({ main, table }: Binary): { start: number; properties: Properties }[] {
  return ranges(table("PlcfSed"), 12).map(({ start, data }) => {
    const at = data.readInt32LE(2);
    return {
      start,
      properties: propertiesOf(at < 0 ? [] : [main.subarray(at + 2, at + 2 + main.readUInt16LE(at))]),
    };
  });
}
