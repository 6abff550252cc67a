// Reads one page: finds which way is up, straightens it, and judges how well it was read.
import { confidenceOf, textOf } from "./page-text.ts";
import { type Drawing, fromRaster, inGrey } from "./pictures.ts";
import type { Raster, Rectangle } from "./raster.ts";
import type { Survey } from "./survey.ts";
import type { Mode, Word } from "./tesseract.ts";
import type { Thread } from "./threads.ts";

/** `text` is empty unless the page is `clear` or `unclear`. */
export interface RecognisedPage {
  outcome: "clear" | "unclear" | "illegible" | "blank";
  text: string;
}

/** An A4 page at 300 dpi. */
const PAGE_PIXELS = 8_700_000;
/** Tesseract takes no picture with a side of 32,768 pixels. */
const LONGEST_SIDE = 30_000;
/** The heights of letters, in pixels, that are read best and soonest. Other text is scaled to the nearer one. */
const [SMALL_LETTER, LARGE_LETTER] = [22, 30];
/** A page that is fewer letters' heights wide than this, such as a receipt, has no room for two columns. */
const NARROW = 50;
const MARGIN = 12;

/** Mean confidences of the words. Text that is upside down gets about 0.3, and a clean page over 0.9. */
const [CLEAR, LEGIBLE] = [0.7, 0.5];
/** Another way up must be this much better than a likelier one. */
const CLEARLY_BETTER = 0.1;

/** `languages` are the paths of their data. */
export async function recognisePage(
  draw: Drawing,
  languages: string[],
  thread: Thread,
): Promise<RecognisedPage> {
  const found = await thread("survey", await inGrey(await draw(thread, PAGE_PIXELS)));
  if (!found) return { outcome: "blank", text: "" };

  async function read(picture: Raster, mode: Mode, enough = 1): Promise<Word[]> {
    let best: Word[] = [];
    for (const data of languages) {
      const words = await thread("readWords", picture, data, mode);
      if (confidenceOf(words) > confidenceOf(best)) best = words;
      if (confidenceOf(best) >= enough) break;
    }
    return best;
  }

  // Which way is up is tried on a sample, since that takes a small part of the time.
  let best = { turn: 0, confidence: -1 };
  for (const turn of found.isSideways ? [90, 270, 0, 180] : [0, 180, 90, 270]) {
    const confidence = confidenceOf(await read(await upright(found, found.sample, turn), "rows", CLEAR));
    if (confidence > best.confidence + CLEARLY_BETTER) best = { turn, confidence };
    if (best.confidence >= CLEAR) break;
  }
  if (best.confidence < LEGIBLE && !found.isOrderly) return { outcome: "illegible", text: "" };

  const picture = await upright(found, found.bounds, best.turn);
  const mode = found.span < NARROW ? "rows" : "page";
  const words = await read(picture, mode);
  const confidence = confidenceOf(words);
  const text = confidence < LEGIBLE ? "" : textOf(words, mode);
  if (text === "") return { outcome: "illegible", text };
  return { outcome: confidence < CLEAR ? "unclear" : "clear", text };
}

/** A part of the page, straightened, turned clockwise by `turn` degrees, and scaled to suit Tesseract. */
async function upright({ page, letter, skew }: Survey, part: Rectangle, turn: number): Promise<Raster> {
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
  const margins = { top: MARGIN, bottom: MARGIN, left: MARGIN, right: MARGIN };
  const white = { background: "white" };
  return inGrey(
    fromRaster(scaled)
      .rotate(turn - skew, white)
      .extend({ ...margins, ...white }),
  );
}
