// Where words stand on the picture of a page. The console uses this file too, so it imports nothing of Node's.
import type { Point } from "../formats/pdf/geometry.ts";

/** Places are measured from a page's top left corner, as if every page were this wide. */
export const PAGE_WIDTH = 2000;

/** A rectangle that is turned clockwise by `angle` degrees about its top left corner, which is at `x` and `y`. */
export type Spot = [x: number, y: number, width: number, height: number, angle: number];

/** `from` and `to` are offsets into the text of the word's page. */
export type PlacedWord = [from: number, to: number, ...spot: Spot];

/** What recognition has learned of a page's picture. It is kept, since it takes seconds to learn it again. */
export interface Scan {
  /** The clockwise turn, in degrees, that sets the picture upright. `height` and `words` are those of the turned picture. */
  turn: number;
  height: number;
  words: PlacedWord[];
}

export interface Size {
  width: number;
  height: number;
}

/** Turns a point clockwise about the top left corner of the page. */
export function turned([x, y]: Point, degrees: number): Point {
  const [sin, cos] = [Math.sin((degrees * Math.PI) / 180), Math.cos((degrees * Math.PI) / 180)];
  return [x * cos - y * sin, x * sin + y * cos];
}

/** Where a point of one picture comes to lie in another, which is the first turned clockwise about its centre. */
export function turnedInto([x, y]: Point, from: Size, degrees: number, into: Size): Point {
  const [across, down] = turned([x - from.width / 2, y - from.height / 2], degrees);
  return [across + into.width / 2, down + into.height / 2];
}

/** The height of a picture's page once it has had this turn, and a function that takes a pixel to its place there. */
export function pageOf(picture: Size, turn: number): { height: number; place(pixel: Point): Point } {
  const size = turn % 180 === 0 ? picture : { width: picture.height, height: picture.width };
  const scale = PAGE_WIDTH / size.width;
  return {
    height: Math.ceil(size.height * scale),
    place: (pixel) => turnedInto(pixel, picture, turn, size).map((value) => value * scale) as Point,
  };
}

/** The spot that has these three corners, which are named as someone who reads the word would name them. */
export function spotOf([x, y]: Point, topRight: Point, bottomLeft: Point): Spot {
  const [dx, dy] = [topRight[0] - x, topRight[1] - y];
  const height = Math.hypot(bottomLeft[0] - x, bottomLeft[1] - y);
  return [x, y, Math.hypot(dx, dy), height, (Math.atan2(dy, dx) * 180) / Math.PI];
}

/** The smallest spot that holds both, and is turned as the first is. */
export function around(one: Spot, other: Spot): Spot {
  const angle = one[4];
  const corners = [one, other].flatMap(cornersOf).map((corner) => turned(corner, -angle));
  const [across, down] = [corners.map(([x]) => x), corners.map(([, y]) => y)];
  const [left, top] = [Math.min(...across), Math.min(...down)];
  return [...turned([left, top], angle), Math.max(...across) - left, Math.max(...down) - top, angle];
}

function cornersOf([x, y, width, height, angle]: Spot): Point[] {
  return [0, width].flatMap((across) =>
    [0, height].map((down): Point => {
      const [dx, dy] = turned([across, down], angle);
      return [x + dx, y + dy];
    }),
  );
}

/** The spots that cover a passage of the page's text: one for each line, or for each cell of a table. */
export function spotsOfPassage(words: PlacedWord[], from: number, to: number): Spot[] {
  const spots: Spot[] = [];
  for (const [start, end, ...spot] of words) {
    if (end <= from || to <= start) continue;
    const last = spots.at(-1);
    if (last && areInLine(last, spot)) spots[spots.length - 1] = around(last, spot);
    else spots.push(spot);
  }
  return spots;
}

function areInLine(one: Spot, other: Spot): boolean {
  const [, , width, height] = around(one, other);
  const [lower, taller] = [Math.min(one[3], other[3]), Math.max(one[3], other[3])];
  return height < taller + lower / 2 && width < one[2] + other[2] + taller * 1.5;
}
