// A word or a letter after a figure may multiply it, as in "4.2 million", "1,2 Mio." and "3万".
import { knownLocales } from "./written.ts";

/** `isFirm` is false for a suffix that is more often something else, such as the "m" of metres. */
export interface Scale {
  powers: number[];
  isFirm: boolean;
}

/** Money is written with these more often than `Intl` has them. */
const OF_MONEY: Record<string, number> = { k: 3, m: 6, mm: 6, mn: 6, b: 9, bn: 9 };
const SHORT_BUT_FIRM = ["mio", "mrd", "mln", "mld", "tsd", "tys", "bn"];
const OTHERS: Record<string, number> = { hundred: 2, lakh: 5, lakhs: 5, crore: 7, crores: 7 };
/** After most figures comes a currency or a unit, and those need not wait for `Intl` to be asked. */
const ENGLISH: Record<string, number> = { ...OTHERS, thousand: 3, million: 6, billion: 9, trillion: 12 };

let table: Map<string, Set<number>> | undefined;

/** `after` is the text that follows the figure. `isMoney` says that a currency stands beside it. */
export function scaleOf(after: string, isMoney: boolean): Scale | undefined {
  const [, gap, written = ""] =
    /^([^\S\n\t]?)\p{Cf}*([\p{L}\p{M}]+)(?![\p{L}\p{M}]|(?<=[a-z])\d)/iu.exec(after) ?? [];
  const word = written.toLowerCase();
  if (word === "") return undefined;
  if (Object.hasOwn(ENGLISH, word)) return { powers: [ENGLISH[word] ?? 0], isFirm: true };
  if (Object.hasOwn(OF_MONEY, word) && (isMoney || (gap === "" && /^[kKMB]$/.test(written))))
    return { powers: [OF_MONEY[word] ?? 0], isFirm: gap === "" || !/^mm?$/.test(written) };
  table ??= compactSuffixes();
  // Chinese, Japanese and Korean put no space between the scale and the unit.
  const unspaced = /^[\p{sc=Han}\p{sc=Hangul}]/u.exec(word)?.[0];
  const powers = table.get(unspaced ?? word);
  const isFirm =
    !!unspaced || SHORT_BUT_FIRM.includes(word) || word.length >= (/^[a-z]+$/.test(word) ? 5 : 3);
  return powers && { powers: [...powers], isFirm };
}

function compactSuffixes(): Map<string, Set<number>> {
  const suffixes = new Map<string, Set<number>>();
  for (const locale of knownLocales())
    for (const compactDisplay of ["short", "long"] as const) {
      const format = new Intl.NumberFormat(locale, {
        notation: "compact",
        compactDisplay,
        numberingSystem: "latn",
      });
      // The word may have another form after each of these.
      for (const power of [3, 4, 5, 6, 7, 8, 9, 12])
        for (const figure of [1, 1.5, 2, 5]) {
          const parts = format.formatToParts(figure * 10 ** power);
          const word = parts
            .find(({ type }) => type === "compact")
            ?.value.toLowerCase()
            .replace(/\.$/, "");
          const integers = parts.filter(({ type }) => type === "integer");
          if (word && integers.length === 1 && integers[0]?.value.length === 1)
            suffixes.set(word, (suffixes.get(word) ?? new Set()).add(power));
        }
    }
  return suffixes;
}
