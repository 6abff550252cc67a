import { Refusal } from "../../limits.ts";
import type { Raster } from "../../recognition/raster.ts";
import { objectsOf, withOnly } from "./objects.ts";
import { openPdf } from "./open-pdf.ts";
import { renderPage } from "./render.ts";

/** Draws the page with this index, counted from 0, in about so many pixels, with or without the PDF's own text. */
export async function drawPage(
  bytes: Uint8Array,
  index: number,
  pixels: number,
  hasText: boolean,
): Promise<Raster> {
  const drawn = await openPdf(bytes, (pdf) =>
    pdf.withPage(index, (page) =>
      withOnly(
        page,
        objectsOf(page).texts,
        () => hasText,
        () => renderPage(page, Infinity, pixels, hasText ? pdf.form : undefined),
      ),
    ),
  );
  if (!drawn.ok) throw new Refusal(drawn.problem);
  return drawn.value;
}
