// Word opens a .doc or an .rtf by its content, whatever its name says. Many programs rely on that, and export RTF,
// DOCX, HTML or plain text under these names.
import { type Attempt, type Document, failure, plainDocument, success } from "../document.ts";
import { Refusal } from "../limits.ts";
import { decodeText } from "../text.ts";
import { compose } from "./docx/compose.ts";
import { isCompoundFile, notPlainText } from "./unsupported.ts";

const DAMAGED = "The file is damaged, or is not really a Word document. Open it and save it as DOCX or PDF.";

export async function readWordFile(bytes: Uint8Array): Promise<Attempt<Document>> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const opening = file.toString("utf8", 0, 100).trimStart();
  try {
    if (isCompoundFile(file)) return success(compose(await (await import("./doc/parts.ts")).docParts(file)));
    if (opening.startsWith("{\\rtf"))
      return success(compose((await import("./rtf/parts.ts")).rtfParts(file)));
  } catch (error) {
    return failure(error instanceof Refusal ? error.message : DAMAGED);
  }
  if (opening.startsWith("PK\x03\x04")) {
    return opening.includes("opendocument.text")
      ? (await import("./odt/read-odt.ts")).readOdt(bytes)
      : (await import("./docx/read-docx.ts")).readDocx(bytes);
  }
  if (opening.startsWith("%PDF-")) return failure(notPlainText(opening) ?? DAMAGED);
  const text = decodeText(bytes);
  if (!text.ok) return failure(DAMAGED);
  const refusal = notPlainText(text.value);
  if (refusal) return failure(refusal);
  const isHtml = /^\s*<[!?a-z]|<(html|body)[\s>]/i.test(text.value);
  return isHtml ? (await import("./html/read-html.ts")).readHtml(bytes) : success(plainDocument(text.value));
}
