import { unzipSync } from "fflate";
import { type Attempt, failure, success } from "../document.ts";
import { MAX_UNZIPPED_BYTES, TOO_LARGE_UNZIPPED } from "../limits.ts";

/** The container of the older Office formats, which also wraps a newer file once it has a password. */
const COMPOUND_FILE = Buffer.from("d0cf11e0a1b11ae1", "hex");

export function brokenOfficeFile(format: string): Attempt<never> {
  return failure(`The file is damaged, or is not really ${format}. Open it and save it again as ${format}.`);
}

/** The wanted parts of an Office file, by path. Sizes are checked before anything is unzipped. */
export function unzipOffice(
  bytes: Uint8Array,
  format: string,
  wanted: (path: string) => boolean,
): Attempt<Record<string, Uint8Array>> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (buffer.subarray(0, COMPOUND_FILE.length).equals(COMPOUND_FILE)) {
    return failure(
      buffer.includes("EncryptedPackage", 0, "utf16le")
        ? "The file is protected by a password. Save a copy without one."
        : `The file is in an older Office format, whatever its name says. Open it and save it as ${format}.`,
    );
  }
  let size = 0;
  try {
    const parts = unzipSync(bytes, {
      filter: ({ name, originalSize }) => {
        // Pictures are never unzipped, so they do not count.
        if (/\.(xml|rels)$/i.test(name)) size += originalSize;
        return wanted(name) && size <= MAX_UNZIPPED_BYTES;
      },
    });
    return size > MAX_UNZIPPED_BYTES ? failure(TOO_LARGE_UNZIPPED) : success(parts);
  } catch {
    return brokenOfficeFile(format);
  }
}
