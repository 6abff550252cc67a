// The characters of a page, each with its place.
import { splitBefore } from "../../grouping.ts";
import { Refusal, tooMuchText } from "../../limits.ts";
import { asDrawn } from "../symbols.ts";
import { type Box, boxOf, measure, type Point } from "./geometry.ts";
import { numbersFrom, type Page, type Pdfium, textFrom } from "./open-pdf.ts";

/** What the glyphs of one of the page's text objects share. */
export interface Run {
  /** PDFium's handle. */
  object: number;
  font: string;
  isEmbedded: boolean;
  /** In points, as it appears on the page. */
  size: number;
  direction: Point;
}

export interface Glyph {
  /** A ligature has several characters. One that the font maps to no character is U+FFFD. */
  text: string;
  run: Run;
  /** The box around its ink. */
  box: Box;
  /** These three are measured along and above the run's direction. */
  left: number;
  right: number;
  baseline: number;
  /** A space before it is `written` in the file, or `guessed` by PDFium from the distance. */
  space?: "written" | "guessed";
  /** The address of the link in which it lies. */
  address?: string;
}

export const UNKNOWN = "\ufffd";

/** `texts` are the page's text objects, in the order of the file. */
export function glyphsOf(page: Page, texts: number[]): Glyph[] {
  const glyphs = listGlyphs(page);
  const isUpright = glyphs.every(({ run }) => run.direction[0] > 0.9);
  if (page.api.FPDFPage_GetRotation(page.handle) === 0 && isUpright) return glyphs;
  // PDFium sorts the texts of each line from left to right, which shuffles the lines of text that is turned.
  const order = new Map(texts.map((object, index) => [object, index]));
  return glyphs.sort((a, b) => (order.get(a.run.object) ?? 0) - (order.get(b.run.object) ?? 0));
}

function listGlyphs({ api, handle }: Page): Glyph[] {
  const page = api.FPDFText_LoadPage(handle);
  try {
    const count = api.FPDFText_CountChars(page);
    const excess = tooMuchText(count);
    if (excess) throw new Refusal(excess);
    const runs = new Map<number, Run>();
    const glyphs: Glyph[] = [];
    let space: Glyph["space"];
    for (let index = 0; index < count; index++) {
      const character = String.fromCodePoint(Math.min(api.FPDFText_GetUnicode(page, index), 0x10ffff));
      const object = api.FPDFText_GetTextObject(page, index);
      if (api.FPDFText_IsGenerated(page, index) === 1 || !object) {
        if (character === " ") space ??= "guessed";
        continue;
      }
      if (/\s/.test(character)) {
        space = "written";
        continue;
      }
      const run = runs.get(object) ?? runAt(api, page, index);
      runs.set(object, run);
      const glyph = {
        text: textAt(api, page, index, character, run),
        run,
        space,
        ...placeAt(api, page, index, run),
      };
      const last = glyphs.at(-1);
      if (last?.run === run && last.left === glyph.left && last.baseline === glyph.baseline) {
        // The letters of a ligature have one place.
        last.text += (space === "written" ? " " : "") + glyph.text;
        last.right = Math.max(last.right, glyph.right);
        last.box = [...(last.box.slice(0, 2) as Point), ...(glyph.box.slice(2) as Point)];
      } else glyphs.push(glyph);
      space = undefined;
    }
    return glyphs;
  } finally {
    api.FPDFText_ClosePage(page);
  }
}

function runAt(api: Pdfium, page: number, index: number): Run {
  const object = api.FPDFText_GetTextObject(page, index);
  const font = api.FPDFTextObj_GetFont(object);
  const [a = 1, b = 0, c = 0, d = 1] = numbersFrom(api, "float", 6, (to) =>
    api.FPDFText_GetMatrix(page, index, to),
  );
  const [size = 0] = numbersFrom(api, "float", 1, (to) => api.FPDFTextObj_GetFontSize(object, to));
  const scale = (Math.hypot(a, b) || 1) * (Math.sign(size) || 1);
  return {
    object,
    font: textFrom(api, "utf8", (buffer, room) => api.FPDFFont_GetBaseFontName(font, buffer, room)),
    isEmbedded: Boolean(api.FPDFFont_GetIsEmbedded(font)),
    size: Math.abs(((a * d - b * c) / scale) * size),
    direction: [a / scale, b / scale],
  };
}

function textAt(api: Pdfium, page: number, index: number, character: string, { font }: Run): string {
  if (api.FPDFText_IsHyphen(page, index) === 1) return "-";
  // Where a font maps a glyph to no character, PDFium gives the glyph's number.
  const isMapped = api.FPDFText_HasUnicodeMapError(page, index) !== 1;
  const isSymbol = /[\uf020-\uf0ff]/.test(character) || (/dings/i.test(font) && character <= "\xff");
  if (isSymbol) return asDrawn(character, font);
  // TeX's bitmap fonts have no name and no map, and number their glyphs as ASCII does.
  return (isMapped || font === "") && !/\p{Cc}|\p{Cn}/u.test(character) ? character : UNKNOWN;
}

function placeAt(
  api: Pdfium,
  page: number,
  index: number,
  { direction }: Run,
): Pick<Glyph, "box" | "left" | "right" | "baseline"> {
  const [x = 0, y = 0, ...ink] = numbersFrom(api, "double", 6, (x, y, left, bottom, right, top) => {
    api.FPDFText_GetCharOrigin(page, index, x, y);
    api.FPDFText_GetCharBox(page, index, left, right, bottom, top);
  });
  // The loose box is as wide as the glyph's advance, so that the boxes of a word's letters touch.
  const loose = boxOf(numbersFrom(api, "float", 4, (to) => api.FPDFText_GetLooseCharBox(page, index, to)));
  const [left, baseline] = measure([x, y], direction);
  const [right] = measure([loose[direction[0] < 0 ? 0 : 2], loose[direction[1] < 0 ? 1 : 3]], direction);
  return { box: boxOf(ink), left, right, baseline };
}

export type Word = [Glyph, ...Glyph[]];

export function wordsOf(glyphs: Glyph[]): Word[] {
  return splitBefore(glyphs, (next, last) => next.run !== last.run || next.space !== undefined);
}
