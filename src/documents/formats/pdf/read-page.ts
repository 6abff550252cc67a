import { LARGE_PICTURE_POINTS, LEFT_OUT } from "../notation.ts";
import { annotationsOf } from "./annotations.ts";
import { type Box, centreOf, contains } from "./geometry.ts";
import { type Glyph, glyphsOf } from "./glyphs.ts";
import { layOut } from "./layout.ts";
import { objectsOf } from "./objects.ts";
import type { Page, Pdf } from "./open-pdf.ts";
import type { Piece } from "./printed.ts";
import { type Look, sightOf } from "./sight.ts";

/** read-pdf.ts has the sentence that reports each of these as a gap. */
export type Fault =
  "picture" | "garbled" | "recognised" | "hidden" | "struck" | "unmapped" | "figure" | "stamped" | "notes";

export interface PageText {
  text: string;
  faults: Fault[];
}

/** A scanner's stamp or a page number has fewer characters than this, and a page of text has more. */
const STAMP_LENGTH = 60;
/** A signing service or a court prints a longer stamp on a scan, but it has fewer characters than this. */
const LONG_STAMP_LENGTH = 400;
/** So many shapes may be letters that were turned into outlines. */
const OUTLINED_SHAPES = 20;
const DOT_POINTS = 8;

export function readPage(pdf: Pdf, page: Page): PageText & { pieces: Piece[] } {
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
  const holds: Partial<Record<Fault, boolean>> = {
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
  const faults = (Object.keys(holds) as Fault[]).filter((fault) => holds[fault]);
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
