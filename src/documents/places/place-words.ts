// Matches the words of a page's text with what was read on the page. The two differ a little: the text gains bullets
// and the addresses of links, and has misread letters mended. An earlier release may also have laid it out otherwise.
import { diffArrays } from "diff";
import { maskMarkup } from "../markup.ts";
import { UNSPACED } from "../quotes/fold.ts";
import { around, type PlacedWord, type Spot } from "./spots.ts";

/** A glyph, a recognised word, or the content of a form's field. */
export interface Printed {
  text: string;
  spot: Spot;
}

const WORD = new RegExp(String.raw`[${UNSPACED}]|[^\s${UNSPACED}]+`, "gu");
/** The time that the comparison takes grows with the square of this. */
const MOST_DIFFERENCES = 2000;
/** Two unrelated texts have fewer of their letters in common than this share. */
const LEAST_MATCHED = 2 / 3;

/** `printed` is in reading order. A word that is not on the page is left out. So are all, if the page has another text. */
export function placeWords(text: string, printed: Printed[]): PlacedWord[] {
  const words = [...maskMarkup(text).matchAll(WORD)];
  const written = words.flatMap((word) => lettersOf(word[0]).map((letter) => ({ letter, word })));
  const read = printed.flatMap(({ text, spot }) => lettersOf(text).map((letter) => ({ letter, spot })));
  const changes = diffArrays(
    written.map(({ letter }) => letter),
    read.map(({ letter }) => letter),
    { maxEditLength: MOST_DIFFERENCES },
  );

  const spots = new Map<RegExpExecArray, Spot>();
  let [inText, onPage, matched] = [0, 0, 0];
  for (const { added, removed, count } of changes ?? []) {
    for (let step = 0; !added && !removed && step < count; step++) {
      const { word } = written[inText + step] as (typeof written)[number];
      const { spot } = read[onPage + step] as (typeof read)[number];
      spots.set(word, around(spots.get(word) ?? spot, spot));
      matched++;
    }
    if (!added) inText += count;
    if (!removed) onPage += count;
  }
  if (matched < written.length * LEAST_MATCHED) return [];
  return [...spots].map(([{ 0: word, index }, spot]) => [index, index + word.length, ...rounded(spot)]);
}

/** A ligature or a raised figure gives the same letters as its plain form. The strokes I, l and | count as one letter. */
function lettersOf(text: string): string[] {
  return (
    text
      .normalize("NFKD")
      .replace(/[l|]/g, "I")
      .match(/[^\s\p{Cf}\p{Cn}]/gu) ?? []
  );
}

function rounded([x, y, width, height, angle]: Spot): Spot {
  return [Math.round(x), Math.round(y), Math.round(width), Math.round(height), Math.round(angle * 10) / 10];
}
