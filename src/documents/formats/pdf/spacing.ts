// Where the words of a line begin. Many PDFs hold no spaces, and many headings have room between all their letters.
import { splitBefore } from "../../grouping.ts";
import type { Glyph } from "./glyphs.ts";

/** Distances between glyphs, as shares of the font size. */
const WORD_GAP = 0.15;
const LEAST_TRACKING = 0.06;
const MOST_TRACKING_OF_FIGURES = 0.55;

/** Whether the program that made the page writes its spaces, so that a distance alone is weak evidence of one. */
export function writesSpaces(glyphs: Glyph[]): boolean {
  const count = (kind: Glyph["space"]): number => glyphs.filter(({ space }) => space === kind).length;
  return count("written") > count("guessed");
}

/** Whether the last word of these glyphs has room between its letters. */
export function isSpacedOut(glyphs: Glyph[]): boolean {
  const [one, other] = glyphs.slice(-2);
  return !!one && !!other && other.space !== "written" && gap(one, other) > WORD_GAP;
}

/** The glyphs, among these of one line, that have a space before them. `hasSpaces` is `writesSpaces` of the page. */
export function wordStarts(line: Glyph[], hasSpaces: boolean): Set<Glyph> {
  const stretches = splitBefore(
    line,
    ({ space, run }, last) => space === "written" || run.font !== last.run.font || run.size !== last.run.size,
  );
  const hasWrittenSpaces = hasSpaces || line.slice(1).some(({ space }) => space === "written");
  const starts = new Set<Glyph>();
  let last: Glyph | undefined;
  for (const stretch of stretches) {
    const tracking = trackingOf(stretch, hasWrittenSpaces);
    for (const glyph of stretch) {
      const isGuessed = glyph.space === "guessed" && (tracking === 0 || glyph === stretch[0]);
      if (last && (glyph.space === "written" || isGuessed || gap(last, glyph) > tracking + WORD_GAP))
        starts.add(glyph);
      last = glyph;
    }
  }
  return starts;
}

function gap(last: Glyph, glyph: Glyph): number {
  return (glyph.left - last.right) / Math.max(last.run.size, glyph.run.size);
}

/** The room between the letters of spaced-out words. It is 0 for other text, and for a row of single figures or signs. */
function trackingOf(stretch: Glyph[], hasWrittenSpaces: boolean): number {
  const gaps = stretch.slice(1).map((glyph, index) => gap(stretch[index] ?? glyph, glyph));
  // Only a few gaps are between words, and only a few are narrowed by kerning.
  const usual = gaps.sort((a, b) => a - b)[Math.floor((gaps.length - 1) * 0.4)] ?? 0;
  if (usual < LEAST_TRACKING) return 0;
  const text = stretch.map((glyph) => glyph.text).join("");
  const letters = text.match(/\p{L}/gu)?.length ?? 0;
  if (letters >= (hasWrittenSpaces ? 2 : 4) && !/[=<>×−]/.test(text)) return usual;
  const isOneWord = hasWrittenSpaces || stretch.slice(1).every(({ space }) => !space);
  return isOneWord && gaps.length > 1 && usual < MOST_TRACKING_OF_FIGURES ? usual : 0;
}
