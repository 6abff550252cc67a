// What can be learned about a page's text without reading it: where it is, how large, and which way its lines run.
import { groupBy } from "../grouping.ts";
import { around, centreOf, lengthOf, marksOf } from "./marks.ts";
import { withoutPanels } from "./panels.ts";
import { quantile, type Raster, type Rectangle } from "./raster.ts";
import { whiten } from "./whiten.ts";

export interface Survey {
  /** The picture, black on white. */
  page: Raster;
  /** The part that has all the text. */
  bounds: Rectangle;
  /** A small part that is full of text. */
  sample: Rectangle;
  /** The usual height of a letter, in pixels. */
  letter: number;
  /** How long the lines are, in letters' heights. */
  span: number;
  /** Whether the lines run up or down the picture. */
  isSideways: boolean;
  /** How far the lines are turned clockwise from the picture's edge, in degrees. */
  skew: number;
  /** Whether most marks stand in lines, as they do not in a photo of a face or a tree. */
  isOrderly: boolean;
}

/** A mark beside another of about its size. `angle` is the direction to that one, from 0 to 90 degrees. */
type Letter = Rectangle & { angle: number };

const LEAST_LETTER = 5;
const FEWEST_LETTERS = 4;
/** So many marks are enough to tell, and a noisy page can have a hundred times as many. */
const MOST_SURVEYED = 4000;
const MOST_SKEW = 30;

/** Takes a grey picture. Undefined if nothing in it looks like letters. */
export function survey(picture: Raster): Survey | undefined {
  const page = whiten(withoutPanels(picture));
  const marks = marksOf(page, LEAST_LETTER);
  const stride = Math.ceil(marks.length / MOST_SURVEYED);
  const paired = marks.flatMap((mark, index) => (index % stride === 0 ? asLetter(mark, index, marks) : []));
  // Letters are nearer to each other than lines are. Long marks count for more, since specks are many.
  const weightOf = (some: Letter[]): number => some.reduce((sum, mark) => sum + lengthOf(mark), 0);
  const [across, down] = [paired.filter(({ angle }) => angle < 35), paired.filter(({ angle }) => angle > 55)];
  const isSideways = weightOf(down) > weightOf(across);
  const letters = isSideways ? down : across;
  if (letters.length < FEWEST_LETTERS) return undefined;
  const letter = usualHeight(
    letters.map((mark) => (isSideways ? mark.right - mark.left : mark.bottom - mark.top)),
  );
  const usual = letters.filter((mark) => lengthOf(mark) > letter / 2 && lengthOf(mark) < letter * 3);
  const along = usual.map((mark) => (isSideways ? mark.top : mark.left));
  return {
    page,
    bounds: around(
      marks.filter((mark) => lengthOf(mark) > letter / 2),
      letter,
      page,
    ),
    sample: sampleOf(usual, letter, isSideways, page),
    letter,
    span: (quantile(along, 0.99) - quantile(along, 0.01)) / letter,
    isSideways,
    skew: skewOf(usual, letter, isSideways),
    isOrderly: weightOf(letters) > weightOf(paired) * 0.6,
  };
}

function asLetter(mark: Rectangle, index: number, marks: Rectangle[]): Letter[] {
  const [length, [x, y]] = [lengthOf(mark), centreOf(mark)];
  let [nearest, angle] = [length * 1.6, -1];
  for (const direction of [-1, 1]) {
    for (let at = index + direction; ; at += direction) {
      const other = marks[at];
      if (!other || Math.abs(other.top - mark.top) > length * 2) break;
      if (lengthOf(other) > length * 2 || lengthOf(other) < length / 2) continue;
      const [dx, dy] = [(other.left + other.right) / 2 - x, (other.top + other.bottom) / 2 - y];
      const distance = Math.sqrt(dx * dx + dy * dy);
      if (distance < nearest)
        [nearest, angle] = [distance, (Math.atan2(Math.abs(dy), Math.abs(dx)) * 180) / Math.PI];
    }
  }
  return angle < 0 ? [] : [{ ...mark, angle }];
}

/** The median, where each counts by its height. The dashes of a dotted rule then count for little. */
function usualHeight(heights: number[]): number {
  const weighted = heights.flatMap((height) => Array<number>(Math.min(height, 40)).fill(height));
  return Math.max(quantile(weighted, 0.5), LEAST_LETTER);
}

/** Seen from the right angle, the letters of each line fall together, and there is nothing between the lines. */
function skewOf(letters: Rectangle[], letter: number, isSideways: boolean): number {
  const points = letters.map(centreOf).map(([x, y]): [number, number] => (isSideways ? [y, -x] : [x, y]));
  const sharpness = (degrees: number): number => {
    const [sin, cos] = [Math.sin((degrees * Math.PI) / 180), Math.cos((degrees * Math.PI) / 180)];
    const places = Float32Array.from(points, ([x, y]) => y * cos - x * sin).sort();
    // Each two letters score by how nearly they are on one line.
    const reach = letter / 2;
    let [score, first, sum] = [0, 0, 0];
    for (const [index, place] of places.entries()) {
      while (place - (places[first] ?? place) > reach) sum -= places[first++] ?? 0;
      score += (index - first) * (reach - place) + sum;
      sum += place;
    }
    return score;
  };
  const best = (centre: number, reach: number, step: number): number => {
    const angles = Array.from(
      { length: (2 * reach) / step + 1 },
      (_, index) => centre - reach + index * step,
    );
    const scores = angles.map(sharpness);
    return angles[scores.indexOf(Math.max(...scores))] ?? 0;
  };
  const skew = best(best(0, MOST_SKEW, 0.5), 0.5, 0.0625);
  // Turning blurs a picture, so it is not turned for a small gain.
  return sharpness(skew) > sharpness(0) * 1.03 ? skew : 0;
}

/** The place, a few lines high and a few words long, that has the most letters. */
function sampleOf(letters: Rectangle[], letter: number, isSideways: boolean, page: Raster): Rectangle {
  const [width, height] = isSideways ? [letter * 8, letter * 30] : [letter * 30, letter * 8];
  const cells = groupBy(
    letters,
    ({ left, top }) => `${Math.floor(left / width)} ${Math.floor(top / height)}`,
  );
  const [fullest = []] = [...cells.values()].sort((a, b) => b.length - a.length);
  return around(fullest, letter / 2, page);
}
