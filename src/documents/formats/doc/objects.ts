// The shapes, pictures and form fields of a .doc. The text has one character in the place of each.
import type { Shape } from "../docx/compose.ts";
import { type FormField, hexOfBgr, TWIPS_A_POINT, UNSET } from "../docx/story.ts";
import { type Binary, stringAt } from "./binary.ts";

/** The type and the length of the record that opens each shape, as [MS-ODRAW] has them. */
const SHAPE_RECORD = Buffer.from("0af008000000", "hex");
const [PROPERTIES_RECORD, IS_GROUP, IS_OBJECT, IS_BACKGROUND] = [0xf00b, 0x1, 0x10, 0x400];
const [PICTURE, FILL_COLOUR, FILL_SWITCHES, SHAPE_SWITCHES] = [0x104, 0x181, 0x1bf, 0x3bf];

export type Paint = Pick<Shape, "isPicture" | "isFilled"> & {
  isHidden: boolean;
  isObject: boolean;
  pageColour?: string;
};

/** Returns how each shape is painted, by the shape's id. */
export function paintsOf({ table }: Binary): Map<number, Paint> {
  const art = table("DggInfo");
  const paints = new Map<number, Paint>();
  for (
    let at = art.indexOf(SHAPE_RECORD);
    at >= 0 && at + 22 <= art.length;
    at = art.indexOf(SHAPE_RECORD, at + 1)
  ) {
    const count = art.readUInt16LE(at + 16) === PROPERTIES_RECORD ? art.readUInt16LE(at + 14) >> 4 : 0;
    const values = new Map<number, number>();
    for (let entry = at + 22; entry < at + 22 + 6 * count; entry += 6)
      values.set(art.readUInt16LE(entry) & 0x3fff, art.readUInt32LE(entry + 2));
    const flags = art.readUInt32LE(at + 10);
    // Each switch has a second bit, 16 places higher, which says that it is set.
    const isClear = ((values.get(FILL_SWITCHES) ?? 0) & 0x100010) === 0x100000;
    const colour = isClear ? "ffffff" : hexOfBgr(values.get(FILL_COLOUR) ?? 0xffffff);
    paints.set(art.readUInt32LE(at + 6), {
      isPicture: values.has(PICTURE),
      isFilled: colour !== "ffffff" || !!(flags & IS_GROUP),
      isHidden: ((values.get(SHAPE_SWITCHES) ?? 0) & 0x20002) === 0x20002,
      isObject: !!(flags & IS_OBJECT),
      pageColour: flags & IS_BACKGROUND ? colour : undefined,
    });
  }
  return paints;
}

/** A picture that stands in a line of text. Its height is stored with a scale in thousandths. */
export function pictureOf(record: Buffer): Shape {
  return {
    points: (record.readInt16LE(30) * record.readUInt16LE(34)) / 1000 / TWIPS_A_POINT,
    isPicture: true,
  };
}

/** Undefined for a field that takes text, since that text is stored like any other, and for the data of a link. */
export function formOf(record: Buffer): FormField | undefined {
  if (record.length < 80 || record.readInt32LE(68) !== -1) return undefined;
  const bits = record.readUInt16LE(72);
  const [type, result] = [bits & 3, (bits >> 2) & 31];
  if (type === 0) return undefined;
  let at = stringAt(record, 78)[1] + 2;
  const chosen = result === UNSET ? record.readUInt16LE(at) : result;
  if (type === 1) return { isBox: true, chosen, entries: [] };
  at += 2;
  // The field's format, two texts of help and two macros come before its list.
  for (let skipped = 0; skipped < 5; skipped++) at = stringAt(record, at)[1] + 2;
  const length = record.readUInt16LE(at + 2);
  at += 6;
  const entries = Array.from({ length }, () => {
    const [entry, end] = stringAt(record, at);
    at = end;
    return entry;
  });
  return { isBox: false, chosen, entries };
}
