// A number or a date is read where it stands in the item, with all that is around it, and never from a model's quote.
import type { Span } from "../quotes/blocks.ts";

/** One meaning of a spelling. `isAmbiguous` says that the item leaves another meaning open. */
export interface Meaning<T> {
  value: T;
  isAmbiguous: boolean;
}

/** The span covers the digits, and the name of a month. */
export interface Written<T> extends Span {
  meanings: Meaning<T>[];
}

/** Returns the text with the digits of each script as 0 to 9. Each character keeps its place. */
export function withPlainDigits(text: string): string {
  return text.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    const code = digit.codePointAt(0) ?? 0;
    let zero = code;
    while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
    return String((code - zero) % 10).padEnd(digit.length, "\u200b");
  });
}

/** Returns the only choice that the item's plain cases agree on, if there is one. */
export function agreed<T>(votes: Iterable<T>): T | undefined {
  const [first, second] = new Set(votes);
  return second === undefined ? first : undefined;
}

const LONGER_TAGS =
  "ast bgc bho brx ceb chr ckb doi dsb fil fur gsw haw hsb kab kea kgp kok mai mni nds pcm raj sah sat yrl yue ar-DZ ar-MA ar-SY ar-EG az-Cyrl bs-Cyrl de-AT en-GB en-IN es-MX es-PE fa-AF fr-CA pt-PT sr-Latn uz-Cyrl zh-Hant";

/** Returns each language that this runtime's `Intl` knows, and the regions that have words of their own. */
export function knownLocales(): string[] {
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  return Intl.DateTimeFormat.supportedLocalesOf([...codes, ...LONGER_TAGS.split(" ")]);
}
