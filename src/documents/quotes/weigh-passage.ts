// A passage that is in the document may still say too little to be evidence.

import type { Document } from "../document.ts";
import { headingsIn, type Span } from "./blocks.ts";
import { EVIDENCE_RULE } from "./evidence.ts";
import { fold } from "./fold.ts";
import { furnitureLines, isFurniture } from "./furniture.ts";

export const TOO_SHORT = `This quote is too short to be evidence. ${EVIDENCE_RULE} Quote the whole phrase or sentence.`;
const FURNITURE =
  "A page's number, header or footer, a bare date, contact details and a heading are no evidence. Quote the words that state the fact.";
const HEADING = "A document's name is no evidence, and a quote cannot run from one document into the next.";

/** Returns a function that says why a passage is no evidence, if it is none. `hasWords` is what `isEvidence` found. */
export function passageWeigher(document: Document): (span: Span, hasWords: boolean) => string | undefined {
  const { text } = document;
  const isFurnitureLine = furnitureLines(document);
  const headings = headingsIn(document);
  return ({ from, to }, hasWords) => {
    if (headings.some((heading) => heading.from < to && from < heading.to)) return HEADING;
    const end = text.indexOf("\n", to);
    const lines = text.slice(text.lastIndexOf("\n", from) + 1, end < 0 ? undefined : end);
    const passage = text.slice(from, to);
    const isWholeRow = isRowOfFigures(lines) && fold(lines).key === fold(passage).key;
    if (!hasWords && !isWholeRow) return TOO_SHORT;
    const isBare = isWholeRow ? false : isFurniture(passage);
    return isBare || lines.split("\n").every((line) => !line.trim() || isFurnitureLine(line))
      ? FURNITURE
      : undefined;
  };
}

/** The table's header says what such a row counts. A row of dates or contact details counts nothing. */
function isRowOfFigures(line: string): boolean {
  const cells = line.split(/[|\t]/).filter((cell) => cell.trim());
  const figures = cells.filter((cell) => /\p{N}/u.test(cell) && !isFurniture(cell.trim()));
  return !line.includes("\n") && cells.length > 1 && figures.length > 0;
}
