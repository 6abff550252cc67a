import {
  type Attempt,
  type Document,
  failure,
  pagedDocument,
  type Recognition,
  scansOf,
  success,
} from "../../document.ts";
import { Refusal, tooMuchText } from "../../limits.ts";
import type { Printed } from "../../places/place-words.ts";
import type { ScannedPage } from "../../recognition/recognise.ts";
import { WHEN_RECOGNISED } from "../notation.ts";
import { UNKNOWN } from "./glyphs.ts";
import { openPdf, type Pdf } from "./open-pdf.ts";
import { printedOn } from "./printed.ts";
import { type Fault, type PageText, readPage } from "./read-page.ts";

/** Each of these follows words such as "Page 3". */
const GAPS: Record<Fault, string> = {
  picture: `is only a picture, whose text is not read here. ${WHEN_RECOGNISED}`,
  garbled: "has fonts that do not map to letters, and is not read.",
  recognised:
    "is a picture with invisible text laid over it, as scanners add. That text is read, and may differ from the picture.",
  hidden: "has invisible text, which a reader would not see. It is left out.",
  struck: "has struck-out text, which is left out.",
  unmapped: `has characters that its fonts do not map to letters. Each is read as ${UNKNOWN}.`,
  figure: "has a large picture, and any text in it is missing.",
  stamped: "has a picture that fills it, and any text in that picture is missing.",
  notes: "has comments, stamps or handwriting, which are not read.",
};

/** A page with one of these faults can only be read by recognising it. */
const UNREAD: Fault[] = ["picture", "garbled"];

const SCAN = `The PDF has no text to read: it is a scan or a picture. ${WHEN_RECOGNISED}`;
const GARBLED = `The PDF's text comes out as meaningless symbols, because its fonts do not map to letters. Export it again from the original, or have it read as a scan. ${WHEN_RECOGNISED}`;
const XFA =
  "The PDF is a dynamic form (XFA), which only Adobe's programs can show. Print it from there as a new PDF.";
const ATTACHMENTS_GAP = "Files attached to the PDF are not read.";

/** This is PDFium's FORMTYPE_XFA_FULL. */
const DYNAMIC_FORM = 2;
/** With `recognition`, the pages that have no text of their own are recognised. It may then throw a `Refusal`, or the signal's reason. */
export async function readPdf(bytes: Uint8Array, recognition?: Recognition): Promise<Attempt<Document>> {
  const read = await openPdf(bytes, readPages);
  if (!read.ok) return read;
  const { pages, hasAttachments } = read.value;
  const unread = pages.filter(isUnread);
  const hasNoText = pages.every((page) => page.text === "" || isUnread(page));
  const scans = new Map<PageText, ScannedPage | undefined>();
  const wanted = pages.filter((page) => isUnread(page) || page.faults.includes("stamped"));
  if (recognition && wanted.length > 0) {
    const { nothingRecognised, recognise } = await import("../../recognition/recognise.ts");
    const draw = (await import("../../recognition/pictures.ts")).pdfPages(bytes);
    // A scanner's stamp is left out of the drawing, or a blank page with one would count as read.
    const drawings = wanted.map((page) => draw(pages.indexOf(page), page.faults.includes("garbled")));
    const results = await recognise(drawings, recognition);
    if (hasNoText && results.every(({ text }) => text === ""))
      return failure(nothingRecognised(results, recognition));
    for (const [index, page] of wanted.entries()) scans.set(page, results[index]);
  } else if (hasNoText && unread.length > 0)
    return failure(unread.some(({ faults }) => faults.includes("garbled")) ? GARBLED : SCAN);

  const gaps = pages.flatMap((page, index) =>
    gapsOf(page, scans.get(page)).map((gap) => `Page ${index + 1} ${gap}`),
  );
  if (hasAttachments) gaps.push(ATTACHMENTS_GAP);
  const texts = pages.map((page) => [scans.get(page)?.text, page.text].filter(Boolean).join("\n"));
  const recognised = pages.flatMap((page, index) =>
    scans.get(page)?.text || page.faults.includes("recognised") ? index + 1 : [],
  );
  return success({
    ...pagedDocument(texts, gaps),
    ...(recognised.length > 0 && { recognised }),
    ...scansOf(pages.map((page) => scans.get(page)?.scan)),
  });
}

/** The PDF's own text on the page with this index, counted from 0, in reading order. A damaged file has none. */
export async function printedOnPage(bytes: Uint8Array, index: number, turn: number): Promise<Printed[]> {
  const read = await openPdf(bytes, (pdf) =>
    pdf.withPage(index, (page) => printedOn(page, readPage(pdf, page).pieces, turn)),
  );
  return read.ok ? read.value : [];
}

function isUnread({ faults }: PageText): boolean {
  return faults.some((fault) => UNREAD.includes(fault));
}

function gapsOf({ faults }: PageText, scan: ScannedPage | undefined): string[] {
  return faults.flatMap((fault) => {
    // A picture that fills a page and has no words is a background.
    if (scan && fault === "stamped") return (scan.text && scan.gap) || [];
    return scan && UNREAD.includes(fault) ? (scan.gap ?? []) : GAPS[fault];
  });
}

async function readPages(pdf: Pdf): Promise<{ pages: PageText[]; hasAttachments: boolean }> {
  if (pdf.api.FPDF_GetFormType(pdf.handle) === DYNAMIC_FORM) throw new Refusal(XFA);
  const pages: PageText[] = [];
  let characters = 0;
  for (let index = 0; index < pdf.pageCount; index++) {
    const { text, faults } = await pdf.withPage(index, (opened) => readPage(pdf, opened));
    pages.push({ text, faults });
    characters += text.length;
    const excess = tooMuchText(characters);
    if (excess) throw new Refusal(excess);
  }
  return { pages, hasAttachments: pdf.api.FPDFDoc_GetAttachmentCount(pdf.handle) > 0 };
}
