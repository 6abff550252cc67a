// The lists of a .doc, restated as the numbering part of a DOCX.
import { valued } from "../docx/compose.ts";
import { type Element, element } from "../xml.ts";
import { type Binary, stringAt } from "./binary.ts";
import { numberOf, propertiesOf } from "./formatting.ts";

const FORMATS: Record<number, string> = {
  1: "upperRoman",
  2: "lowerRoman",
  3: "upperLetter",
  4: "lowerLetter",
  22: "decimalZero",
  23: "bullet",
  255: "none",
};
const [DEFINITION_BYTES, LEVEL_BYTES, LIST_BYTES] = [28, 28, 16];

export function numberingOf({ table }: Binary, fonts: string[]): Element | undefined {
  const [definitions, lists] = [table("PlfLst", true), table("PlfLfo")];
  if (definitions.length === 0 || lists.length === 0) return undefined;
  let at = 0;

  /** Levels differ in size, so each is read where the one before it ended. */
  function nextLevel(bytes: Buffer, depth: number): Element {
    const level = bytes.subarray(at);
    const ofRuns = LEVEL_BYTES + level.readUInt8(25);
    const textAt = ofRuns + level.readUInt8(24);
    const [pattern, end] = stringAt(level, textAt);
    const font = fonts[numberOf(propertiesOf([level.subarray(ofRuns, textAt)]), "font") ?? -1];
    at += end;
    return element("lvl", { ilvl: String(depth) }, [
      ...valued("start", level.readInt32LE(0)),
      ...valued("numFmt", FORMATS[level.readUInt8(4)]),
      ...valued("isLgl", !!(level.readUInt8(5) & 4)),
      // The characters 0 to 8 stand for the numbers of the levels.
      ...valued(
        "lvlText",
        pattern.replace(/\p{Cc}/gu, (each) => (each < "\t" ? `%${each.charCodeAt(0) + 1}` : each)),
      ),
      element("rPr", {}, [element("rFonts", { ascii: font })]),
    ]);
  }

  function nextOverride(): Element {
    const [start, flags] = [lists.readInt32LE(at), lists.readUInt8(at + 4)];
    at += 8;
    const level = flags & 0x20 ? [nextLevel(lists, flags & 15)] : [];
    const restart = valued(
      "startOverride",
      !!(flags & 0x10) && (level[0]?.children[0]?.attributes.val ?? start),
    );
    return element("lvlOverride", { ilvl: String(flags & 15) }, [...level, ...restart]);
  }

  const numbering = element("numbering");
  at = 2 + DEFINITION_BYTES * definitions.readUInt16LE(0);
  for (let record = 2, end = at; record < end; record += DEFINITION_BYTES) {
    const length = definitions.readUInt8(record + 26) & 1 ? 1 : 9;
    const levels = Array.from({ length }, (_, depth) => nextLevel(definitions, depth));
    numbering.children.push(
      element("abstractNum", { abstractNumId: String(definitions.readInt32LE(record)) }, levels),
    );
  }
  at = 4 + LIST_BYTES * lists.readUInt32LE(0);
  for (let record = 4, end = at, id = 1; record < end; record += LIST_BYTES, id++) {
    at += 4;
    const overrides = Array.from({ length: lists.readUInt8(record + 12) }, nextOverride);
    const definition = valued("abstractNumId", lists.readInt32LE(record));
    numbering.children.push(element("num", { numId: String(id) }, [...definition, ...overrides]));
  }
  return numbering;
}
