// Makes a page black on white, whatever the colour of its paper and however unevenly it was lit.
import { quantile, type Raster } from "./raster.ts";

/** The paper's shade is sampled in squares. This many fit along the side of a page, but none is under 60 pixels. */
const SQUARES = 14;
const LEAST_SQUARE = 60;
const SAMPLES = 12;
/** Paper darker than this may have light text on it. */
const DARK = 110;
/** A smaller difference from the paper, out of 255, is the paper's grain. */
const GRAIN = 30;

/** Takes a grey picture. In the result the paper is white, and the usual ink is nearly black. */
export function whiten(page: Raster): Raster {
  const { width, height, pixels } = page;
  const square = Math.max(Math.sqrt(width * height) / SQUARES, LEAST_SQUARE);
  const step = Math.round(square / 5);
  const shadesAt = (y: number): number[] =>
    Array.from({ length: Math.ceil(width / step) + 1 }, (_, column) =>
      paperAt(page, column * step, y, square),
    );
  const ink = new Uint8Array(pixels.length);
  const counts = new Uint32Array(256);
  let [above, below] = [[] as number[], shadesAt(0)];
  for (let y = 0; y < height; y++) {
    if (y % step === 0) [above, below] = [below, shadesAt(y + step)];
    const shades = above.map((shade, column) => between(shade, below[column] ?? 0, (y % step) / step));
    for (let x = 0, at = y * width; x < width; x++, at++) {
      const column = (x / step) | 0;
      const paper = between(shades[column] ?? 0, shades[column + 1] ?? 0, x / step - column);
      const amount = inkOf(pixels[at] ?? 0, paper);
      ink[at] = amount;
      counts[amount] = (counts[amount] ?? 0) + 1;
    }
  }
  const gain = 255 / usualInk(counts);
  const shade = Uint8ClampedArray.from(counts, (_, amount) => 255 - amount * gain);
  for (let at = 0; at < ink.length; at++) ink[at] = shade[ink[at] ?? 0] ?? 0;
  return { width, height, pixels: ink };
}

function between(one: number, other: number, share: number): number {
  return one + (other - one) * share;
}

/** Most of any square of a page is paper. */
function paperAt({ width, height, pixels }: Raster, x: number, y: number, square: number): number {
  const place = (centre: number, index: number, end: number): number =>
    Math.min(Math.abs(Math.round(centre + ((index + 0.5) / SAMPLES - 0.5) * square)), end - 1);
  const samples = new Uint8Array(SAMPLES * SAMPLES);
  for (let row = 0; row < SAMPLES; row++)
    for (let column = 0; column < SAMPLES; column++)
      samples[row * SAMPLES + column] = pixels[place(y, row, height) * width + place(x, column, width)] ?? 0;
  const middle = quantile(samples, 0.55);
  return middle < DARK ? middle : quantile(samples, 0.7);
}

function inkOf(shade: number, paper: number): number {
  if (shade < paper) return ((255 * (paper - shade)) / Math.max(paper, DARK)) | 0;
  return paper < DARK ? ((255 * (shade - paper)) / (255 - paper)) | 0 : 0;
}

/** How dark the middle of a stroke is. `counts` has the number of pixels with each amount of ink. */
function usualInk(counts: Uint32Array): number {
  let darker = counts.subarray(GRAIN).reduce((sum, count) => sum + count, 0) * 0.15;
  const usual = counts.findLastIndex((count) => {
    darker -= count;
    return darker < 0;
  });
  return Math.max(usual, 2 * GRAIN);
}
