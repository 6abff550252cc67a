// A document as the passages that can stand alone as evidence: its sentences, bullets and rows.
import { isEvidence } from "./quotes/evidence.ts";
import { fold } from "./quotes/fold.ts";

const LONGEST = 1000;
const BULLET = /^\s*(?:[-*+•◦▪‣·–]|#{1,6})\s+/;
const NUMBERED = /^\s*(?:\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]|\d{1,2}(?:\.\d{1,2})+\.?)\s/;
/** A full stop after "Dr", "Inc" or "e.g" ends no sentence, and neither does one after a clause's number. */
const SENTENCE_END =
  /(?<=(?:[\p{Ll}\p{Lo}\d]{3}|[\p{L}\d][)%"”’]|\s\p{Ll}{2}|\p{Lu}{3})[.!?]["”’)]?)\s+(?=[\p{Lu}\p{Lo}“"(])|(?<=[。！？])/u;
/** A shorter line was ended by its writer, and not by the page's edge. */
const FULL_LINE = 40;

/** Each is on one line, and is an unbroken part of the text but for its white space. */
export function sentencesOf(text: string): string[] {
  const sentences = paragraphsOf(text)
    .flatMap((paragraph) => paragraph.split(SENTENCE_END))
    .flatMap(shortened)
    .map((sentence) => sentence.trim());
  return [...new Set(sentences)].filter((sentence) => isEvidence(fold(sentence)));
}

/** Joins the lines that a page's width has broken. */
function paragraphsOf(text: string): string[] {
  const paragraphs: string[][] = [];
  let before = "";
  for (const line of text.split("\n")) {
    const words = line.replace(BULLET, "").replace(/\s+/g, " ").trim();
    const isOpen = before.length >= FULL_LINE && !/[.!?:;|。！？]$/.test(before);
    const isInMidst = /^\p{Ll}/u.test(words) || /(?:,|\s\p{Ll}{1,4})$/u.test(before);
    const goesOn = words && isOpen && isInMidst && !BULLET.test(line) && !NUMBERED.test(line);
    if (goesOn) paragraphs.at(-1)?.push(words);
    else paragraphs.push([words]);
    before = words;
  }
  return paragraphs.map((lines) => lines.join(" "));
}

/** Cuts a very long sentence after a semicolon or a comma, or else between words. */
function shortened(sentence: string): string[] {
  const parts: string[] = [];
  let from = 0;
  while (sentence.length - from > LONGEST) {
    const most = sentence.slice(from, from + LONGEST);
    const cuts = ["; ", ", ", " "].map((mark) => most.lastIndexOf(mark) + mark.length);
    const length = cuts.find((cut) => cut > LONGEST / 3) ?? LONGEST;
    parts.push(most.slice(0, length));
    from += length;
  }
  return [...parts, sentence.slice(from)];
}
