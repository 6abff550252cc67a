import { extname } from "node:path";

const UNSUPPORTED: [extensions: string, kind: string, remedy: string][] = [
  ["doc dot docm dotx rtf odt pages wpd wps", "a word processor's file", "Save it as DOCX or PDF."],
  ["ppt pptx odp", "a presentation", "Save it as PDF."],
  ["epub mobi xps oxps djvu mht mhtml webarchive msg", "a packaged document", "Save or print it as PDF."],
  ["gdoc gsheet gslides lnk webloc", "a link to a file", "Download the file itself, as DOCX, PDF or CSV."],
  [
    "xls xlsx xlsm xlsb ods numbers",
    "a spreadsheet",
    "Save it as CSV or PDF, or take its rows as items with `for-each: { rows: … }`.",
  ],
  [
    "png jpg jpeg gif bmp tif tiff webp heic heif avif",
    "a picture",
    "Ask for the original document, or run text recognition (OCR) and save it as PDF.",
  ],
  ["zip rar 7z tar gz tgz bz2 xz", "an archive", "Unpack it, and use the files inside."],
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
