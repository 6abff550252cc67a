/** A decoded picture, from the top row down. It is grey if it has one byte a pixel, and RGBA if it has four. */
export interface Raster {
  width: number;
  height: number;
  pixels: Uint8Array;
}

/** A part of a picture, in pixels. */
export interface Rectangle {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** The value below which this share of the values lie, or 0 if there are none. */
export function quantile(values: ArrayLike<number>, share: number): number {
  return Float32Array.from(values).sort()[Math.floor((values.length - 1) * share)] ?? 0;
}
