// Dates as people write them: 2026-11-03, 03/11/26, 3 Nov 2026, November 3rd, 2026, 3 de noviembre de 2026, 2026年11月3日.
import type { Span } from "../quotes/blocks.ts";
import { monthsNamed } from "./months.ts";
import { agreed, type Meaning, type Written, withPlainDigits } from "./written.ts";

type Order = "dmy" | "mdy" | "ymd";

const REACH = 60;
const IN_FIGURES =
  /(?<!\d|\d[./])(\d{1,4})\p{Cf}?( ?[./–-] ?)(\d{1,2})\p{Cf}?(?:\2|[ -](?=\d{4}))(\d{1,4})(?!\d|[./]\d(?<=\2\d))/gu;
const EAST_ASIAN = /(?<!\d)(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?)(?!\d)/g;
const SPACED = /(?<!\d ?)(\d\d?)( )(\d\d) ((?:19|20)\d\d)(?! ?\d)/g;
const UNBROKEN = /(?<!\d)((?:19|20)\d\d)(\d\d)(\d\d)(?!\d)/g;
/** A name has up to this many words, and so many more may stand between the parts of a date, as in "3rd day of May". */
const [NAME_WORDS, WORDS_BETWEEN] = [4, 3];
const NEAR_WORDS = 2 * (WORDS_BETWEEN + 1);
/** A year of two digits is in this century, unless it is above this. */
const LATEST_SHORT_YEAR = 49;

/** Prepares an item's text once, and gives a function that reads the dates, as YYYY-MM-DD, that touch a span of it. */
export function dateReader(original: string): (span: Span) => Written<string>[] {
  const text = withPlainDigits(original);
  const orders = [...text.matchAll(IN_FIGURES)].flatMap((match) => {
    const [only, other] = readingsOf(match);
    return only && !other && !/^\d{4}/.test(match[0]) && match[1] !== match[3] ? only.order : [];
  });
  const usual = agreed(orders);

  function inFigures(match: RegExpMatchArray): Meaning<string>[] {
    const all = readingsOf(match);
    const fitting = all.some(({ order }) => order === usual)
      ? all.filter(({ order }) => order === usual)
      : all;
    // Wherever dates are written with dots, the day comes before the month.
    const isSettled = (order: Order): boolean =>
      order === "dmy" && match[2]?.trim() === "." && match[4]?.length === 4;
    const isOpen = new Set(fitting.map(({ value }) => value)).size > 1;
    return fitting.map(({ value, order }) => ({ value, isAmbiguous: isOpen && !isSettled(order) }));
  }

  return ({ from, to }) => {
    const start = Math.max(from - REACH, 0);
    const around = text.slice(start, to + REACH);
    const matching = (pattern: RegExp, read: typeof inFigures): Written<string>[] =>
      [...around.matchAll(pattern)].map((match) => ({
        from: match.index,
        to: match.index + match[0].length,
        meanings: read(match),
      }));
    const yearFirst = ([, year = "", month, day]: RegExpMatchArray): Meaning<string>[] =>
      dateOf(year, Number(month), Number(day)).map((value) => ({ value, isAmbiguous: false }));
    return [
      ...matching(IN_FIGURES, inFigures),
      ...matching(SPACED, inFigures),
      ...matching(EAST_ASIAN, yearFirst),
      ...matching(UNBROKEN, yearFirst),
      ...withNamedMonth(around, { from: from - start, to: to - start }),
    ]
      .map((one) => ({ ...one, from: one.from + start, to: one.to + start }))
      .filter((one) => one.from < to && from < one.to && one.meanings.length > 0);
  };
}

function readingsOf([, first = "", , second = "", third = ""]: RegExpMatchArray): {
  order: Order;
  value: string;
}[] {
  const as = (order: Order, year: string, month: string, day: string) =>
    (day.length + month.length > 4 ? [] : dateOf(year, Number(month), Number(day))).map((value) => ({
      order,
      value,
    }));
  return [
    ...as("dmy", third, second, first),
    ...as("mdy", third, first, second),
    ...as("ymd", first, second, third),
  ];
}

/** Returns the date, or nothing if there is no such day. */
function dateOf(written: string, month: number, day: number): string[] {
  const given = Number(written);
  const century = given > LATEST_SHORT_YEAR ? 1900 : 2000;
  // Thailand counts its years from 543 BC.
  const year = written.length === 2 ? century + given : given > 2400 ? given - 543 : given;
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists && year >= 1800 && year < 2400 ? [date.toISOString().slice(0, 10)] : [];
}

interface Word extends Span {
  text: string;
}

/** Finds the names of months within the span, and then the day and the year beside each. */
function withNamedMonth(text: string, span: Span): Written<string>[] {
  const words = [...text.matchAll(/\d+(?:[.,]\d\d(?![\d.]))?|[\p{L}\p{M}]+/gu)].map(({ 0: own, index }) => ({
    text: own,
    from: index,
    to: index + own.length,
  }));
  const found: Written<string>[] = [];
  let known = -1;
  for (const [first, { from }] of words.entries()) {
    if (first <= known || from < span.from || from >= span.to) continue;
    // The longest name wins, since one month's name may begin with another's.
    for (let last = Math.min(first + NAME_WORDS, words.length) - 1; last >= first; last--) {
      const name = words
        .slice(first, last + 1)
        .map((word) => word.text)
        .join("");
      const [before, after] = [
        figuresFrom(words.slice(Math.max(first - NEAR_WORDS, 0), first).reverse()),
        figuresFrom(words.slice(last + 1, last + 1 + NEAR_WORDS)),
      ];
      if (!/\p{L}/u.test(name) || before.length + after.length < 2) continue;
      // Hebrew joins a word to the start of the name, and Basque and Kurdish join an ending.
      const stems = [1, 2, 3].flatMap((cut) =>
        name.length - cut >= 4 && first === last ? name.slice(0, -cut) : [],
      );
      const months = [name, name.replace(/^ב/, ""), ...stems]
        .map(monthsNamed)
        .find(({ length }) => length > 0);
      if (!months) continue;
      found.push(...datesAround({ from, to: words[last]?.to ?? from }, months, before, after));
      known = last;
      break;
    }
  }
  return found;
}

/** Returns the first two figures among the words, as long as few words come before each. */
function figuresFrom(words: Word[]): Word[] {
  const at = words.slice(0, WORDS_BETWEEN + 1).findIndex(({ text }) => /^\d/.test(text));
  const next = words.slice(at + 1, at + WORDS_BETWEEN + 2).find(({ text }) => /^\d/.test(text));
  return at < 0 ? [] : [words[at], next].flatMap((word) => word ?? []);
}

function datesAround(
  name: Span,
  months: number[],
  [near, far]: Word[],
  [next, later]: Word[],
): Written<string>[] {
  const orders = [
    { day: near, year: next },
    { day: next, year: later },
    { day: next, year: near },
    { day: near, year: far },
  ].flatMap(({ day, year }) =>
    day && year && day.text.length <= 2 && /^(1[89]|2[015])?\d\d$/.test(year.text) ? { day, year } : [],
  );
  // A year in full wins, so that "No. 12, Nov 3, 2026" is not the 12th. Among those, the commonest order does.
  const chosen = orders.find(({ year }) => year.text.length === 4) ?? orders[0];
  if (!chosen) return [];
  const { day, year } = chosen;
  const values = months.flatMap((month) => dateOf(year.text, month, Number(day.text)));
  const [from, to] = [Math.min(day.from, year.from, name.from), Math.max(day.to, year.to, name.to)];
  return [{ from, to, meanings: values.map((value) => ({ value, isAmbiguous: values.length > 1 })) }];
}
