// The streams of a Word 97 to 2003 file, and its text. Names and offsets are those of Microsoft's [MS-DOC].
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { Refusal, tooMuchText } from "../../limits.ts";
import { LOCKED } from "../office-zip.ts";
import { openContainer } from "./container.ts";

/** The place of each table in the list at the start of the file. */
const TABLES = {
  Stshf: 1,
  PlcffndRef: 2,
  PlcffndTxt: 3,
  PlcfSed: 6,
  PlcfHdd: 11,
  PlcfBteChpx: 12,
  PlcfBtePapx: 13,
  SttbfFfn: 15,
  Dop: 31,
  Clx: 33,
  PlcSpaMom: 40,
  PlcSpaHdr: 41,
  PlcfendRef: 46,
  PlcfendTxt: 47,
  DggInfo: 50,
  PlcftxbxTxt: 56,
  PlcfHdrtxbxTxt: 58,
  PlfLst: 73,
  PlfLfo: 74,
};
export type TableName = keyof typeof TABLES;

/** The text has these parts, one after the other. */
const PARTS = [
  "body",
  "footnotes",
  "margins",
  "macros",
  "comments",
  "endnotes",
  "boxes",
  "marginBoxes",
] as const;
export type PartName = (typeof PARTS)[number];

/** A stretch of the text or of the main stream, and what a table says about it. */
export interface Range {
  start: number;
  end: number;
  data: Buffer;
}

export interface Binary {
  main: Buffer;
  /** The stream of pictures, forms and long lists of properties. */
  data: Buffer;
  text: string;
  /** Where each character of the text is in `main`. Formatting is stored by these offsets. */
  offsets: Uint32Array;
  part(name: PartName): { start: number; end: number };
  /** Returns a table's bytes. With `runsOn`, it also returns all that follows them in the stream. */
  table(name: TableName, runsOn?: boolean): Buffer;
}

const TOO_OLD = "The file is from Word 95 or earlier, which is not read. Open it and save it as DOCX or PDF.";
const [ENCRYPTED, SECOND_TABLE, ONE_BYTE] = [0x100, 0x200, 0x40000000];

export async function openBinary(file: Buffer): Promise<Binary> {
  if (file.includes("EncryptedPackage", 0, "utf16le") && !file.includes("WordDocument", 0, "utf16le"))
    throw new Refusal(LOCKED);
  const stream = await openContainer(file);
  const main = await stream("WordDocument");
  const [version, flags] = [main.readUInt16LE(2), main.readUInt16LE(10)];
  if (main[1] !== 0xa5) throw new Error("The stream is not Word's.");
  if (version < 0xc0) throw new Refusal(TOO_OLD);
  if (flags & ENCRYPTED) throw new Refusal(LOCKED);
  const tables = await stream(flags & SECOND_TABLE ? "1Table" : "0Table");

  function table(name: TableName, runsOn = false): Buffer {
    const entry = 0x9a + 8 * TABLES[name];
    const [start, length] = [main.readUInt32LE(entry), main.readUInt32LE(entry + 4)];
    if (length > 0 && start + length > tables.length) throw new Error("A table is cut short.");
    return tables.subarray(start, runsOn && length > 0 ? undefined : start + length);
  }

  const startOf = (index: number): number =>
    index === 0 ? 0 : startOf(index - 1) + main.readUInt32LE(0x48 + 4 * index);
  const part = (name: PartName) => ({
    start: startOf(PARTS.indexOf(name)),
    end: startOf(PARTS.indexOf(name) + 1),
  });
  const { text, offsets } = textOf(main, table("Clx"));
  if (text.length < startOf(PARTS.length)) throw new Error("The text is cut short.");
  return { main, data: await stream("Data"), text, offsets, part, table };
}

/** The text is stored in pieces, each with one or two bytes for a character. */
function textOf(main: Buffer, clx: Buffer): Pick<Binary, "text" | "offsets"> {
  let at = 0;
  while (clx[at] === 1) at += 3 + clx.readUInt16LE(at + 1);
  const pieces = ranges(clx.subarray(at + 5, at + 5 + clx.readUInt32LE(at + 1)), 8);
  const length = pieces.at(-1)?.end ?? 0;
  const excess = length <= main.length && tooMuchText(length);
  if (excess) throw new Refusal(excess);
  const offsets = new Uint32Array(Math.min(length, main.length));
  const texts = pieces.map(({ start, end, data }) => {
    const place = data.readUInt32LE(2);
    const [from, width] = place & ONE_BYTE ? [(place - ONE_BYTE) / 2, 1] : [place, 2];
    const to = from + (end - start) * width;
    if (to > main.length || end > offsets.length) throw new Error("A piece is cut short.");
    for (let index = start; index < end; index++) offsets[index] = from + (index - start) * width;
    return width === 2
      ? main.toString("utf16le", from, to)
      : legacyHookDecode(main.subarray(from, to), "windows-1252");
  });
  return { text: texts.join(""), offsets };
}

/** Most tables are a list of rising positions, followed by a record of `size` bytes for each stretch between them. */
export function ranges(
  table: Buffer,
  size: number,
  count = Math.floor((table.length - 4) / (4 + size)),
): Range[] {
  return Array.from({ length: count }, (_, index) => {
    const at = 4 * (count + 1) + size * index;
    const start = table.readUInt32LE(4 * index);
    return {
      start,
      end: Math.max(start, table.readUInt32LE(4 * index + 4)),
      data: table.subarray(at, at + size),
    };
  });
}

/** A string that starts with its length, and the offset after it. */
export function stringAt(bytes: Buffer, at: number): [text: string, end: number] {
  const end = at + 2 + 2 * bytes.readUInt16LE(at);
  return [bytes.toString("utf16le", at + 2, end), end];
}
