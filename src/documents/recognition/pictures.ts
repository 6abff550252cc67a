// Opens a picture file, or the pages of a PDF, as pages that can be drawn one at a time.
import sharp, { type Sharp } from "sharp";
import { BROKEN_PICTURE, Refusal, tooManyPages, tooManyPixels } from "../limits.ts";
import type { Raster } from "./raster.ts";
import { inTurn, type Thread, ThreadFailure } from "./threads.ts";

/** Draws a page as a viewer shows it, in RGB on white, with at most about this many pixels. It may throw a `Refusal`. */
export type Drawing = (thread: Thread, pixels: number) => Promise<Sharp>;

/** The bytes decide the format, since phones and mail programs often give a picture the wrong extension. */
const HEIC = /^.{4}ftyp(hei[cx]|hev[cx]|mif1|msf1)/s;
/** sharp would also open SVG and others, which are not pictures of a page. These are PNG, JPEG, TIFF, WebP and GIF. */
const OTHERS = /^(\x89PNG|\xff\xd8\xff|II[*+]|MM.[*+]|RIFF.{4}WEBP|GIF8)/s;
/** Many scanners write files with small faults, which only warn. A file that is cut short is still an error. */
const TOLERANCE = { failOn: "error", limitInputPixels: false } as const;

/** The pages of a picture file. It may throw a `Refusal`. */
export async function openPicture(bytes: Uint8Array, signal?: AbortSignal): Promise<Drawing[]> {
  const opening = String.fromCharCode(...bytes.subarray(0, 12));
  if (HEIC.test(opening)) {
    const count = await inTurn(signal, (thread) => thread("countHeic", bytes)).catch((error) => {
      throw error instanceof ThreadFailure ? new Refusal(BROKEN_PICTURE) : error;
    });
    return pagesOf(count, (index) => async (thread, pixels) => {
      const raster = await thread("decodeHeic", bytes, index);
      return fitted(fromRaster(raster), raster, pixels);
    });
  }
  if (!OTHERS.test(opening)) throw new Refusal(BROKEN_PICTURE);
  const { format, pages = 1 } = await sharp(bytes, TOLERANCE).metadata().catch(refuseBroken);
  // The further frames of a GIF or a WebP are an animation.
  return pagesOf(format === "tiff" ? pages : 1, (page) => async (_, pixels) => {
    const picture = sharp(bytes, { ...TOLERANCE, page });
    const { autoOrient: size, orientation = 1 } = await picture.metadata().catch(refuseBroken);
    const excess = tooManyPixels(size);
    if (excess) throw new Refusal(excess);
    const stretch = format === "tiff" && orientation < 5 ? await pixelShape(picture) : 1;
    return fitted(picture.autoOrient(), { width: size.width, height: size.height * stretch }, pixels);
  });
}

/** Gives a function that draws a PDF's page by its index, counted from 0, with or without the PDF's own text. */
export function pdfPages(bytes: Uint8Array): (index: number, hasText: boolean) => Drawing {
  // Shared memory is not copied each time that it is sent to a thread.
  const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
  shared.set(bytes);
  return (index, hasText) => async (thread, pixels) =>
    fromRaster(await thread("drawPage", shared, index, pixels, hasText)).removeAlpha();
}

export function fromRaster({ width, height, pixels }: Raster): Sharp {
  return sharp(pixels, { raw: { width, height, channels: pixels.length > width * height ? 4 : 1 } });
}

export async function inGrey(picture: Sharp): Promise<Raster> {
  const { data, info } = await picture
    .greyscale()
    .raw()
    .toBuffer({ resolveWithObject: true })
    .catch(refuseBroken);
  return { width: info.width, height: info.height, pixels: data };
}

/** `turn` is in degrees, clockwise. */
export async function asJpeg(picture: Sharp, longSide: number, turn: number): Promise<Buffer> {
  // A pipeline has only one `resize`, and a drawing may have used it.
  const { data, info } = await picture.raw().toBuffer({ resolveWithObject: true }).catch(refuseBroken);
  return sharp(data, { raw: { width: info.width, height: info.height, channels: info.channels } })
    .rotate(turn)
    .resize(longSide, longSide, { fit: "inside", withoutEnlargement: true })
    .jpeg({ quality: 85 })
    .toBuffer();
}

function refuseBroken(): never {
  throw new Refusal(BROKEN_PICTURE);
}

function pagesOf(count: number, drawing: (index: number) => Drawing): Drawing[] {
  const excess = tooManyPages(count);
  if (excess) throw new Refusal(excess);
  return Array.from({ length: count }, (_, index) => drawing(index));
}

function fitted(picture: Sharp, { width, height }: Omit<Raster, "pixels">, pixels: number): Sharp {
  const scale = Math.min(Math.sqrt(pixels / (width * height)), 1);
  return picture
    .flatten({ background: "white" })
    .resize(Math.ceil(width * scale), Math.ceil(height * scale), { fit: "fill" });
}

/**
 * How many times as tall as wide a pixel is: about 2 in a standard fax. sharp reports only the density across,
 * but it writes both densities into a PNG.
 */
async function pixelShape(picture: Sharp): Promise<number> {
  const corner = picture.clone().extract({ left: 0, top: 0, width: 1, height: 1 });
  const png = await corner.keepMetadata().png().toBuffer().catch(refuseBroken);
  const at = png.indexOf("pHYs");
  const shape = at < 0 ? 1 : png.readUInt32BE(at + 4) / png.readUInt32BE(at + 8);
  return shape > 0.25 && shape < 4 && Math.abs(shape - 1) > 0.1 ? shape : 1;
}
