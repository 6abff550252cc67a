// The pictures that iPhones take. sharp's own build cannot decode them.
import { BROKEN_PICTURE, Refusal, tooManyPixels } from "../limits.ts";
import type { Raster } from "./raster.ts";

/** The library's own types leave out the sizes and `dispose`. */
type Pictures = { width: number; height: number; decode(): Promise<{ data: Uint8ClampedArray }> }[] & {
  dispose(): void;
};

export function countHeic(bytes: Uint8Array): Promise<number> {
  return withPictures(bytes, async (pictures) => pictures.length);
}

/** The picture with this index, counted from 0, turned as the file says. */
export function decodeHeic(bytes: Uint8Array, index: number): Promise<Raster> {
  return withPictures(bytes, async (pictures) => {
    const picture = pictures[index] ?? refuse();
    const { data } = await picture.decode().catch(refuse);
    return { width: picture.width, height: picture.height, pixels: new Uint8Array(data.buffer) };
  });
}

async function withPictures<T>(buffer: Uint8Array, use: (pictures: Pictures) => Promise<T>): Promise<T> {
  const { default: heic } = await import("heic-decode");
  const pictures = (await heic.all({ buffer }).catch(refuse)) as unknown as Pictures;
  try {
    const excess = pictures.map(tooManyPixels).find(Boolean);
    if (excess) throw new Refusal(excess);
    return await use(pictures);
  } finally {
    pictures.dispose();
  }
}

function refuse(): never {
  throw new Refusal(BROKEN_PICTURE);
}
