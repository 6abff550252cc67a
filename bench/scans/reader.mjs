// Reading a document is no part of the library's interface, so these benchmarks load it from the source.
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
