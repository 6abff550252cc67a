// Reading a document is no part of the library's interface, so these benchmarks load it from the source.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";

const jiti = createJiti(import.meta.url);
const { readDocument } = await jiti.import("../../src/documents/read-document.ts");
export const { quoteFinder } = await jiti.import("../../src/documents/find-quote.ts");

const recognition = {
  languages: ["eng"],
  folder: fileURLToPath(new URL(".", import.meta.url)),
  signal: new AbortController().signal,
  onProgress() {},
};

/** Reads a file as a job reads its items. */
export const read = (name, bytes) => readDocument(name, bytes, { recognition });

/** Returns each line of four words or more that Poppler finds in a PDF, so that Pitwall does not choose the passages. */
export function linesOf(file) {
  const lines = execFileSync("pdftotext", [file, "-"], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.replace(/^[\s•◦●–-]+/, "").trim());
  return [...new Set(lines)].filter((line) => line.match(/\p{L}{2,}/gu)?.length >= 4);
}
