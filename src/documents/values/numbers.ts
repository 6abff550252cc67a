// Numbers as people write them: 1,234.50, 1.234,50, 1 234,50, 1’234.50, 1,23,456, (12.00) and 4.2 million.
import type { Span } from "../quotes/blocks.ts";
import { numbersInWords } from "./number-words.ts";
import { scaleOf } from "./scales.ts";
import { agreed, type Meaning, type Written, withPlainDigits } from "./written.ts";

const MARKS = ".,'’٫٬،\u00a0\u202f\u2009";
/** A plain space joins groups of three digits. It may as well part a quantity from a price, which is settled later. */
const FIGURE = new RegExp(
  `(?:(?<![\\p{L}\\d.])\\.)?\\d+(?:[${MARKS}]\\d+)*(?: \\d{3}(?!\\d)(?:[${MARKS}]\\d+)*)*`,
  "gu",
);
/** So much of the text on each side of a quote is read, so that a figure which the quote cuts is seen whole. */
const REACH = 60;

const CODES = Intl.supportedValuesOf("currency").join("|");
export const CURRENCY = String.raw`(?:(?:\p{Lu}{1,3}[^\S\n\t]?)?\p{Sc}(?:[^\S\n\t]?\p{Lu}{2})?|(?<!\p{L})(?:${CODES})(?!\p{L}))`;
/** What may stand between a sign and its figure: a currency, whether it is a symbol or an abbreviation. */
const UNIT = String.raw`(?:${CURRENCY}|[\p{L}\p{M}./]{1,6})?[^\S\n\t]?`;
const MINUS_BEFORE = new RegExp(
  String.raw`(?:(?<![\p{L}\d%)-])|(?<=(?<!\p{L})(?:${CODES})))(?:[-‐‑‒–－](?=\S|$)|−)${UNIT}$`,
  "u",
);
const MINUS_AFTER = /^(?:\s?\p{Sc})?[-‐‑‒–−](?![\p{L}\d-])/u;
const OPENS = new RegExp(String.raw`\(${UNIT}$`, "u");
const CLOSES = new RegExp(String.raw`^[^\S\n\t]?(?:${CURRENCY}|[\p{L}\p{M}.]{1,6})?\)`, "u");
const IS_MONEY = new RegExp(String.raw`${CURRENCY}\s?-?\0|\0\p{L}{0,2}\s?${CURRENCY}`, "u");

/** One way to read the digits and marks of a figure. */
interface Parsed {
  plain: string;
  /** The mark that this reading takes to be, or implies to be, the one before the decimals. */
  decimal?: "." | ",";
  group?: string;
}

/** Prepares an item's text once, and gives a function that reads the numbers that touch a span of it. */
export function numberReader(original: string): (span: Span) => Written<number>[] {
  const text = withPlainDigits(original);
  const plainCases = (text.match(FIGURE) ?? [])
    .flatMap((figure) => figure.split(" "))
    .flatMap(tellingReading);
  const decimal = agreed(plainCases.flatMap((reading) => reading.decimal ?? []));
  const groupsOtherwise = plainCases.some(({ group, plain, decimal: mark }) =>
    group ? /\S/.test(group) : mark === "." && /^\d{4,}\./.test(plain),
  );

  function meaningsOf(figure: string, from: number, isDoubtful: boolean): Meaning<number>[] {
    const all = parse(figure);
    // A dash after the mark stands for no cents, as in "1.500,-".
    const mark =
      /^[.,](?=[-–])/.exec(text.slice(from + figure.length, from + figure.length + 2))?.[0] ?? decimal;
    const fitting = all.length > 1 && mark ? all.filter((reading) => reading.decimal === mark) : all;
    const seen = (part: string): string => part.replace(/\p{Cf}/gu, "");
    const before = seen(text.slice(Math.max(from - 20, 0), from));
    const after = seen(text.slice(from + figure.length, from + figure.length + 30));
    const isMoney = IS_MONEY.test(`${before}\0${after}`);
    const [signs, scales] = [signsOf(before, after, isMoney || /\D/.test(figure)), scalesOf(after, isMoney)];
    return fitting.flatMap(({ plain }) =>
      signs.flatMap((sign) =>
        scales.map((scale) => ({
          value: sign.value * Number(`${plain}e${scale.value}`) || 0,
          isAmbiguous: isDoubtful || fitting.length > 1 || sign.isAmbiguous || scale.isAmbiguous,
        })),
      ),
    );
  }

  return ({ from, to }) => {
    const start = Math.max(from - REACH, 0);
    const around = text.slice(start, to + REACH);
    const figures = [...around.matchAll(FIGURE)].flatMap(({ 0: figure, index }) => {
      const pieces = figure.split(" ");
      const isJoinable = pieces.length > 1 && parse(figure).length > 0;
      return runsOf(pieces).map(({ offset, run }): Written<number> => {
        const [at, isWhole, isPiece] = [start + index + offset, run === figure, !run.includes(" ")];
        const isLikely = pieces.length === 1 || (isJoinable && !groupsOtherwise ? isWhole : isPiece);
        return { from: at, to: at + run.length, meanings: meaningsOf(run, at, !isLikely) };
      });
    });
    const words = numbersInWords(around).map((one) => ({
      ...one,
      from: one.from + start,
      to: one.to + start,
    }));
    return [...figures, ...words].filter((one) => one.from < to && from < one.to && one.meanings.length > 0);
  };
}

/** Returns each unbroken run of the pieces, so "2 300" gives "2", "2 300" and "300". */
function runsOf(pieces: string[]): { offset: number; run: string }[] {
  return pieces.flatMap((_, first) =>
    pieces.slice(first, first + 6).map((__, more) => ({
      offset: pieces.slice(0, first).reduce((sum, { length }) => sum + length + 1, 0),
      run: pieces.slice(first, first + more + 1).join(" "),
    })),
  );
}

function parse(figure: string): Parsed[] {
  const [, whole = "", mark = "", decimals = ""] = /^(.*)([.,٫])(\d+)$/.exec(figure) ?? [];
  const [asInteger, asFraction] = [
    integerOf(figure),
    mark && !whole.includes(mark) ? integerOf(whole || "0") : undefined,
  ];
  const decimal = mark === "٫" ? undefined : (mark as Parsed["decimal"]);
  return [
    ...(asInteger ? [asInteger] : []),
    ...(asFraction ? [{ plain: `${asFraction.plain}.${decimals}`, decimal, group: asFraction.group }] : []),
  ];
}

/** Groups have three digits, or two before the last three, as in India. */
function integerOf(digits: string): Parsed | undefined {
  if (/^\d+$/.test(digits)) return { plain: digits };
  const match =
    /^[1-9]\d{0,2}([^\d٫])(?:\d{3}\1)*\d{3}$/.exec(digits) ?? /^[1-9]\d?([,٬])(?:\d\d\1)+\d{3}$/.exec(digits);
  const group = match?.[1];
  if (!group) return undefined;
  return { plain: digits.replaceAll(group, ""), group, decimal: ({ ",": ".", ".": "," } as const)[group] };
}

/** A figure shows how the item writes numbers if it has one reading, and is no section number such as 4.2. */
function tellingReading(figure: string): Parsed[] {
  const readings = parse(figure);
  return readings.length === 1 ? readings.filter(({ group, plain }) => group || /\.\d\d$/.test(plain)) : [];
}

/** Accounts put a loss in brackets, and contracts repeat a number in them, as in "thirty (30) days". */
function signsOf(before: string, after: string, isAmount: boolean): Meaning<number>[] {
  const either = (likely: number): Meaning<number>[] => [
    { value: likely, isAmbiguous: false },
    { value: -likely, isAmbiguous: true },
  ];
  if (OPENS.test(before) && CLOSES.test(after) && !MINUS_BEFORE.test(before))
    return either(isAmount ? -1 : 1);
  const minus = MINUS_BEFORE.exec(before);
  // A dash that opens a line may be a bullet.
  if (minus)
    return /\n\s*$/.test(before.slice(0, minus.index)) ? either(-1) : [{ value: -1, isAmbiguous: false }];
  if (isAmount && MINUS_AFTER.test(after)) return either(-1);
  // A dash may only part an amount from its label, and a credit may be either party's.
  const isOpen =
    isAmount && (/(?:(?<![\d%]\s?\p{Sc}?\s?)[-–] |\p{L}[-–])\p{Sc}?$/u.test(before) || /^ ?CR\b/.test(after));
  return (isOpen ? [1, -1] : [1]).map((value) => ({ value, isAmbiguous: isOpen }));
}

/** Each value is a power of ten. */
function scalesOf(after: string, isMoney: boolean): Meaning<number>[] {
  const { powers = [], isFirm = false } = scaleOf(after, isMoney) ?? {};
  const scaled = powers.map((value) => ({ value, isAmbiguous: !isFirm || powers.length > 1 }));
  return isFirm ? scaled : [{ value: 0, isAmbiguous: false }, ...scaled];
}
