// The pages of a document as pictures, for a model that takes them.
import { extensionOf } from "./formats/unsupported.ts";
import { badSize, Refusal } from "./limits.ts";
import { PICTURES } from "./read-document.ts";
import type { Drawing } from "./recognition/pictures.ts";

/** Hosted models shrink a larger picture to about this size. */
const LONG_SIDE = 1500;

/** JPEGs of the first `most` pages of a PDF or a picture, and how many pages it has. Any other file, or a damaged one, has none. */
export async function pagePictures(
  name: string,
  bytes: Uint8Array,
  most: number,
): Promise<{ pictures: Buffer[]; pages: number }> {
  const none = { pictures: [], pages: 0 };
  const extension = extensionOf(name);
  if (badSize(bytes) || ![...PICTURES, "pdf"].includes(extension)) return none;
  const { asJpeg, openPicture } = await import("./recognition/pictures.ts");
  const { inTurn, ThreadFailure } = await import("./recognition/threads.ts");
  try {
    const pages = await (extension === "pdf" ? pagesOfPdf(bytes) : openPicture(bytes));
    const pictures: Buffer[] = [];
    for (const draw of pages.slice(0, most))
      pictures.push(
        await inTurn(undefined, async (thread) => asJpeg(await draw(thread, LONG_SIDE ** 2), LONG_SIDE)),
      );
    return { pictures, pages: pages.length };
  } catch (error) {
    if (error instanceof Refusal || error instanceof ThreadFailure) return none;
    throw error;
  }
}

async function pagesOfPdf(bytes: Uint8Array): Promise<Drawing[]> {
  const { openPdf } = await import("./formats/pdf/open-pdf.ts");
  const count = await openPdf(bytes, async ({ pageCount }) => pageCount);
  if (!count.ok) return [];
  const page = (await import("./recognition/pictures.ts")).pdfPages(bytes);
  return Array.from({ length: count.value }, (_, index) => page(index, true));
}
