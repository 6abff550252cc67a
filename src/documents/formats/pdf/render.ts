import { Refusal } from "../../limits.ts";
import type { Matrix } from "./geometry.ts";
import { memory, numbersFrom, type Page } from "./open-pdf.ts";

export interface Bitmap {
  width: number;
  height: number;
  /** Red, green, blue and one unused byte for each pixel, from the top row down. */
  pixels: Uint8Array;
  /** Turns a place on the page into a place in the bitmap. */
  fromPage: Matrix;
}

/** These are FPDF_ANNOT and FPDF_REVERSE_BYTE_ORDER. */
const WITH_ANNOTATIONS_AS_RGB = 0x01 | 0x10;
const WHITE = 0xffffffff;
const FAR = 1000;

/**
 * Draws a page as a viewer shows it, at `scale` pixels a point, or smaller if that would pass `maxPixels`.
 * With the PDF's `form`, what was typed into its fields is drawn too.
 */
export function renderPage(page: Page, scale: number, maxPixels: number, form?: number): Bitmap {
  const { api, handle } = page;
  const [across, down] = [api.FPDF_GetPageWidthF(handle), api.FPDF_GetPageHeightF(handle)];
  const fitted = Math.min(
    scale,
    Math.sqrt(maxPixels / (across * down)),
    maxPixels / across,
    maxPixels / down,
  );
  const [width, height] = [Math.ceil(across * fitted), Math.ceil(down * fitted)];
  const bitmap = api.FPDFBitmap_Create(width, height, 0);
  if (!bitmap) throw new Refusal("A page of the PDF is too large to draw. Export it again on smaller pages.");
  api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
  api.FPDF_RenderPageBitmap(bitmap, handle, 0, 0, width, height, 0, WITH_ANNOTATIONS_AS_RGB);
  if (form) {
    api.FORM_OnAfterLoadPage(handle, form);
    api.FPDF_FFLDraw(form, bitmap, handle, 0, 0, width, height, 0, WITH_ANNOTATIONS_AS_RGB);
    api.FORM_OnBeforeClosePage(handle, form);
  }
  const pixels = new Uint8Array(memory(api, api.FPDFBitmap_GetBuffer(bitmap), width * height * 4));
  api.FPDFBitmap_Destroy(bitmap);
  return { width, height, pixels, fromPage: deviceMatrix(page, width, height) };
}

/** Turns a place on the page into a place in a picture of it that has this size. */
export function deviceMatrix({ api, handle }: Page, width: number, height: number): Matrix {
  // PDFium rounds to whole pixels, so it is asked about a bitmap that is FAR times as large.
  const place = (x: number, y: number): number[] =>
    numbersFrom(api, "i32", 2, (toX, toY) =>
      api.FPDF_PageToDevice(handle, 0, 0, width * FAR, height * FAR, 0, x, y, toX, toY),
    ).map((value) => value / FAR);
  const origin = place(0, 0);
  const step = (to: number[]): number[] => to.map((value, axis) => (value - (origin[axis] ?? 0)) / FAR);
  return [...step(place(FAR, 0)), ...step(place(0, FAR)), ...origin];
}
