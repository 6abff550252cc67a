// Where a page's text stands on the picture of that page.
import type { Printed } from "../../places/place-words.ts";
import { pageOf, type Spot, spotOf } from "../../places/spots.ts";
import { type Box, centreOf, measure, type Point, pointAt, transform, transformBox } from "./geometry.ts";
import type { Glyph } from "./glyphs.ts";
import type { Page } from "./open-pdf.ts";
import { deviceMatrix } from "./render.ts";

/** A piece of a page's text. Its place is a glyph, or the box of an annotation. A space has none. */
export interface Piece {
  text: string;
  place?: Glyph | Box;
}

/** How far letters reach above and below their baseline, as shares of the font size. */
const [ASCENT, DESCENT] = [0.8, 0.22];

/** `turn` is how far the picture of the page is turned clockwise to be shown. */
export function printedOn(page: Page, pieces: Piece[], turn: number): Printed[] {
  const [width, height] = [
    page.api.FPDF_GetPageWidthF(page.handle),
    page.api.FPDF_GetPageHeightF(page.handle),
  ];
  const [matrix, { place: shown }] = [deviceMatrix(page, width, height), pageOf({ width, height }, turn)];

  function spotOfBox(box: Box): Spot {
    const [left, top, right, bottom] = transformBox(matrix, box);
    return spotOf(shown([left, top]), shown([right, top]), shown([left, bottom]));
  }

  function spotOfGlyph({ left, right, baseline, box, run: { size, direction } }: Glyph): Spot {
    const start = Math.min(left, right);
    const [top, bottom] = [baseline + size * ASCENT, baseline - size * DESCENT];
    const [along] = measure(centreOf(box), direction);
    // An accent, or a character in a column that runs down the page, has its ink elsewhere.
    if (along <= start || Math.max(left, right) <= along) return spotOfBox(box);
    // In slanted text `right` lies too far out, so the glyph is taken to end as far from its middle as it starts.
    const end = 2 * along - start;
    const at = (x: number, y: number): Point => shown(transform(matrix, pointAt(x, y, direction)));
    return spotOf(at(start, top), at(end, top), at(start, bottom));
  }

  return pieces.flatMap(({ text, place }) =>
    place ? { text, spot: Array.isArray(place) ? spotOfBox(place) : spotOfGlyph(place) } : [],
  );
}
