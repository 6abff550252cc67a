// Contracts write small numbers in words. `Intl` does not spell numbers out, so only English is read.
import type { Written } from "./written.ts";

const SMALL =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const SCALES: Record<string, number> = { thousand: 1e3, million: 1e6, billion: 1e9 };

const BELOW_HUNDRED = `(?:(?:${TENS.join("|")})(?:[- ](?:${SMALL.slice(1, 10).join("|")}))?|${SMALL.join("|")})\\b`;
const SCALE = `\\s(?:hundred|${Object.keys(SCALES).join("|")})\\b`;
const NUMBER = new RegExp(`\\b${BELOW_HUNDRED}(?:(?:${SCALE})+(?:,?\\s(?:and\\s)?${BELOW_HUNDRED})?)*`, "gi");

export function numbersInWords(text: string): Written<number>[] {
  return [...text.matchAll(NUMBER)].map(({ 0: written, index }) => {
    let [total, group] = [0, 0];
    for (const word of written.toLowerCase().match(/[a-z]+/g) ?? []) {
      if (SMALL.includes(word)) group += SMALL.indexOf(word);
      else if (TENS.includes(word)) group += TENS.indexOf(word) * 10 + 20;
      else if (word === "hundred") group *= 100;
      else if (word !== "and") [total, group] = [total + group * (SCALES[word] ?? 1), 0];
    }
    return {
      from: index,
      to: index + written.length,
      meanings: [{ value: total + group, isAmbiguous: false }],
    };
  });
}
