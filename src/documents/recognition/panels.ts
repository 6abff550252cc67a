// Light text on a dark panel, such as a resume's sidebar or a table's first row, is made dark on white.
import { around, lengthOf, type Patch, patchesOf } from "./marks.ts";
import type { Raster, Rectangle } from "./raster.ts";

const DARK = 140;
/** The middle of a light letter's stroke is at least this light. The noise at the edge of a shadow is not. */
const LIGHT = 190;
/** The least lengths of a panel and of a letter, in pixels. */
const [PANEL, LETTER] = [60, 3];
const FEWEST_LETTERS = 4;

/** Takes a grey picture. */
export function withoutPanels(page: Raster): Raster {
  const { width, height, pixels } = page;
  const owners = new Int32Array(pixels.length);
  const dark = patchesOf(page, [0, DARK], PANEL, owners).filter(({ area }) => area > (PANEL * PANEL) / 4);
  if (dark.length === 0) return page;
  const holes = new Map<number | undefined, Patch[]>(dark.map(({ start }) => [start + 1, []]));
  for (const hole of patchesOf(page, [DARK, 256], LETTER, owners)) {
    // Paper that a frame encloses is no letter: it is large, or it is a table's cell, which fills its box.
    const isCell = fillOf(hole) > 0.8 && Math.min(hole.right - hole.left, hole.bottom - hole.top) > 16;
    if (!isCell && lengthOf(hole) < Math.max(width, height) / 6)
      holes.get(owners[hole.start - width])?.push(hole);
  }
  const result = Uint8Array.from(pixels);
  for (const panel of dark) {
    const letters = holes.get(panel.start + 1) ?? [];
    if (!areLetters(letters, panel, page)) continue;
    let sum = 0;
    eachPixel(panel, width, (at) => {
      if (owners[at] !== panel.start + 1) return;
      sum += pixels[at] ?? 0;
      // Its blurred edge goes too, or the rules of a table that touch the panel would leave scraps.
      result[at] = result[at - 1] = result[at + 1] = result[at - width] = result[at + width] = 255;
    });
    const gain = 255 / (255 - sum / panel.area);
    for (const letter of letters)
      eachPixel(around([letter], 1, page), width, (at) => {
        result[at] = Math.min((255 - (pixels[at] ?? 0)) * gain, 255);
      });
  }
  return { width, height, pixels: result };
}

/** Bold letters that touch also enclose light patches, but round ones. A letter fills less of its box. */
function areLetters(holes: Patch[], panel: Patch, { width, pixels }: Raster): boolean {
  const strokes = holes.filter((hole) => {
    let light = 0;
    eachPixel(hole, width, (at) => {
      if ((pixels[at] ?? 0) >= LIGHT) light++;
    });
    return lengthOf(hole) > 2 * LETTER && fillOf(hole) < 0.6 && light > hole.area / 3;
  });
  return strokes.length >= FEWEST_LETTERS && panel.area > 2 * holes.reduce((sum, { area }) => sum + area, 0);
}

function fillOf({ left, top, right, bottom, area }: Patch): number {
  return area / ((right - left) * (bottom - top));
}

function eachPixel(box: Rectangle, width: number, visit: (at: number) => void): void {
  for (let y = box.top; y < box.bottom; y++) for (let x = box.left; x < box.right; x++) visit(y * width + x);
}
