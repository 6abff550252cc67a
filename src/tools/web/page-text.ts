import { MIMEType } from "node:util";
import { normalizeEncoding } from "@exodus/bytes/encoding.js";
import { extensionFor, readDocument } from "../../documents/read-document.ts";

/** The server's content type names the format. For plain bytes, the address's extension does. */
export async function pageText(url: URL, contentType: string | undefined, bytes: Buffer): Promise<string> {
  if (bytes.length === 0) return "[The page is empty.]";
  const { essence, subtype, params } = new MIMEType(contentType || "application/octet-stream");
  const extension = essence === "text/markdown" ? "md" : extensionFor(essence);
  const name = subtype === "octet-stream" ? url.pathname : `page.${extension ?? "txt"}`;
  const read = await readDocument(name, bytes, {
    charset: normalizeEncoding(params.get("charset") ?? "") ?? undefined,
  });
  if (!read.ok) throw new Error(`${url.href} (${essence}) cannot be read. ${read.problem}`);
  const { text, pages, gaps } = read.value;
  const lines = text.trimEnd().split("\n");
  if (pages.length > 1)
    for (const [index, line] of pages.entries())
      lines[line - 1] = `[page ${index + 1}]\n${lines[line - 1] ?? ""}`;
  return [...gaps.map((gap) => `[${gap}]`), ...lines].join("\n");
}
