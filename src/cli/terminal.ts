import { styleText } from "node:util";

/** Items and models write much of what is shown, and none of it may steer the terminal or reorder a line. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "�");
}

export function oneLine(text: string, most = Number.POSITIVE_INFINITY): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > most ? `${line.slice(0, most - 1)}…` : line;
}

/** Prints a message for the person on stderr. An empty text prints nothing. */
export function note(text: string, style?: "dim" | "green" | "yellow" | "red"): void {
  if (text === "") return;
  const isStyled = style && process.stderr.isTTY && process.stderr.hasColors();
  const plain = printable(text);
  process.stderr.write(`${isStyled ? styleText(style, plain, { stream: process.stderr }) : plain}\n`);
}

/** Lines the columns up. A column with no values is left out, and a table with no rows is an empty text. */
export function table(heading: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const lines = [heading, ...rows].map((row) => row.map((cell) => oneLine(cell)));
  const columns = heading.flatMap((_, column) => (rows.some((row) => row[column]) ? [column] : []));
  const widths = heading.map((_, column) =>
    lines.reduce((most, line) => Math.max(most, line[column]?.length ?? 0), 0),
  );
  const padded = lines.map((line) =>
    columns.map((column) => (line[column] ?? "").padEnd(widths[column] ?? 0)),
  );
  return padded.map((cells) => cells.join("  ").trimEnd()).join("\n");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Quotes a word where needed, for a command that a person may paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function paragraphs(parts: (string | false | null)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function lines(parts: (string | false | null)[]): string {
  return parts.filter(Boolean).join("\n");
}
