// A table's cell is a number if it says one and nothing else, as "1.234,50" and "($12.00)" do.
import { CURRENCY, numberReader } from "./numbers.ts";
import { withPlainDigits } from "./written.ts";

/** A longer figure is an account's or an order's number, and would lose digits as a number. */
const MOST_DIGITS = 15;
const BESIDE = String.raw`(?:${CURRENCY}|[\s()+%−–-]){0,6}`;
/** The first group is what stands before the figure, and the second is the figure. */
const FIGURE_ALONE = new RegExp(
  String.raw`^(${BESIDE})(\.?\d(?:[\d\s.,'’٫٬]{0,30}\d)?)(?:[.,][-–])?${BESIDE}$`,
  "u",
);
/** With this between them, no cell is taken for the sign or the currency of another. */
const BETWEEN_CELLS = "\n\n";

export function isPlainNumber(text: string): boolean {
  return /^-?\d+(\.\d+)?$/.test(text) && !isTooLong(text);
}

function isTooLong(figure: string): boolean {
  return figure.replace(/\D/g, "").length > MOST_DIGITS;
}

/**
 * Prepares a column once, and gives a function that reads one of its cells. As in an item, the rest decides between two
 * meanings: beside "12,50", the cell "1.234" is over a thousand. If it cannot, only a plain number is a number.
 */
export function columnReader(cells: string[]): (cell: string) => number | undefined {
  const spans = new Map<string, { from: number; to: number }>();
  let column = "";
  for (const cell of new Set(cells)) {
    const [, before = "", figure] = FIGURE_ALONE.exec(withPlainDigits(cell)) ?? [];
    if (!figure || isTooLong(figure)) continue;
    const from = column.length + before.length;
    spans.set(cell, { from, to: from + figure.length });
    column += cell + BETWEEN_CELLS;
  }
  const numbersAt = numberReader(column);
  return (cell) => {
    const span = spans.get(cell);
    const whole = span && numbersAt(span).find(({ from, to }) => from === span.from && to === span.to);
    const settled = whole?.meanings.find(({ isAmbiguous }) => !isAmbiguous);
    return settled?.value ?? (isPlainNumber(cell) ? Number(cell) : undefined);
  };
}
