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
import { LARGE_PICTURE_POINTS, LEFT_OUT, WHEN_RECOGNISED } from "../notation.ts";
import { annotationsOf } from "./annotations.ts";
import { type Box, centreOf, contains } from "./geometry.ts";
import { type Glyph, glyphsOf, UNKNOWN } from "./glyphs.ts";
import { layOut } from "./layout.ts";
import { objectsOf } from "./objects.ts";
import { openPdf, type Page, type Pdf } from "./open-pdf.ts";
import { type Piece, printedOn } from "./printed.ts";
import { type Look, sightOf } from "./sight.ts";

const GAPS = {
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

interface PageText {
  text: string;
  faults: (keyof typeof GAPS)[];
}

/** A page with one of these faults can only be read by recognising it. */
const UNREAD: PageText["faults"] = ["picture", "garbled"];

const SCAN = `The PDF has no text to read: it is a scan or a picture. ${WHEN_RECOGNISED}`;
const GARBLED = `The PDF's text comes out as meaningless symbols, because its fonts do not map to letters. Export it again from the original, or have it read as a scan. ${WHEN_RECOGNISED}`;
const XFA =
  "The PDF is a dynamic form (XFA), which only Adobe's programs can show. Print it from there as a new PDF.";
const ATTACHMENTS_GAP = "Files attached to the PDF are not read.";

/** This is PDFium's FORMTYPE_XFA_FULL. */
const DYNAMIC_FORM = 2;
/** A scanner's stamp or a page number has fewer characters than this, and a page of text has more. */
const STAMP_LENGTH = 60;
/** A signing service or a court prints a longer stamp on a scan, but it has fewer characters than this. */
const LONG_STAMP_LENGTH = 400;
/** So many shapes may be letters that were turned into outlines. */
const OUTLINED_SHAPES = 20;
const DOT_POINTS = 8;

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

function readPage(pdf: Pdf, page: Page): PageText & { pieces: Piece[] } {
  const { texts, shapes, pictures } = objectsOf(page);
  const listed = glyphsOf(page, texts);
  const { links, typed, hasUnread } = annotationsOf(pdf, page);
  const unmapped = listed.filter(({ text }) => /[\p{Co}\ufffd]/u.test(text));
  if (unmapped.length > listed.length * 0.3) return { text: "", faults: ["garbled"], pieces: [] };

  // A scan with no text is not drawn: its picture would take longer than many pages of text.
  const sight = listed.length > 0 ? sightOf(page, listed, texts) : undefined;
  const all = [...(sight?.looks.keys() ?? [])];
  const withLook = (...looks: Look[]): Glyph[] =>
    all.filter((glyph) => looks.includes(sight?.looks.get(glyph) ?? "seen"));
  const isPicture = pictures.length > 0 || shapes.length >= OUTLINED_SHAPES;
  const isRecognised = isPicture && withLook("backed").length > withLook("seen").length;
  const read = isRecognised ? withLook("seen", "struck", "backed") : withLook("seen", "struck");
  // A struck word keeps its place, or the words on its two sides would be taken for the cells of a table.
  for (const glyph of withLook("struck")) glyph.text = LEFT_OUT;
  keepApart(all, new Set(read));

  const isIn = (box: Box) => (glyph: Glyph) => contains(box, centreOf(glyph.box));
  for (const glyph of read) glyph.address = links.find(({ box }) => isIn(box)(glyph))?.address;
  // An icon that is a link has no words but its address.
  const named = new Set(read.map(({ address }) => address));
  const icons = links.filter(
    ({ box, address }) =>
      !named.has(address) && /^(https?|mailto):\S+$/i.test(address) && sight?.hasMarks(box),
  );
  const dots = shapes.filter(
    (box) => isDot(box) && sight?.hasMarks([box[0] - 1, box[1] - 1, box[2], box[3]]),
  );
  const body = layOut(read, dots);
  const addresses = new Map(icons.map(({ address, box }) => [address, { text: address, place: box }]));
  const added = [...addresses.values(), ...typed];
  const text = [body, ...added]
    .map((part) => part.text)
    .join("\n")
    .trim();

  const area = page.api.FPDF_GetPageWidthF(page.handle) * page.api.FPDF_GetPageHeightF(page.handle);
  const isFilled = pictures.some(
    ([left, bottom, right, top]) => (right - left) * (top - bottom) > area * 0.7,
  );
  const isStamped =
    isFilled && !isRecognised && text.length >= STAMP_LENGTH && text.length < LONG_STAMP_LENGTH;
  const holds: Partial<Record<keyof typeof GAPS, boolean>> = {
    picture: isPicture && text.length < STAMP_LENGTH && !isRecognised,
    recognised: isRecognised,
    hidden: withLook("hidden", isRecognised ? "hidden" : "backed").some(({ text }) =>
      /[\p{L}\p{N}]/u.test(text),
    ),
    struck: withLook("struck").length > 0,
    // An icon stands alone, and a lost letter or figure touches others.
    unmapped: /[\p{L}\p{N}]\ufffd|\ufffd\p{Ll}/u.test(text),
    stamped: isStamped,
    figure:
      !isStamped &&
      text.length >= STAMP_LENGTH &&
      pictures.some((box) => isLarge(box) && !read.some(isIn(box))),
    notes: hasUnread,
  };
  const faults = (Object.keys(holds) as PageText["faults"]).filter((fault) => holds[fault]);
  return { text, faults, pieces: [...body.pieces, ...added] };
}

/** The space before a word that is left out still parts the words on its two sides. */
function keepApart(all: Glyph[], read: Set<Glyph>): void {
  let space: Glyph["space"];
  for (const glyph of all) {
    space = glyph.space ?? space;
    if (!read.has(glyph)) continue;
    glyph.space = space;
    space = undefined;
  }
}

function isDot([left, bottom, right, top]: Box): boolean {
  const [width, height] = [right - left, top - bottom];
  return width > 1.5 && width < DOT_POINTS && Math.abs(width - height) < 1;
}

function isLarge([left, bottom, right, top]: Box): boolean {
  return top - bottom > LARGE_PICTURE_POINTS && right - left > LARGE_PICTURE_POINTS / 2;
}
