import { isUtf8 } from "node:buffer";
import { createReadStream, statSync } from "node:fs";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import yauzl from "yauzl";
import { type Attempt, failure, success } from "../document.ts";
import { tooLarge } from "../limits.ts";
import { isPassedOver } from "../passed-over.ts";
import { plainName } from "./container.ts";

export interface ZipEntry {
  path: string;
  size: number;
  read(): Promise<Attempt<Uint8Array>>;
}

const MAX_ENTRIES = 20_000;
/** This bit of an entry's flags says that its name is in UTF-8. */
const NAME_IS_UTF8 = 0x800;
const [FILE_TYPE, LINK] = [0o170000, 0o120000];

const DAMAGED = "The zip is damaged, or is not really a zip. Download or make it again.";
const LOCKED = "It is locked with the zip's password. Make the zip again without one.";
const UNKNOWN_METHOD =
  "It is compressed in a way that Pitwall cannot undo. Unzip it, or zip it again with Deflate.";
const TOO_MANY = `The zip has over ${MAX_ENTRIES.toLocaleString("en-US")} entries, which is the limit. Split it.`;

/**
 * Lists the files that a person put in a zip, sorted by path. `source` is the zip's bytes or its path. Nothing is
 * unzipped until an entry is read, and yauzl stops if the entry then outgrows its stated size.
 */
export async function listZip(source: Uint8Array | string): Promise<Attempt<ZipEntry[]>> {
  // yauzl refuses a whole zip for one name such as "../a" if it decodes the names itself.
  const options = { decodeStrings: false, autoClose: false };
  try {
    const zip = await (typeof source === "string"
      ? yauzl.fromRandomAccessReaderPromise(new FileReader(source), statSync(source).size, options)
      : yauzl.fromBufferPromise(Buffer.from(source.buffer, source.byteOffset, source.length), options));
    if (zip.entryCount > MAX_ENTRIES) return failure(TOO_MANY);
    const entries: ZipEntry[] = [];
    for await (const entry of zip.eachEntry()) entries.push(...fileOf(zip, entry));
    return success(entries.sort((a, b) => (a.path < b.path ? -1 : Number(a.path > b.path))));
  } catch {
    return failure(DAMAGED);
  }
}

/** This opens the file for each read, so that a listing which is kept for hours holds no file open. */
class FileReader extends yauzl.RandomAccessReader {
  readonly #path: string;

  constructor(path: string) {
    super();
    this.#path = path;
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return createReadStream(this.#path, { start, end: end - 1 });
  }
}

function fileOf(zip: yauzl.ZipFile, entry: yauzl.Entry): ZipEntry[] {
  const { fileNameRaw, generalPurposeBitFlag, extraFields, uncompressedSize: size } = entry;
  // macOS and Linux write names in UTF-8 without saying so.
  const flags = generalPurposeBitFlag | (isUtf8(fileNameRaw) ? NAME_IS_UTF8 : 0);
  const written = yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
  const path = plainName(written);
  if (written.endsWith("/") || path === "" || isPassedOver(path) || /(^|\/)\./.test(path)) return [];
  const isLink = ((entry.externalFileAttributes >>> 16) & FILE_TYPE) === LINK;

  async function read(): Promise<Attempt<Uint8Array>> {
    if (isLink) return failure("It is a link to a file, and not the file. Zip the file itself.");
    if (!entry.canDecodeFileData()) return failure(entry.isEncrypted() ? LOCKED : UNKNOWN_METHOD);
    const excess = tooLarge(size);
    if (excess) return failure(excess);
    const bytes = await zip
      .openReadStreamPromise(entry)
      .then(buffer)
      .catch(() => undefined);
    return bytes && crc32(bytes) === entry.crc32 ? success(bytes) : failure(DAMAGED);
  }
  return [{ path, size, read }];
}
