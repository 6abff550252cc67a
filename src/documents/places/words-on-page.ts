import type { Document } from "../document.ts";
import { kindOfPages } from "../page-pictures.ts";
import { placeWords } from "./place-words.ts";
import type { PlacedWord } from "./spots.ts";

/** The place of each word of the page with this index, counted from 0. `bytes` is the file that `document` was read from. */
export async function wordsOnPage(
  name: string,
  bytes: Uint8Array,
  { text, pages, scans }: Document,
  index: number,
): Promise<PlacedWord[]> {
  const { turn = 0, words: recognised = [] } = scans?.[index + 1] ?? {};
  const [first, next] = [pages[index], pages[index + 1]];
  if (first === undefined || kindOfPages(name, bytes) !== "pdf") return recognised;
  const lines = text.split("\n").slice(first - 1, next && next - 1);
  // A scanned page may have text of the PDF's own too, such as a stamp. That follows the recognised words.
  const start = recognised.at(-1)?.[1] ?? 0;
  const rest = lines.join("\n").slice(start);
  if (rest.trim() === "") return recognised;
  const printed = await (await import("../formats/pdf/read-pdf.ts")).printedOnPage(bytes, index, turn);
  return [
    ...recognised,
    ...placeWords(rest, printed).map(
      ([from, to, ...spot]): PlacedWord => [start + from, start + to, ...spot],
    ),
  ];
}
