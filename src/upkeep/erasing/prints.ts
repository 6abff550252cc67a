// A print is a passage or a distinctive word by which an item is recognised wherever the store holds a copy of it.

const PASSAGE_WORDS = 6;
/** This many matching passages, such as eight words in a row, are not a coincidence. */
const TELLING_PASSAGES = 3;
const SHORTEST = 8;
const LONGEST_ADDRESS = 254;

/** This stands among the prints that were found in a text, if the text names the item. */
export const NAMED = "";

const ADDRESS = /[\p{L}\p{N}.+_-]+@[\p{L}\p{N}.-]*\p{L}/gu;

/** Bare numbers are left out, because every run holds a date and a copy may have line numbers added. */
function wordsIn(text: string): string[] {
  const plain = text.toLowerCase().replace(/\\+[nrt]/g, " ");
  const words = plain
    .split(/[^\p{L}\p{N}@.+_-]+/u)
    .flatMap((piece) => [
      ...((piece.length <= LONGEST_ADDRESS && piece.includes("@") && piece.match(ADDRESS)) || []),
      ...piece.split(/[^\p{L}\p{N}]+/u),
    ]);
  return words.filter((word) => /\p{L}/u.test(word));
}

/** A tag is an email address, or a code of letters and digits. One tag is enough to recognise an item. */
const isTag = (word: string): boolean => word.length >= SHORTEST && /[\d@]/.test(word);

/** Returns each passage and each tag of a text. With `known`, it returns only those that are made of these words. */
export function printsIn(text: string, known?: Set<string>): string[] {
  const words = wordsIn(text);
  const prints: string[] = [];
  let inRow = 0;
  for (const [index, word] of words.entries()) {
    inRow = (known?.has(word) ?? true) ? inRow + 1 : 0;
    if (inRow > 0 && isTag(word)) prints.push(word);
    if (inRow >= PASSAGE_WORDS) prints.push(words.slice(index + 1 - PASSAGE_WORDS, index + 1).join(" "));
  }
  return prints;
}

export class Prints {
  /** The item's passages and tags, except those that have been found to be common. */
  readonly own: Set<string>;
  readonly #known: Set<string>;
  readonly #names: RegExp;

  /** A name that is short or has no letter is ignored, because it would be found everywhere. */
  constructor(texts: string[], names: string[]) {
    this.own = new Set(texts.flatMap((text) => printsIn(text)));
    this.#known = new Set(texts.flatMap(wordsIn));
    const literals = names
      .filter((name) => name.length >= SHORTEST && /\p{L}/u.test(name))
      .map((name) => name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
    this.#names = new RegExp(`(?<=^|\\W|\\\\[nt])(?:${literals.join("|")})(?!\\w)`);
  }

  /** Returns the item's prints that occur in a text, plus `NAMED` if the text names the item. */
  in(text: string): string[] {
    const found = printsIn(text, this.#known).filter((print) => this.own.has(print));
    return this.#names.test(text) ? [...found, NAMED] : found;
  }

  /** Drops the prints that also occur in this unrelated text, because they do not identify the item. */
  dismiss(text: string): void {
    for (const print of this.in(text)) this.own.delete(print);
  }

  areTelling(found: Iterable<string>): boolean {
    const left = [...new Set(found)].filter((print) => this.own.has(print));
    return left.length >= TELLING_PASSAGES || left.some((print) => !print.includes(" "));
  }
}
