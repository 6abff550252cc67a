import type { Raster, Rectangle } from "./raster.ts";

/** After `whiten`, a pixel darker than this is ink. */
const INK = 150;

/** The box around each patch of ink that is at least `least` pixels long, from the top of the page down. */
export function marksOf({ width, height, pixels }: Raster, least: number): Rectangle[] {
  const unseen = Uint8Array.from(pixels);
  const marks: Rectangle[] = [];
  const pending: number[] = [];
  const visit = (at: number): void => {
    if ((unseen[at] ?? INK) >= INK) return;
    unseen[at] = INK;
    pending.push(at);
  };
  for (let start = 0; start < unseen.length; start++) {
    if ((unseen[start] ?? INK) >= INK) continue;
    visit(start);
    const mark = { left: width, top: height, right: 0, bottom: 0 };
    for (let at = pending.pop(); at !== undefined; at = pending.pop()) {
      const x = at % width;
      const y = (at - x) / width;
      mark.left = Math.min(mark.left, x);
      mark.right = Math.max(mark.right, x + 1);
      mark.top = Math.min(mark.top, y);
      mark.bottom = Math.max(mark.bottom, y + 1);
      if (x > 0) visit(at - 1);
      if (x < width - 1) visit(at + 1);
      if (y > 0) visit(at - width);
      if (y < height - 1) visit(at + width);
    }
    if (lengthOf(mark) >= least) marks.push(mark);
  }
  return marks;
}

/** The longer of its two sides. */
export function lengthOf({ left, top, right, bottom }: Rectangle): number {
  return Math.max(right - left, bottom - top);
}

export function centreOf({ left, top, right, bottom }: Rectangle): [x: number, y: number] {
  return [(left + right) / 2, (top + bottom) / 2];
}
