// Page numbers, dates, contact details and headings are what printers call a page's furniture. They are in a document,
// but they state nothing that could earn a score.

import type { Document } from "../document.ts";
import { meaningfulWords } from "./evidence.ts";

const MONTH = `jan(?:uary?|vier)?|feb(?:ruary?|rero)?|f[ée]vrier|mar(?:ch|s|zo)?|märz|apr(?:il)?|a[vb]ril|ma[iy]o?|jun(?:e|io?)?|juin|jul(?:y|io?)?|juillet|aug(?:ust)?|août|agosto|sep(?:t|tember|tembre|tiembre)?|o[ck]t(?:ober|obre|ubre)?|nov(?:ember|embre|iembre)?|d[eé][cz](?:ember|embre)?|diciembre|enero`;
const OF_A_DATE = `${MONTH}|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|spring|summer|autumn|fall|winter|q[1-4]|present|current|now|today|ongoing|heute|since|seit|bis|depuis|desde|till|dated?|datum|updated|last updated|[ap]\\.?m|utc|gmt`;
const whole = (pattern: string): RegExp => new RegExp(`(?<![\\p{L}\\p{N}])(?:${pattern})(?![\\p{L}])`, "giu");

const DATE_WORDS = whole(OF_A_DATE);
const DATES =
  /\d{4}年(?:\d{1,2}月)?(?:\d{1,2}日)?|\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}[/.](?:19|20)\d\d|\b(?:19|20)\d\d\b/g;
/** After another word, as in "FAA Part 107", a numbered part is a name and no heading. */
const PLACES = [
  whole(
    String.raw`(?:pages?|pg|p|seite|página|pagina|slide|sheet|(?<!\p{L} )(?:section|chapter|article|clause|table|figure|fig|appendix|part))\.? ?\d+(?:\.\d+)*(?: ?(?:of|von|de|sur|di|van|/) ?\d+)?`,
  ),
  /第\s*\d+\s*[页頁]|\d+\s*ページ/g,
  whole(String.raw`curriculum vitae|all rights reserved|(?:copyright|©) ?(?:© ?)?\d{4}`),
];
const CONTACTS = [
  /[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?:https?:\/\/)?(?:www\.)?linkedin\.com\/\S*/gi,
  /(?:\+\d|\(\d{2,4}\)|\b0\d)[\d ()./-]{6,18}\d(?![\d ]{0,12}(?:[€$£¥]|EUR|USD|GBP|CHF))|\b\d{3}[-. ]\d{3}[-.]\d{4}\b|\b555-\d{4}\b/g,
  /\b\d{1,5}[a-z]?,? (?:\p{Lu}[\p{L}.'’]* |\d+(?:st|nd|rd|th) ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Boulevard|Blvd|Lane|Ln|Drive|Dr|Way|Court|Ct|Place|Square|Terrace|Close|Crescent|Parkway|Highway)\b/gu,
  /\p{Lu}\p{L}*(?:stra(?:ß|ss)e|str\.|weg|platz|gasse|straat|laan) \d+|\b\d+,? (?:rue|avenue|boulevard)(?: \p{Ll}{2,3})* \p{Lu}|\b(?:Calle|Via|Rua|Avenida) \p{Lu}[\p{L} ]{1,30},? \d+/gu,
  /\b(?:P\.? ?O\.? Box|Suite|Apt\.?) \d+|, [A-Z]{2} \d{5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b/g,
];
const LABELS = whole(
  "e-?mail|phone|telephone|tel|mobile|cell|fax|address|contact|linkedin|continued|confidential",
);
const HEADING_WORDS = whole(
  `professional|work|working|employment|career|relevant|selected|key|core|technical|additional|other|personal|academic|volunteer|executive|experience|history|summary|profile|objective|education|training|qualifications|skills|competencies|achievements|accomplishments|highlights|results|awards|honou?rs|certifications?|licen[cs]es|projects|publications|languages|interests|activities|references|information|details|background|overview|introduction|conclusions?|contents|terms|conditions|definitions|general|provisions|table|areas|expertise`,
);

/** Returns whether nothing is left of a passage that could be evidence, once such furniture is taken out. */
export function isFurniture(passage: string): boolean {
  const text = passage.replace(/^[\s#]*\d{1,2}[.)]\s/, "");
  const marks = [...PLACES, ...CONTACTS].filter((pattern) => text.search(pattern) >= 0);
  // Beside a page's number or an address, names and titles are furniture too. A sentence has words in lower case.
  if (marks.length > 0) {
    const rest = marks.reduce((left, pattern) => left.replace(pattern, " "), text).replace(LABELS, " ");
    return !meaningfulWords(
      rest.match(/(?<!\S)[\p{Ll}\p{Lo}][\p{L}-]*(?![./:]\S)(?![\p{L}-])/gu)?.join(" ") ?? "",
    ).length;
  }
  const undated = /\d/.test(text) ? text.replace(DATES, " ").replace(DATE_WORDS, " ") : text;
  if (undated !== text) return !hasWords(undated) && (undated.match(/\p{Sc}|%/gu) ?? []).length === 0;
  return !/\d/.test(text) && !hasWords(text.replace(HEADING_WORDS, " "));
}

function hasWords(text: string): boolean {
  return meaningfulWords(text).some((word) => /^\p{L}/u.test(word));
}

/** Returns a test for the lines that are a heading, or that head or foot more than one page. */
export function furnitureLines({ text, pages }: Document): (line: string) => boolean {
  const lines = text.split("\n");
  const shapeOf = (line: string): string => line.replace(/\d+/g, "0").trim();
  const [seen, repeated] = [new Set<string>(), new Set<string>()];
  for (const [index, start] of pages.entries()) {
    const own = lines
      .slice(start - 1, (pages[index + 1] ?? lines.length + 1) - 1)
      .filter((line) => line.trim());
    for (const shape of new Set(own.length > 2 ? [own[0], own.at(-1)].map((line = "") => shapeOf(line)) : []))
      (seen.has(shape) ? repeated : seen).add(shape);
  }
  // Rows that are all alike, as in a statement of account, also stand at the top and the bottom of each page.
  const counts = new Map<string, number>();
  for (const shape of repeated.size > 0 ? lines.map(shapeOf) : [])
    if (counts.set(shape, (counts.get(shape) ?? 0) + 1).get(shape) === 2 * pages.length + 1)
      repeated.delete(shape);
  // A heading with a figure, such as a job's title with its years, states a fact.
  return (line) => repeated.has(shapeOf(line)) || /^#{1,6} (?:\d{1,2}[.)] )?\D*$/.test(line);
}
