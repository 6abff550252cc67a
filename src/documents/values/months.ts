// The names of the months, in each language that `Intl` knows.
import { knownLocales, withPlainDigits } from "./written.ts";

/** A name stands for several months if languages disagree, as Czech and Croatian do on "listopad". */
type Names = Map<string, Set<number>>;

let english: Names | undefined;
let all: Names | undefined;

/** Returns the months, from 1 to 12, that these words name. English decides wherever it has the name. */
export function monthsNamed(words: string): number[] {
  const name = keyOf(words);
  english ??= namesIn(["en", "en-GB"]);
  if (!english.has(name)) all ??= namesIn(knownLocales());
  return [...(english.get(name) ?? all?.get(name) ?? [])];
}

/** Case and dots are left out. So are accents, which people drop in capitals. */
function keyOf(words: string): string {
  return withPlainDigits(words)
    .normalize("NFD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[^\p{L}\p{M}\d]/gu, "");
}

function namesIn(locales: string[]): Names {
  const names: Names = new Map();
  // Many languages decline the name when a day stands beside it.
  for (const locale of locales)
    for (const month of ["long", "short"] as const)
      for (const beside of [{}, { day: "numeric", year: "numeric" }] as const) {
        const format = new Intl.DateTimeFormat(locale, {
          month,
          ...beside,
          calendar: "gregory",
          timeZone: "UTC",
        });
        for (let number = 1; number <= 12; number++) {
          const parts = format.formatToParts(Date.UTC(2026, number - 1, 15));
          const name = keyOf(parts.find(({ type }) => type === "month")?.value ?? "");
          if (/\p{L}/u.test(name)) names.set(name, (names.get(name) ?? new Set()).add(number));
        }
      }
  return names;
}
