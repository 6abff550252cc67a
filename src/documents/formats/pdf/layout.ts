// Puts the glyphs that a reader sees together into lines.
import { splitBefore } from "../../grouping.ts";
import { closeUp, linkText, superscript } from "../notation.ts";
import { byColumn, onSameLine, type Segment } from "./columns.ts";
import { type Box, centreOf, measure } from "./geometry.ts";
import type { Glyph } from "./glyphs.ts";
import type { Piece } from "./printed.ts";
import { asTheyStand, inReadingOrder, RIGHT_TO_LEFT } from "./right-to-left.ts";
import { isSpacedOut, wordStarts, writesSpaces } from "./spacing.ts";
import { withColumnsAsLines } from "./vertical.ts";

type LinkedPiece = Piece & Pick<Glyph, "address">;
type Stretch = Omit<Segment, "text"> & { glyphs: [Glyph, ...Glyph[]] };

/** Distances between glyphs, as shares of the font size. */
const SEGMENT_GAP = 1;
const SPACED_OUT_GAP = 2.5;
const RAISED = 0.2;
const SAME_PLACE = 0.1;

/** TeX draws é as an accent and then an e in the same place. */
const ACCENTS = new Map(
  [..."`´ˆ˜¯˘˙¨˚˝ˇ¸"].map((accent, index) => [
    accent,
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327".charAt(index),
  ]),
);

/** A page's text in reading order, and the pieces of that text. A wide gap within a line becomes a tab. `dots` are shapes that may be bullets. */
export function layOut(glyphs: Glyph[], dots: Box[]): { text: string; pieces: Piece[] } {
  const hasSpaces = writesSpaces(glyphs);
  const segments = stretchesOf(linesOf(withColumnsAsLines(drawnOnce(glyphs)))).flatMap((stretch) => {
    const pieces = piecesOf(stretch, hasSpaces);
    const text = closeUp(textOf(pieces));
    return text ? { ...stretch, pieces, text: hasBullet(stretch, dots) ? `• ${text}` : text } : [];
  });
  const rows = splitBefore(
    byColumn(segments),
    (next, last) => !(onSameLine(last, next) && next.left > last.left),
  );
  for (const row of rows) if (row.filter(readsLeftwards).length * 2 >= row.length) row.reverse();
  return {
    text: rows.map((row) => row.map(({ text }) => text).join("\t")).join("\n"),
    pieces: rows.flat().flatMap(({ pieces }) => pieces),
  };
}

function readsLeftwards({ text }: Segment): boolean {
  return RIGHT_TO_LEFT.test(/\p{L}/u.exec(text)?.[0] ?? "");
}

/** Bold type and shadows are often made by drawing the same glyphs again, a little to the side. */
function drawnOnce(glyphs: Glyph[]): Glyph[] {
  const drawn = new Map<string, Glyph[]>();
  return glyphs.filter((glyph) => {
    const reach = glyph.run.size * SAME_PLACE;
    const [column, row] = [Math.floor(glyph.left / glyph.run.size), Math.round(glyph.run.size)];
    const keyOf = (step: number): string => `${glyph.text} ${row} ${column + step}`;
    const isTwin = (other: Glyph): boolean =>
      Math.abs(other.left - glyph.left) < Math.min(reach, (glyph.right - glyph.left) / 2) &&
      Math.abs(other.baseline - glyph.baseline) < reach;
    if ([0, -1, 1].some((step) => drawn.get(keyOf(step))?.some(isTwin))) return false;
    if (!drawn.get(keyOf(0))?.push(glyph)) drawn.set(keyOf(0), [glyph]);
    return true;
  });
}

function linesOf(glyphs: Glyph[]): Glyph[] {
  const lines = splitBefore(
    glyphs,
    (next, last) => Math.abs(last.baseline - next.baseline) >= next.run.size * 0.6,
  );
  return lines.flatMap((line) =>
    line.some(({ text }) => RIGHT_TO_LEFT.test(text)) ? asTheyStand(line) : line,
  );
}

function stretchesOf(glyphs: Glyph[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const glyph of glyphs) {
    const { left, right, baseline, run } = glyph;
    const [last, next] = [stretches.at(-1), { left, right, baseline, size: run.size }];
    const reach =
      last && glyph.space === "written" && isSpacedOut(last.glyphs) ? SPACED_OUT_GAP : SEGMENT_GAP;
    if (
      last &&
      onSameLine(last, next) &&
      Math.abs(left - last.right) < Math.max(last.size, run.size) * reach
    ) {
      last.glyphs.push(glyph);
      last.right = Math.max(last.right, right);
      if (!isRaised(glyph, last)) Object.assign(last, { baseline, size: run.size });
    } else stretches.push({ ...next, glyphs: [glyph] });
  }
  return stretches;
}

function isRaised(glyph: Glyph, { size, baseline }: Pick<Segment, "size" | "baseline">): boolean {
  return glyph.run.size < size * 0.9 && glyph.baseline - baseline > size * RAISED;
}

function piecesOf({ glyphs }: Stretch, hasSpaces: boolean): LinkedPiece[] {
  const starts = wordStarts(glyphs, hasSpaces);
  const pieces: LinkedPiece[] = [];
  let [body] = glyphs;
  for (const [index, glyph] of glyphs.entries()) {
    const { text, address } = glyph;
    const last = glyphs[index - 1];
    if (starts.has(glyph))
      pieces.push({ text: " ", address: last?.address === address ? address : undefined });
    const raised = isRaised(glyph, { size: body.run.size, baseline: body.baseline });
    if (!raised) body = glyph;
    const accent = last && glyph.left < (last.left + last.right) / 2 && ACCENTS.get(last.text);
    if (accent)
      pieces.splice(-1, 1, { text: (text.replace("ı", "i") + accent).normalize(), address, place: glyph });
    else pieces.push({ text: raised ? superscript(text) : text, address, place: glyph });
  }
  return pieces.some(({ text }) => RIGHT_TO_LEFT.test(text)) ? inReadingOrder(pieces) : pieces;
}

function textOf(pieces: LinkedPiece[]): string {
  const links: LinkedPiece[] = [];
  for (const { text, address } of pieces) {
    const link = links.at(-1);
    if (link && link.address === address) link.text += text;
    else links.push({ text, address });
  }
  // Ligatures, the joined forms of Arabic letters, and radicals that stand in for Chinese characters become plain letters.
  return links
    .map(({ text, address }) =>
      linkText(
        text.replace(/[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]/g, (form) => form.normalize("NFKC")),
        address,
      ),
    )
    .join("");
}

/** Browsers draw a list's bullets as shapes. */
function hasBullet({ left, baseline, size, glyphs: [first] }: Stretch, dots: Box[]): boolean {
  return dots.some((dot) => {
    const [along, above] = measure(centreOf(dot), first.run.direction);
    const [before, height] = [(left - along) / size, (above - baseline) / size];
    return before > 0.3 && before < 2 && height > 0.1 && height < 0.6 && dot[2] - dot[0] < size * 0.6;
  });
}
