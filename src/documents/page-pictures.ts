// The pages of a document as pictures, for a model that takes them and for the console.
import type { Document } from "./document.ts";
import { extensionOf } from "./formats/unsupported.ts";
import { badSize, Refusal } from "./limits.ts";
import { PAGE_WIDTH, pageOf, type Size } from "./places/spots.ts";
import { PICTURES } from "./read-document.ts";
import type { Drawing } from "./recognition/pictures.ts";

/** Hosted models shrink a larger picture to about this size. */
const LONG_SIDE = 1500;
/** An A4 page at 180 dpi, which stays sharp when a person enlarges it. A long receipt may be far from that shape. */
const [SHOWN_PIXELS, SHOWN_LONG_SIDE] = [3_200_000, 8000];

interface Page {
  draw: Drawing;
  /** A picture's size is not known until it is drawn. */
  size?: Size;
}

/** An attachment may have no extension, and then its first bytes decide. Any other file has no pages to draw. */
export function kindOfPages(name: string, bytes: Uint8Array): "pdf" | "picture" | undefined {
  const extension = extensionOf(name);
  if (extension === "pdf" || String.fromCharCode(...bytes.subarray(0, 5)) === "%PDF-") return "pdf";
  return extension === "" || PICTURES.includes(extension) ? "picture" : undefined;
}

/** JPEGs of the first `most` pages of a PDF or a picture, and how many pages it has. Any other file, or a damaged one, has none. */
export function pagePictures(
  name: string,
  bytes: Uint8Array,
  most: number,
): Promise<{ pictures: Buffer[]; pages: number }> {
  return withPages(name, bytes, { pictures: [], pages: 0 }, async (pages) => {
    const pictures: Buffer[] = [];
    for (const page of pages.slice(0, most)) pictures.push(await jpegOf(page, LONG_SIDE ** 2, LONG_SIDE));
    return { pictures, pages: pages.length };
  });
}

/** The height of each page that `shownPage` can draw, at `PAGE_WIDTH`. Where that is not known, it is that of A4. */
export function pageHeights(name: string, bytes: Uint8Array, scans: Document["scans"]): Promise<number[]> {
  return withPages(name, bytes, [], async (pages) =>
    pages.map(
      ({ size }, index) =>
        scans?.[index + 1]?.height ?? (size ? pageOf(size, 0).height : Math.round(PAGE_WIDTH * Math.SQRT2)),
    ),
  );
}

/** A JPEG of the page with this index, counted from 0, for a person. A scan is turned the way up in which it was read. */
export function shownPage(
  name: string,
  bytes: Uint8Array,
  scans: Document["scans"],
  index: number,
): Promise<Buffer | undefined> {
  return withPages(name, bytes, undefined, async ({ [index]: page }) =>
    page ? jpegOf(page, SHOWN_PIXELS, SHOWN_LONG_SIDE, scans?.[index + 1]?.turn) : undefined,
  );
}

/** Gives `none` for a file that has no pages to draw, or is damaged. */
async function withPages<T>(
  name: string,
  bytes: Uint8Array,
  none: T,
  use: (pages: Page[]) => Promise<T>,
): Promise<T> {
  const kind = kindOfPages(name, bytes);
  if (!kind || badSize(bytes)) return none;
  const { openPicture } = await import("./recognition/pictures.ts");
  const { ThreadFailure } = await import("./recognition/threads.ts");
  try {
    return await use(
      kind === "pdf" ? await pagesOfPdf(bytes) : (await openPicture(bytes)).map((draw) => ({ draw })),
    );
  } catch (error) {
    if (error instanceof Refusal || error instanceof ThreadFailure) return none;
    throw error;
  }
}

async function jpegOf({ draw }: Page, pixels: number, longSide: number, turn = 0): Promise<Buffer> {
  const { asJpeg } = await import("./recognition/pictures.ts");
  const { inTurn } = await import("./recognition/threads.ts");
  return inTurn(undefined, async (thread) => asJpeg(await draw(thread, pixels), longSide, turn));
}

async function pagesOfPdf(bytes: Uint8Array): Promise<Page[]> {
  const { numbersFrom, openPdf } = await import("./formats/pdf/open-pdf.ts");
  const sizes = await openPdf(bytes, async ({ api, handle, pageCount }) =>
    Array.from({ length: pageCount }, (_, index) =>
      numbersFrom(api, "float", 2, (to) => api.FPDF_GetPageSizeByIndexF(handle, index, to)),
    ),
  );
  if (!sizes.ok) return [];
  const page = (await import("./recognition/pictures.ts")).pdfPages(bytes);
  return sizes.value.map(([width, height], index) => ({
    draw: page(index, true),
    size: width && height ? { width, height } : undefined,
  }));
}
