/** A stretch of one line with no wide gap in it. */
export interface Segment {
  text: string;
  left: number;
  right: number;
  baseline: number;
  size: number;
}

type Sign = (left: Segment[], right: Segment[]) => boolean;

/** Fewer lines than this side by side are a heading with a date beside it, not columns. */
const MIN_LINES = 3;
/** The average length from which a column's lines are running text, not a table's cells. */
const PROSE_LENGTH = 24;

export function onSameLine(one: Omit<Segment, "text">, other: Omit<Segment, "text">): boolean {
  return Math.abs(one.baseline - other.baseline) < Math.max(one.size, other.size) * 0.6;
}

/**
 * Most programs write a page column by column, and their order is kept. Where one wrote straight across
 * two columns, they are pulled apart. A table must stay row by row, so it takes a sign of columns to do so.
 * `otherSign` is one that the caller knows of, beside those in the text itself.
 */
export function byColumn<T extends Segment>(segments: T[], otherSign?: Sign): T[] {
  return gutters(segments).reduce((ordered, gutter) => splitAt(ordered, gutter, otherSign), segments);
}

/** Returns where a gap between columns may be, which is just left of each place where several lines start. */
function gutters(segments: Segment[]): number[] {
  const starts = new Map<number, number>();
  for (const { left } of segments) starts.set(Math.round(left), (starts.get(Math.round(left)) ?? 0) + 1);
  return [...starts]
    .filter(([, count]) => count >= MIN_LINES)
    .map(([left]) => left - 2)
    .sort((a, b) => a - b);
}

function splitAt<T extends Segment>(segments: T[], gutter: number, otherSign?: Sign): T[] {
  // A line across the gutter, such as a title, ends a band and is one of its own.
  const bands: T[][] = [[]];
  for (const segment of segments) {
    if (segment.left < gutter && segment.right > gutter) bands.push([segment], []);
    else bands.at(-1)?.push(segment);
  }
  return bands.flatMap((band) => {
    const left = band.filter((segment) => segment.left < gutter);
    const right = band.filter((segment) => segment.left >= gutter);
    return areColumns(band, left, right, otherSign) ? [...left, ...right] : band;
  });
}

function areColumns(band: Segment[], left: Segment[], right: Segment[], otherSign?: Sign): boolean {
  const order = new Map(band.map((segment, index) => [segment, index]));
  const crossings = interruptions(left, order).length + 1;
  if (crossings < MIN_LINES || !hasWords(left) || !hasWords(right)) return false;
  // Dates or labels in the margin, each written beside its entry, must stay with that entry.
  if (isMargin(left) || isMargin(right)) return false;
  if ((isProse(left) && isProse(right)) || otherSign?.(left, right)) return true;
  // Where no line starts a sentence, lower case is how the cells are written, and no sign of a broken one.
  const withSentences = [left, right].filter((column) =>
    column.some(({ text }) => /^\P{L}*\p{Lu}/u.test(text)),
  );
  const brokenSentences = withSentences
    .flatMap((column) => interruptions(column, order))
    .filter(([line, next]) => line.text.split(" ").length >= 3 && /^\p{Ll}+\b(?![@.]\S)/u.test(next.text));
  return brokenSentences.length >= Math.max(2, crossings / 5);
}

/** The pairs of a column's consecutive lines between which the other column was written. */
function interruptions(column: Segment[], order: Map<Segment, number>): [Segment, Segment][] {
  return column.flatMap((next, index): [Segment, Segment][] => {
    const line = column[index - 1];
    return line && (order.get(next) ?? 0) - (order.get(line) ?? 0) > 1 ? [[line, next]] : [];
  });
}

function hasWords(column: Segment[]): boolean {
  return column.filter(({ text }) => /\p{L}{2}/u.test(text)).length > column.length / 2;
}

function isMargin(column: Segment[]): boolean {
  const dates = column.filter(({ text }) => text.length < 30 && /\b(19|20)\d\d\b/.test(text));
  return dates.length >= column.length / 3;
}

function isProse(column: Segment[]): boolean {
  return column.reduce((sum, { text }) => sum + text.length, 0) >= column.length * PROSE_LENGTH;
}
