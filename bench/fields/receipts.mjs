// SROIE's receipts, as their given text, and the grading of what a side read from them.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const TASK = "Read this receipt from Malaysia, where the day is written before the month.";
export const FIELDS = {
  company: { type: "text", description: "The name of the company that issued the receipt" },
  date: { type: "date", description: "The date of the purchase" },
  total: {
    type: "number",
    description: "The final total to be paid, after tax and rounding, and not the cash that was handed over",
  },
};

export function receipt(data, number) {
  const id = String(number).padStart(3, "0");
  // Each line has the eight coordinates of a box, and then its text.
  const boxes = readFileSync(join(data, "box", `${id}.csv`), "utf8")
    .split(/\r?\n/)
    .filter(Boolean);
  return {
    id,
    text: `${boxes.map((line) => line.split(",").slice(8).join(",")).join("\n")}\n`,
    truth: JSON.parse(readFileSync(join(data, "key", `${id}.json`), "utf8")),
  };
}

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

/** Any side may give a date or a total as the receipt writes it. The labels do too. */
const PLAIN = {
  company: (text) => text.toLowerCase().replace(/[^a-z0-9]/g, ""),
  total: (text) => Number(/-?\d[\d,]*(\.\d+)?/.exec(text)?.[0].replaceAll(",", "")),
  date(text) {
    const parts =
      text
        .toLowerCase()
        .replace(/^\(?(20\d\d)(\d\d)(\d\d)\b/, "$1 $2 $3")
        .match(/\d+|[a-z]+/g) ?? [];
    const [a, b, c] = parts
      .map((part) => Number(part) || MONTHS.indexOf(part.slice(0, 3)) + 1)
      .filter(Boolean);
    const isMonthFirst = b > 12 || MONTHS.includes(parts[0]?.slice(0, 3));
    const [year, month, day] = a > 31 ? [a, b, c] : isMonthFirst ? [c, a, b] : [c, b, a];
    return `${year % 100}-${month}-${day}`;
  },
};

export function grade(field, given, label) {
  if (given === null || given === undefined || given === "") return "empty";
  return PLAIN[field](String(given)) === PLAIN[field](label) ? "right" : "wrong";
}
