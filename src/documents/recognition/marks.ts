import type { Raster, Rectangle } from "./raster.ts";

/** Pixels that touch each other, and the box around them. */
export interface Patch extends Rectangle {
  /** The index of its first pixel. */
  start: number;
  area: number;
}

/** After `whiten`, a pixel darker than this is ink. */
const INK = 150;

/** The patches of ink that are at least `least` pixels long, from the top of the page down. */
export function marksOf(page: Raster, least: number): Patch[] {
  return patchesOf(page, [0, INK], least);
}

/**
 * The patches, at least `least` pixels long, whose shades are from `darkest` up to but not including `limit`.
 * For each of their pixels, `owners` is given the `start` of its patch, plus 1.
 */
export function patchesOf(
  { width, height, pixels }: Raster,
  [darkest, limit]: [number, number],
  least: number,
  owners: Int32Array = new Int32Array(pixels.length),
): Patch[] {
  const patches: Patch[] = [];
  const isNew = (at: number): boolean =>
    (pixels[at] ?? 0) >= darkest && (pixels[at] ?? 0) < limit && owners[at] === 0;
  for (let start = 0; start < pixels.length; start++) {
    if (!isNew(start)) continue;
    const patch = { left: width, top: height, right: 0, bottom: 0, start, area: 0 };
    const pending = [start];
    for (let at = pending.pop(); at !== undefined; at = pending.pop()) {
      if (owners[at] !== 0) continue;
      // The whole run of this row is taken at once, and leads on to the runs that touch it above and below.
      const y = Math.floor(at / width);
      const row = y * width;
      let from = at;
      let to = at + 1;
      while (from > row && isNew(from - 1)) from--;
      while (to < row + width && isNew(to)) to++;
      owners.fill(start + 1, from, to);
      for (let step = y > 0 ? -width : width; step <= (y < height - 1 ? width : 0); step += 2 * width)
        for (let next = from + step; next < to + step; next++)
          if (isNew(next) && (next === from + step || !isNew(next - 1))) pending.push(next);
      patch.left = Math.min(patch.left, from - row);
      patch.right = Math.max(patch.right, to - row);
      patch.top = Math.min(patch.top, y);
      patch.bottom = Math.max(patch.bottom, y + 1);
      patch.area += to - from;
    }
    if (lengthOf(patch) >= least) patches.push(patch);
  }
  return patches;
}

/** The longer of its two sides. */
export function lengthOf({ left, top, right, bottom }: Rectangle): number {
  return Math.max(right - left, bottom - top);
}

export function centreOf({ left, top, right, bottom }: Rectangle): [x: number, y: number] {
  return [(left + right) / 2, (top + bottom) / 2];
}

/** The box around all the marks, with a margin, as far as the page has room. With no marks it is the whole page. */
export function around(marks: Rectangle[], margin: number, { width, height }: Raster): Rectangle {
  if (marks.length === 0) return { left: 0, top: 0, right: width, bottom: height };
  const least = (side: "left" | "top"): number =>
    marks.reduce((edge, mark) => Math.min(edge, mark[side]), Infinity);
  const most = (side: "right" | "bottom"): number =>
    marks.reduce((edge, mark) => Math.max(edge, mark[side]), 0);
  return {
    left: Math.max(Math.floor(least("left") - margin), 0),
    top: Math.max(Math.floor(least("top") - margin), 0),
    right: Math.min(Math.ceil(most("right") + margin), width),
    bottom: Math.min(Math.ceil(most("bottom") + margin), height),
  };
}
