import type { Scan } from "./places/spots.ts";

/** The text of a file, as models are given it and quotes are checked against it. Plain JSON. */
export interface Document {
  /** Lines end in `\n`. */
  text: string;
  /** The line, counted from 1, at which each page starts. `[1]` for a format without pages. */
  pages: number[];
  /** What a reader of the original would see and this text lacks, such as a page that is only a picture. */
  gaps: string[];
  /** Each line is a whole paragraph, as in DOCX and HTML. In other formats a line may end in the middle of a sentence. */
  isUnwrapped?: true;
  /** The pages, counted from 1 over the whole text, whose words were recognised in a picture. */
  recognised?: number[];
  /** Where the words stand on each page that Pitwall recognised, by the page's number. An item's whole text has none. */
  scans?: Record<number, Scan>;
  /** In an item's text, the line at which each of its documents starts. With `hasHeading`, that line is its name. */
  files?: { name: string; line: number; hasHeading?: true; isUnwrapped?: true }[];
}

/** A passage in the source's own words. `page` counts within its document, and `line` within the whole text. */
export interface Quote {
  text: string;
  /** The name of the item's document that has the passage. */
  file?: string;
  page: number;
  line: number;
  /** The passage was recognised in a scan or a photo, so a letter or a figure may have been misread. */
  recognised?: true;
}

/** What is needed to recognise the text of a scan. */
export interface Recognition {
  /** Tesseract's codes, such as `eng`. */
  languages: string[];
  /** The harness folder. The data for a language other than English is installed there or above it. */
  folder: string;
  signal: AbortSignal;
  /** Is told how many of the file's scanned pages are done, starting at 0. It must not throw. */
  onProgress(done: number, total: number): void;
}

/** A value, or why there is none: the cause and the remedy, in sentences that do not name the file. */
export type Attempt<T> = { ok: true; value: T } | { ok: false; problem: string };

export function plainDocument(text: string): Document {
  return { text, pages: [1], gaps: [] };
}

export function success<T>(value: T): Attempt<T> {
  return { ok: true, value };
}

export function failure(problem: string): Attempt<never> {
  return { ok: false, problem };
}

/** Joins the text of each page. An empty page keeps a line, so that every page has a start of its own. */
export function pagedDocument(texts: string[], gaps: string[]): Document {
  const pages: number[] = [];
  let line = 1;
  for (const text of texts) {
    pages.push(line);
    line += text.split("\n").length;
  }
  return { text: `${texts.join("\n")}\n`, pages, gaps };
}

/** Takes an entry for each page. It gives a document's `scans`, or nothing if no page was recognised. */
export function scansOf(pages: (Scan | undefined)[]): Pick<Document, "scans"> {
  const numbered = pages.flatMap((scan, index) => (scan ? [[index + 1, scan] as const] : []));
  return numbered.length > 0 ? { scans: Object.fromEntries(numbered) } : {};
}

/** Makes a quote of a passage that starts at `line`. Its white space becomes single spaces. */
export function quoteAt(document: Document, line: number, passage: string): Quote {
  const file = document.files?.findLast((each) => each.line <= line);
  const page = document.pages.filter((start) => (file?.line ?? 0) <= start && start <= line).length;
  const isRecognised = document.recognised?.includes(
    document.pages.findLastIndex((start) => start <= line) + 1,
  );
  const text = passage.replace(/\s+/g, " ").trim();
  return { text, file: file?.name, page, line, ...(isRecognised && { recognised: true }) };
}
