// The kinds of file that Pitwall knows and does not read. A file is told by its name, or else by how it opens.
import { extname } from "node:path";

const UNSUPPORTED: [extensions: string, kind: string, remedy: string][] = [
  ["dot docm dotx fodt wpd wps", "a word processor's file", "Save it as DOCX or PDF."],
  [
    "pages",
    "a file of Apple's Pages",
    "Open it in Pages, choose File > Export To > PDF or Word, and use that file.",
  ],
  ["ppt odp", "a presentation", "Save it as PPTX or PDF."],
  ["epub mobi xps oxps djvu mht mhtml webarchive", "a packaged document", "Save or print it as PDF."],
  ["gdoc gsheet gslides lnk webloc", "a link to a file", "Download the file itself, as DOCX, PDF or CSV."],
  [
    "xls xlsx xlsm xlsb ods fods numbers",
    "a spreadsheet",
    "Save it as CSV or PDF, or take its rows as items with `for-each: { rows: … }`.",
  ],
  ["rar 7z tar gz tgz bz2 xz", "an archive", "Unpack it, or make a .zip of it."],
  [
    "oft pst ost",
    "Outlook's own store or template",
    "Drag the messages out of Outlook, which saves each as a file.",
  ],
  ["p7m", "a message that is encrypted or sealed", "Open it in a mail program, and save its attachments."],
  ["bmp avif", "a picture", "Save it as PNG, JPEG or PDF."],
  ["mp3 m4a wav ogg mp4 mov avi mkv webm", "a recording", "Save a transcript as text."],
];

export function extensionOf(name: string): string {
  return extname(name).slice(1).toLowerCase();
}

/** Why a file of this name is not read as a document, if it is of a well-known kind that is not. */
export function unsupportedKind(name: string): string | undefined {
  const extension = extensionOf(name);
  const entry = UNSUPPORTED.find(([extensions]) => extensions.split(" ").includes(extension));
  return entry && `A .${extension} file is ${entry[1]}, which is not read as a document. ${entry[2]}`;
}

/** Formats that are written in plain characters, whose markup or encoded content would be taken for the text. */
const OPENINGS: [opening: RegExp, kind: string, remedy: string][] = [
  [/^%PDF-\d/, "a PDF file under another name", "Give it a name that ends in .pdf."],
  [/^\{\\rtf\d/, "an RTF file under another name", "Give it a name that ends in .rtf."],
  [/^%!PS/, "PostScript", "Save it as PDF."],
  [/^-----BEGIN PGP MESSAGE/, "encrypted", "Decrypt it first."],
  [/^(<[?!][^>]*>\s*)*<svg[\s>]/, "an SVG picture", "Save it as PDF."],
  [
    /^(<[?!][^>]*>\s*)*<(w:wordDocument|pkg:package|office:document|Workbook)\s/,
    "an Office file saved as XML",
    "Save it as DOCX or PDF.",
  ],
  [
    /^(begin [0-7]{3} .+\nM[ -`]{60}\n|(data:[^,]{1,80},)?(?=.{0,60}[a-z])(?=.{0,60}[A-Z])(?=.{0,200}\d)(([\w+/]{60,80}\n){4}|[\w+/]{300}))/,
    "encoded data",
    "Decode it, and use the file that it holds.",
  ],
];

/** The first lines of a message, after the line that an mbox or Apple Mail puts above them. */
const HEADERS = /^(?:From .*\n|\d+ *\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*){2,}/;
/** People type From, To and Subject above a note too. Only a mail program writes these. */
const OF_MAIL_PROGRAM =
  /^(mime-version: *1|content-transfer-encoding:|content-type: *multipart\/|return-path:|message-id: *<|received: *(from|by) )|=\?[\w-]+\?[bq]\?|^From \S+ +\w{3} \w{3} /im;

const RESAVED_MAIL =
  "The file is a message that an editor has saved again in UTF-16. Save it from the mail program as an .eml file.";

const OPENING_BYTES = 64 * 1024;

/** Whether a file is a message, whatever its name says. */
export function isMail(bytes: Uint8Array): boolean {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  // Outlook's .msg keeps each property of the message in a stream with such a name.
  return isCompoundFile(file)
    ? file.includes("__substg1.0_", 0, "utf16le")
    : isMailText(file.toString("utf8", 0, OPENING_BYTES).replaceAll("\r", ""));
}

/** Why a file's decoded text is not read as plain text, if it is really something else. */
export function notPlainText(text: string): string | undefined {
  const opening = text.slice(0, OPENING_BYTES).trimStart();
  if (isMailText(opening)) return RESAVED_MAIL;
  const entry = OPENINGS.find(([pattern]) => pattern.test(opening));
  return entry && disguised(entry[1], entry[2]);
}

/** The container of the older Office formats and of .msg, which also wraps a newer file once it has a password. */
export function isCompoundFile(file: Buffer): boolean {
  return file.toString("hex", 0, 8) === "d0cf11e0a1b11ae1";
}

function isMailText(opening: string): boolean {
  return OF_MAIL_PROGRAM.test(HEADERS.exec(opening.trimStart())?.[0] ?? "");
}

function disguised(kind: string, remedy: string): string {
  return `The file is ${kind}, which is not read as a document. ${remedy}`;
}
