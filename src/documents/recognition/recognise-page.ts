// Reads one page: finds which way is up, straightens it, and judges how well it was read.
import type { Point } from "../formats/pdf/geometry.ts";
import { placeWords } from "../places/place-words.ts";
import { pageOf, type Scan, spotOf, turnedInto } from "../places/spots.ts";
import { confidenceOf, layOutWords } from "./page-text.ts";
import { type Drawing, fromRaster, inGrey } from "./pictures.ts";
import type { Raster, Rectangle } from "./raster.ts";
import { withCapitalI, withoutStrayStrokes, withWholeAddresses } from "./respell.ts";
import type { Survey } from "./survey.ts";
import type { Mode, Word } from "./tesseract.ts";
import type { Thread } from "./threads.ts";

/** `text` is empty, and there is no `scan`, unless the page is `clear` or `unclear`. */
export interface RecognisedPage {
  outcome: "clear" | "unclear" | "illegible" | "blank";
  text: string;
  scan?: Scan;
}

export interface Language {
  code: string;
  /** The path of its data. */
  data: string;
}

/** An A4 page at 300 dpi. */
const PAGE_PIXELS = 8_700_000;
/** Tesseract takes no picture with a side of 32,768 pixels. */
const LONGEST_SIDE = 30_000;
/** The heights of letters, in pixels, that are read best and soonest. Other text is scaled to the nearer one. */
const [SMALL_LETTER, LARGE_LETTER] = [22, 30];
/** A page that is fewer letters' heights wide than this, such as a receipt, has no room for two columns. */
const NARROW = 50;

/** Mean confidences of the words. Text that is upside down gets about 0.3, and a clean page over 0.9. */
const [CLEAR, UPRIGHT, LEGIBLE] = [0.8, 0.7, 0.5];
/** Another way up must be this much better than a likelier one. */
const CLEARLY_BETTER = 0.1;

interface Reading {
  words: Word[];
  confidence: number;
  code?: string;
  turn: number;
  /** Takes a place in the picture that was read back to its place in the surveyed page. */
  back(point: Point): Point;
}

const NO_READING: Reading = { words: [], confidence: 0, turn: 0, back: (point) => point };

export async function recognisePage(
  draw: Drawing,
  languages: Language[],
  thread: Thread,
): Promise<RecognisedPage> {
  const found = await thread("survey", await inGrey(await draw(thread, PAGE_PIXELS)));
  if (!found) return { outcome: "blank", text: "" };

  const read = async (part: Rectangle, turn: number, mode: Mode): Promise<Reading> => {
    const { back, ...picture } = await upright(found, part, turn);
    let best = NO_READING;
    for (const { code, data } of languages) {
      const words = await thread("readWords", picture, data, mode);
      best = better(best, { words, code, turn, back, confidence: confidenceOf(words) });
    }
    return best;
  };

  const mode = found.span < NARROW ? "rows" : "page";
  // Most pages are upright. For the others, which way is up is tried on a sample, since that is much quicker.
  const seemsUpright = found.isOrderly && !found.isSideways;
  let reading = seemsUpright ? await read(found.bounds, 0, mode) : NO_READING;
  if (reading.confidence < UPRIGHT) {
    const up = await findUp(found, async (turn) => (await read(found.sample, turn, "rows")).confidence);
    const isDone = seemsUpright && up.turn === 0;
    if (!isDone && (up.confidence >= LEGIBLE || found.isOrderly))
      reading = better(reading, await read(found.bounds, up.turn, mode));
  }

  const laidOut = isLegible(reading) ? layOutWords(reading.words, mode) : undefined;
  if (!laidOut?.text) return { outcome: "illegible", text: "" };
  const joined = withWholeAddresses(laidOut.text);
  const text = withoutStrayStrokes(reading.code === "eng" ? withCapitalI(joined) : joined);
  return {
    outcome: reading.confidence < CLEAR ? "unclear" : "clear",
    text,
    scan: scanOf(text, { ...reading, words: laidOut.words }, found.page),
  };
}

function scanOf(text: string, { words, turn, back }: Reading, page: Raster): Scan {
  const { height, place } = pageOf(page, turn);
  const at = (x: number, y: number): Point => place(back([x, y]));
  const printed = words.map(({ text, left, top, right, bottom }) => ({
    text,
    spot: spotOf(at(left, top), at(right, top), at(left, bottom)),
  }));
  return { turn, height, words: placeWords(text, printed) };
}

/** A few blots can pass for a short word or two, so a reading that is not clear must have some length. */
function isLegible({ words, confidence }: Reading): boolean {
  const length = words.reduce((sum, { text }) => sum + text.length, 0);
  return confidence >= LEGIBLE && length >= (confidence < CLEAR ? 30 : 3);
}

function better(one: Reading, other: Reading): Reading {
  return other.confidence > one.confidence ? other : one;
}

/** The clockwise turn, in degrees, at which `confidenceAt` is highest. */
async function findUp(
  { isSideways }: Survey,
  confidenceAt: (turn: number) => Promise<number>,
): Promise<{ turn: number; confidence: number }> {
  let best = { turn: 0, confidence: -1 };
  for (const [tried, turn] of (isSideways ? [90, 270, 0, 180] : [0, 180, 90, 270]).entries()) {
    // The survey is seldom wrong about the direction of the lines, so the last two turns are a last resort.
    if (best.confidence >= (tried < 2 ? UPRIGHT : LEGIBLE)) break;
    const confidence = await confidenceAt(turn);
    if (confidence > best.confidence + CLEARLY_BETTER) best = { turn, confidence };
  }
  return best;
}

/** A part of the page, straightened, turned clockwise by `turn` degrees, and scaled to suit Tesseract. */
async function upright(
  { page, letter, skew }: Survey,
  part: Rectangle,
  turn: number,
): Promise<Raster & { letter: number } & Pick<Reading, "back">> {
  const [width, height] = [part.right - part.left, part.bottom - part.top];
  const scale = Math.min(
    Math.min(Math.max(letter, SMALL_LETTER), LARGE_LETTER) / letter,
    Math.sqrt((2 * PAGE_PIXELS) / (width * height)),
    LONGEST_SIDE / (width + height),
  );
  const scaled = await inGrey(
    fromRaster(page)
      .extract({ left: part.left, top: part.top, width, height })
      .resize(Math.ceil(width * scale), Math.ceil(height * scale), { fit: "fill" }),
  );
  const turned = await inGrey(fromRaster(scaled).rotate(turn - skew, { background: "white" }));
  const back = (point: Point): Point => {
    const [x, y] = turnedInto(point, turned, skew - turn, scaled);
    return [part.left + x / scale, part.top + y / scale];
  };
  return { ...turned, letter: letter * scale, back };
}
