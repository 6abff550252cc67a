const MB = 1024 * 1024;

export const MAX_FILE_BYTES: number = 50 * MB;
export const MAX_UNZIPPED_BYTES: number = 50 * MB;
const MAX_PAGES = 500;
const MAX_MEGAPIXELS = 120;
const MAX_CHARACTERS = 2_000_000;
const MAX_ELEMENTS = 1_000_000;
const MAX_ROWS = 500_000;
const MAX_COLUMNS = 2000;
const MAX_CELLS = 10_000_000;
export const MAX_MARKUP_NESTING = 256;

/** Stops a reader from deep inside a file. The message is the cause and the remedy, as in an `Attempt`. */
export class Refusal extends Error {}

export const TOO_DEEP = `The file's elements are nested too deeply: the limit is ${MAX_MARKUP_NESTING} levels. Print it as PDF.`;

export function tooManyElements(elements: number): string | undefined {
  if (elements <= MAX_ELEMENTS) return undefined;
  return `The file's markup is over the limit of ${MAX_ELEMENTS.toLocaleString("en-US")} elements. Split it into smaller files.`;
}

export function tableTooLarge(rows: number, columns: number): string | undefined {
  const over = (limit: number, what: string): string =>
    `The table is over the limit of ${limit.toLocaleString("en-US")} ${what}. Split it into smaller files.`;
  if (rows > MAX_ROWS) return over(MAX_ROWS, "rows");
  if (columns > MAX_COLUMNS) return over(MAX_COLUMNS, "columns");
  return rows * columns > MAX_CELLS ? over(MAX_CELLS, "cells") : undefined;
}

/** Why a file of this many bytes is not read, if it is not. */
export function tooLarge(size: number): string | undefined {
  if (size <= MAX_FILE_BYTES) return undefined;
  return `The file is ${megabytes(size)}, and the limit is ${megabytes(MAX_FILE_BYTES)}. Split it, or save it with smaller pictures.`;
}

export const TOO_LARGE_UNZIPPED = `Unzipped, the file is over the limit of ${megabytes(MAX_UNZIPPED_BYTES)}. Split it into smaller files.`;

export function tooManyPages(pages: number): string | undefined {
  if (pages <= MAX_PAGES) return undefined;
  return `The file has ${pages} pages, and the limit is ${MAX_PAGES}. Split it into smaller files.`;
}

export function tooManyPixels({ width, height }: { width: number; height: number }): string | undefined {
  if (width * height <= MAX_MEGAPIXELS * 1_000_000) return undefined;
  return `The picture is ${width} by ${height} pixels, and the limit is ${MAX_MEGAPIXELS} megapixels. Save a smaller copy.`;
}

export const BROKEN_PICTURE = "The file is damaged, or is not really a picture. Download or save it again.";

export function tooMuchText(characters: number): string | undefined {
  if (characters <= MAX_CHARACTERS) return undefined;
  return `The file's text is over the limit of ${MAX_CHARACTERS.toLocaleString("en-US")} characters. Split it into smaller files.`;
}

/** Why the bytes of a file are not worth opening, if they are not. */
export function badSize(bytes: Uint8Array): string | undefined {
  return bytes.length === 0
    ? "The file is empty (0 bytes). Save or download it again."
    : tooLarge(bytes.length);
}

/** Rounded up, so that a size just past a limit never prints as the limit. */
function megabytes(size: number): string {
  return `${Math.ceil((size / MB) * 10) / 10} MB`;
}
