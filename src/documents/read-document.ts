import { type Attempt, type Document, failure, plainDocument, success } from "./document.ts";
import { extensionOf, unsupportedKind } from "./formats/unsupported.ts";
import { badSize, tooMuchText } from "./limits.ts";
import { decodeText } from "./text.ts";

export { MAX_FILE_BYTES, tooLarge } from "./limits.ts";

type Reader = (bytes: Uint8Array) => Promise<Attempt<Document>>;

const readHtml: Reader = async (bytes) => (await import("./formats/html.ts")).readHtml(bytes);

/** Each format is loaded on first use, with its libraries, which take longer to import than Pitwall to start. */
const READERS = new Map<string, Reader>([
  ["pdf", async (bytes) => (await import("./formats/pdf.ts")).readPdf(bytes)],
  ["docx", async (bytes) => (await import("./formats/docx.ts")).readDocx(bytes)],
  ["html", readHtml],
  ["htm", readHtml],
  ["xhtml", readHtml],
]);

/** Whether the text of the document is the text of the file, so that their line numbers agree. */
export function isPlainText(name: string): boolean {
  return !READERS.has(extensionOf(name)) && unsupportedKind(name) === undefined;
}

/** The whole text of a file, in the format that its extension names. Nothing in the file makes it throw. */
export async function readDocument(name: string, bytes: Uint8Array): Promise<Attempt<Document>> {
  const refusal = unsupportedKind(name) ?? badSize(bytes);
  if (refusal) return failure(refusal);
  const read = await (READERS.get(extensionOf(name)) ?? readPlainText)(bytes);
  if (!read.ok) return read;
  const { text, gaps } = read.value;
  if (!/[^\s\p{Cf}]/u.test(text)) {
    return failure(
      ["The file has no text.", ...gaps, "Check that it is the right file, saved with its text."].join(" "),
    );
  }
  const excess = tooMuchText(text.length);
  return excess ? failure(excess) : read;
}

function readPlainText(bytes: Uint8Array): Attempt<Document> {
  const text = decodeText(bytes);
  if (!text.ok) return text;
  // Either can be pure ASCII, and its markup would then be taken for the text.
  if (/^(%PDF-\d|\{\\rtf\d)/.test(text.value)) {
    return failure(
      "The file is a PDF or RTF file under another name. Save it as PDF, with a name ending in .pdf.",
    );
  }
  return success(plainDocument(text.value));
}
