// How the readers of all formats write what plain text has no form for, and how they name what they leave out.

export const HIDDEN_GAP = "Hidden text, which a reader would not see, is left out.";
export const STRUCK_GAP = "Struck-out text is left out.";
export const PICTURE_GAP = "A large picture is not read; any text in it is missing.";
export const WHEN_RECOGNISED = "Scans and photos are recognised (OCR) when they are a job's items or inputs.";

/** Text below this size, in points, cannot be read on the page. */
export const TINY_POINTS = 3;
/** A picture taller than this, in points, is more likely a pasted page than a portrait or a logo. */
export const LARGE_PICTURE_POINTS = 360;

/** Stands where text was left out, until `closeUp`. It is a noncharacter, which Unicode keeps for such uses. */
export const LEFT_OUT = "\ufdd0";

/** Removes each `LEFT_OUT`, in such a way that the words or figures on its two sides do not run together. */
export function closeUp(text: string): string {
  return text.replace(/ ?\ufdd0[ \ufdd0]*/g, (hole, at: number) => {
    const [before, after] = [text.charAt(at - 1), text.charAt(at + hole.length)];
    if (!/\S/.test(before) || !/[^\s.,;:!?)]/.test(after)) return "";
    return hole.includes(" ") || /^[\p{L}\p{N}]{2}$/u.test(before + after) ? " " : "";
  });
}

/** Each colour has red, green and blue, from 0 to 255. */
export function looksAlike(one: number[], other: number[]): boolean {
  return one.every((channel, index) => Math.abs(channel - (other[index] ?? 0)) < 24);
}

/** Raised digits as Unicode's own, so that 10² does not come out as 102. Other raised text (1st) is left. */
export function superscript(text: string): string {
  return /\p{L}/u.test(text) ? text : text.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹".charAt(Number(digit)));
}

export function checkBox(isChecked: boolean): string {
  return isChecked ? "☒" : "☐";
}

/** A link as in Markdown, unless its words are its address. Words on several lines are linked line by line. */
export function linkText(words: string, address: string | undefined): string {
  // These lead within the file, or are a program or the file's own data.
  if (!address || /^\s*(#|javascript:|data:)/i.test(address)) return words;
  const target = address
    .trim()
    .replace(/[\s()]/g, (mark) => (mark === "(" ? "%28" : mark === ")" ? "%29" : encodeURI(mark)));
  return words.replace(/[^\s\ufdd0](?:[^\n\t\f\v]*[^\s\ufdd0])?/g, (line) =>
    bare(line) === bare(address) ? line : `[${line}](${target})`,
  );
}

/** An address without the parts that people leave off when they write it down. */
function bare(address: string): string {
  return address
    .toLowerCase()
    .replace(/^[^\p{L}\p{N}]*(https?:\/\/|mailto:|tel:)?(www\.)?/u, "")
    .replace(/[\s().+-]|\/$/g, "");
}

/** A row of data stays on one line. A row that lays out a page is read cell by cell, like columns. */
export function rowText(cells: string[]): string {
  return cells.join(cells.some((cell) => cell.includes("\n")) ? "\n" : "\t");
}

const ROMAN = {
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
};

/** The number of a list's item. `style` is as in HTML: `a`, `A`, `i` or `I`, and anything else for digits. */
export function listNumber(number: number, style: string | undefined): string {
  if (!style || !/^[ai]$/i.test(style) || !(number >= 1 && number < 4000)) return String(number);
  let [text, rest] = ["", number];
  if (/a/i.test(style)) text = String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
  else {
    for (const [letters, value] of Object.entries(ROMAN)) {
      text += letters.repeat(Math.floor(rest / value));
      rest %= value;
    }
  }
  return /[AI]/.test(style) ? text.toUpperCase() : text;
}

/** A part of a formula, in brackets unless it is one number or one letter. */
export function term(text: string): string {
  return /^([\d.]*|\p{L}|\([^()]*\))$/u.test(text) ? text : `(${text})`;
}

/** Lines lose the spaces at their ends. A tab at the start stays, since it stands for an empty cell. */
export function tidy(text: string): string {
  return closeUp(text)
    .split("\n")
    .map((line) => line.trimEnd().replace(/^[^\S\t]+/, ""))
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/^\n+|\n+$/g, "");
}

/** This gap comes from a fault of the moment, and not from the page, so another try may do better. */
export const NOT_RECOGNISED = "could not be recognised.";
