// What a server answers, as text and as files.
import type { CallToolResult } from "@modelcontextprotocol/client";
import { extensionOf } from "../../documents/formats/unsupported.ts";
import type { BlobPart } from "../../documents/parts.ts";
import { keepPicture, pictureTypeOf } from "../../documents/picture.ts";
import { extensionFor, isBinaryDocument, readDocument } from "../../documents/read-document.ts";
import type { Blobs } from "../../store/blobs.ts";
import type { Outcome } from "../tool.ts";

export type McpResult = CallToolResult;
type Block = McpResult["content"][number];

export interface McpFile {
  name: string;
  type: string;
  bytes: Buffer;
}

export function textOf(block: Block): string | undefined {
  if (block.type === "text") return block.text;
  return block.type === "resource" && "text" in block.resource ? block.resource.text : undefined;
}

/** The server's own words, as in an error. */
export function wordsOf({ content }: McpResult): string {
  return content.flatMap((block) => textOf(block) ?? []).join("\n");
}

export function fileOf(block: Block): McpFile | undefined {
  if (block.type === "image" || block.type === "audio")
    return { name: block.type, type: block.mimeType, bytes: Buffer.from(block.data, "base64") };
  if (block.type !== "resource" || !("blob" in block.resource)) return undefined;
  const { uri, mimeType = "unknown type", blob } = block.resource;
  return { name: uri.replace(/[?#].*$/s, ""), type: mimeType, bytes: Buffer.from(blob, "base64") };
}

/** A name that ends in the file's format. Drives give files names without one, and some servers no useful type. */
export function nameToRead({ name, type, bytes }: McpFile): string {
  const stated = extensionFor(type);
  const extension = isBinaryDocument(`file.${stated}`) ? stated : formatOf(bytes);
  return extension && extension !== extensionOf(name) ? `${name}.${extension}` : name;
}

function formatOf(bytes: Buffer): string | undefined {
  const opening = bytes.toString("latin1", 0, 5);
  if (opening === "%PDF-") return "pdf";
  // A zip keeps the names of its parts uncompressed.
  return opening.startsWith("PK") && bytes.includes("word/document.xml") ? "docx" : undefined;
}

/** The whole result, for a model. The text says where each picture stands. */
export async function outcomeOf(
  result: McpResult,
  store?: Blobs,
): Promise<Required<Omit<Outcome, "value" | "isUnknown">>> {
  const { content, structuredContent, isError = false } = result;
  const [texts, blobs]: [string[], BlobPart[]] = [[], []];
  for (const block of content) {
    const file = fileOf(block);
    const mediaType = !isError && file && pictureTypeOf(file.bytes);
    const kept = mediaType && store && (await keepPicture(file.bytes, mediaType, store));
    if (!kept) texts.push(textOf(block) ?? (await describe(block)));
    else texts.push(kept.ok ? `[Picture ${blobs.push(kept.value)}]` : `[Not shown. ${kept.problem}]`);
  }
  const otherwise = JSON.stringify(structuredContent) ?? "[The tool gave no content.]";
  return { text: texts.length > 0 ? texts.join("\n") : otherwise, failed: isError, blobs };
}

async function describe(block: Block): Promise<string> {
  const file = fileOf(block);
  if (!file) return `[A link to ${"uri" in block ? block.uri : block.type}]`;
  const label = `${file.name} (${file.type}, ${file.bytes.length} bytes)`;
  const name = nameToRead(file);
  if (!isBinaryDocument(name) && !/\.(txt|md|csv)$/i.test(name) && !file.type.startsWith("text/"))
    return `[Not shown: ${label}]`;
  const document = await readDocument(name, file.bytes);
  if (!document.ok) return `[Not shown: ${label}. ${document.problem}]`;
  return [document.value.text, ...document.value.gaps.map((gap) => `[${gap}]`)].join("\n");
}

export function cutText(text: string, room: number): string {
  if (text.length <= room) return text;
  const note = `\n[Cut: the whole has ${text.length} characters. Ask for less, if the tool has a way.]`;
  const kept = text.slice(0, Math.max(0, room - note.length)).replace(/[\ud800-\udbff]$/, "");
  return (kept + note).slice(0, room);
}
