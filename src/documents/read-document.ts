import { basename } from "node:path";
import { CONTAINERS, containerOf } from "./containers/open-all.ts";
import { type Unpacked, unpack } from "./containers/unpack.ts";
import {
  type Attempt,
  type Document,
  failure,
  plainDocument,
  type Recognition,
  success,
} from "./document.ts";
import { extensionOf, notPlainText, unsupportedKind } from "./formats/unsupported.ts";
import { contentOf } from "./item.ts";
import { badSize, Refusal, tooMuchText } from "./limits.ts";
import { decodeText } from "./text.ts";

export interface ReadOptions {
  /** The encoding that a web server or a mail program stated for the file. */
  charset?: string;
  /** Without this, a scanned page is not read. */
  recognition?: Recognition;
}

interface Format {
  extensions: string[];
  /** The names that a web server or an MCP server gives it. */
  mediaTypes: string[];
  read(bytes: Uint8Array, options: ReadOptions): Promise<Attempt<Document>>;
  /** Whether the file is text too, which an agent that works on source files is given as it is written. */
  isMarkup?: true;
}

export const PICTURES = ["png", "jpg", "jpeg", "tif", "tiff", "heic", "heif", "webp", "gif"];

/** Each format is loaded on first use, with its libraries, which take longer to import than Pitwall to start. */
const FORMATS: Format[] = [
  {
    extensions: ["pdf"],
    mediaTypes: ["application/pdf"],
    read: async (bytes, { recognition }) =>
      (await import("./formats/pdf/read-pdf.ts")).readPdf(bytes, recognition),
  },
  {
    extensions: PICTURES,
    mediaTypes: ["image/png", "image/jpeg", "image/tiff", "image/heic", "image/webp", "image/gif"],
    read: async (bytes, { recognition }) =>
      (await import("./formats/read-picture.ts")).readPicture(bytes, recognition),
  },
  {
    extensions: ["docx"],
    mediaTypes: ["application/vnd.openxmlformats-officedocument.wordprocessingml.document"],
    read: async (bytes) => (await import("./formats/docx/read-docx.ts")).readDocx(bytes),
  },
  {
    extensions: ["doc"],
    mediaTypes: ["application/msword"],
    read: async (bytes) => (await import("./formats/word-file.ts")).readWordFile(bytes),
  },
  {
    extensions: ["rtf"],
    mediaTypes: ["application/rtf", "text/rtf"],
    read: async (bytes) => (await import("./formats/word-file.ts")).readWordFile(bytes),
  },
  {
    extensions: ["odt"],
    mediaTypes: ["application/vnd.oasis.opendocument.text"],
    read: async (bytes) => (await import("./formats/odt/read-odt.ts")).readOdt(bytes),
  },
  {
    extensions: ["pptx"],
    mediaTypes: ["application/vnd.openxmlformats-officedocument.presentationml.presentation"],
    read: async (bytes) => (await import("./formats/pptx/read-pptx.ts")).readPptx(bytes),
  },
  {
    extensions: ["html", "htm", "xhtml"],
    mediaTypes: ["text/html", "application/xhtml+xml"],
    read: async (bytes, { charset }) =>
      (await import("./formats/html/read-html.ts")).readHtml(bytes, charset),
    isMarkup: true,
  },
];

const MARKDOWN = ["md", "markdown", "mdown", "mkd", "mdx"];
/** Markdown with none of these marks shows all of its text, and need not be parsed. */
const MAY_HIDE_TEXT = /~~|<[!?a-z]|!\[|\]:/i;

const formatOf = (name: string): Format | undefined =>
  FORMATS.find(({ extensions }) => extensions.includes(extensionOf(name)));

export function extensionFor(mediaType: string): string | undefined {
  return FORMATS.find(({ mediaTypes }) => mediaTypes.includes(mediaType))?.extensions[0];
}

/** Whether a file of this name is a document whose bytes are not text, such as a PDF. */
export function isBinaryDocument(name: string): boolean {
  const format = formatOf(name);
  return format ? !format.isMarkup : CONTAINERS.includes(extensionOf(name));
}

/** Whether the file is text that is read line for line, so that the document's line numbers are the file's. */
export function isPlainText(name: string): boolean {
  return !formatOf(name) && !CONTAINERS.includes(extensionOf(name)) && unsupportedKind(name) === undefined;
}

/** The whole text of a file, in the format that its extension names. Nothing in the file makes it throw. */
export async function readDocument(
  name: string,
  bytes: Uint8Array,
  options: ReadOptions = {},
): Promise<Attempt<Document>> {
  if (containerOf({ name }, bytes)) {
    const unpacked = await documentsIn(name, bytes, options.recognition);
    return unpacked.ok ? contentOf(unpacked.value) : unpacked;
  }
  const refusal = unsupportedKind(name) ?? badSize(bytes);
  if (refusal) return failure(refusal);
  const read = await (formatOf(name)?.read(bytes, options) ?? readText(name, bytes, options.charset)).catch(
    (error) => {
      if (error instanceof Refusal) return failure(error.message);
      throw error;
    },
  );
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

/** An attachment may have no extension, and then the type that its message states for it decides. */
export function nameToReadAs({ name, mediaType = "" }: { name: string; mediaType?: string }): string {
  const extension = isPlainText(name) && !/\.(txt|md|csv)$/i.test(name) && extensionFor(mediaType);
  return extension ? `${name}.${extension}` : name;
}

/** The documents that a message or a zip holds. Any other file is one document. */
export function documentsIn(
  path: string,
  bytes: Uint8Array,
  recognition?: Recognition,
): Promise<Attempt<Unpacked>> {
  return unpack([{ name: basename(path), bytes: success(bytes) }], async (file) => ({
    content: await readDocument(nameToReadAs(file), file.bytes, { recognition, charset: file.charset }),
  }));
}

async function readText(name: string, bytes: Uint8Array, charset?: string): Promise<Attempt<Document>> {
  const text = decodeText(bytes, charset);
  if (!text.ok) return text;
  const refusal = notPlainText(text.value) ?? tooMuchText(text.value.length);
  if (refusal) return failure(refusal);
  if (MARKDOWN.includes(extensionOf(name)) && MAY_HIDE_TEXT.test(text.value))
    return (await import("./formats/markdown.ts")).readMarkdown(text.value);
  return success(plainDocument(text.value));
}
