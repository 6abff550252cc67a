// Office files are zips of XML parts. In Microsoft's formats, the parts find each other through relationships.
import { posix } from "node:path";
import { StringDecoder } from "node:string_decoder";
import yauzl from "yauzl";
import { type Attempt, failure, success } from "../document.ts";
import { MAX_UNZIPPED_BYTES, Refusal, TOO_LARGE_UNZIPPED, tooManyElements, tooMuchText } from "../limits.ts";
import { decodeText } from "../text.ts";
import { isCompoundFile } from "./unsupported.ts";
import { type Element, parseXml } from "./xml.ts";

export interface Relationship {
  /** The last word of the type's address, such as `header` or `hyperlink`. */
  type: string;
  /** The path of a part, or an address outside the file. */
  target: string;
}

/**
 * Sees a part's XML as it is unzipped, in pieces that each start at a tag. Parsing is what takes time and memory, so
 * a limit is checked here, by throwing a `Refusal`.
 */
type Measure = (piece: string) => void;

export interface OfficeFile {
  has(path: string): boolean;
  /** The XML of a part. Throws if there is no such part. */
  source(path: string, measure?: Measure): Promise<string>;
  /** A part as a tree. All the trees of one file share the limit on elements. */
  tree(path: string, measure?: Measure): Promise<Element>;
  /** Returns a part's relationships by their ids. The path "" gives those of the file as a whole. */
  relationships(path: string): Promise<Map<string, Relationship>>;
}

export const LOCKED = "The file is protected by a password. Save a copy without one.";

/** The text of a run, or the start of a paragraph, in Microsoft's formats. */
const RUN_TEXT = /<(?:\w+:)?(?:p(?=[ />])|t(?: [^<>]*)?>([^<]*))/g;

/** Opens the file for `read`. If that throws, the file counts as damaged, unless the error is a `Refusal`. */
export async function readOffice<T>(
  bytes: Uint8Array,
  format: string,
  read: (file: OfficeFile) => Promise<T>,
): Promise<Attempt<T>> {
  const zip = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isCompoundFile(zip)) {
    return failure(
      zip.includes("EncryptedPackage", 0, "utf16le")
        ? LOCKED
        : `The file is in an older Office format, whatever its name says. Open it and save it as ${format}.`,
    );
  }
  try {
    return success(await read(await open(zip)));
  } catch (error) {
    if (error instanceof Refusal) return failure(error.message);
    return failure(
      `The file is damaged, or is not really ${format}. Open it and save it again as ${format}.`,
    );
  }
}

export function targetOf(relationships: Map<string, Relationship>, type: string): string | undefined {
  return [...relationships.values()].find((each) => each.type === type)?.target;
}

/**
 * Returns a function that parses a part. All the parts share the limit on text. `pattern` captures the text in the
 * XML, and a match that captures nothing counts as a line end.
 */
export function textTrees(file: OfficeFile, pattern: RegExp = RUN_TEXT): (path: string) => Promise<Element> {
  let characters = 0;
  return (path) =>
    file.tree(path, (xml) => {
      for (const [, text] of xml.matchAll(pattern)) characters += text?.length ?? 1;
      const excess = tooMuchText(characters);
      if (excess) throw new Refusal(excess);
    });
}

/** Sizes are checked before anything is unzipped, and yauzl stops at once if a part outgrows its stated size. */
async function open(bytes: Buffer): Promise<OfficeFile> {
  const zip = await yauzl.fromBufferPromise(bytes);
  const entries = new Map<string, yauzl.Entry>();
  let [size, elements] = [0, 0];
  for await (const entry of zip.eachEntry()) {
    // Pictures are never unzipped, so they do not count.
    if (!/\.(xml|rels)$/i.test(entry.fileName)) continue;
    size += entry.uncompressedSize;
    if (size > MAX_UNZIPPED_BYTES) throw new Refusal(TOO_LARGE_UNZIPPED);
    entries.set(entry.fileName.toLowerCase(), entry);
  }

  async function source(path: string, measure?: Measure): Promise<string> {
    const entry = entries.get(path.toLowerCase());
    if (!entry) throw new Error(`The part ${path} is missing.`);
    const chunks: Buffer[] = [];
    const decoder = new StringDecoder();
    let rest = "";
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      chunks.push(chunk);
      if (!measure) continue;
      const text = decoder.write(chunk);
      const lastTag = text.lastIndexOf("<");
      if (lastTag >= 0) measure(rest + text.slice(0, lastTag));
      rest = lastTag >= 0 ? text.slice(lastTag) : rest + text;
    }
    const xml = decodeText(Buffer.concat(chunks), "utf-8");
    if (!xml.ok) throw new Error(`The part ${path} is not text.`);
    return xml.value;
  }

  async function tree(path: string, measure?: Measure): Promise<Element> {
    const xml = await source(path, (piece) => {
      measure?.(piece);
      for (let at = piece.indexOf("<"); at >= 0; at = piece.indexOf("<", at + 1))
        if (piece[at + 1] !== "/") elements++;
      const excess = tooManyElements(elements);
      if (excess) throw new Refusal(excess);
    });
    return parseXml(xml);
  }

  async function relationships(path: string): Promise<Map<string, Relationship>> {
    const { dir, base } = posix.parse(path);
    const list = posix.join(dir, "_rels", `${base}.rels`);
    const all = entries.has(list.toLowerCase()) ? (await tree(list)).children : [];
    return new Map(
      all.map(({ attributes: { Id = "", Type = "", Target = "", TargetMode } }) => {
        const target = TargetMode === "External" ? Target : posix.resolve("/", dir, Target).slice(1);
        return [Id, { type: posix.basename(Type), target }];
      }),
    );
  }

  return { has: (path) => entries.has(path.toLowerCase()), source, tree, relationships };
}
