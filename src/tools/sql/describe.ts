// A schema and a result, in few tokens.
import type { QueryLimits, Relation, Rows } from "./engine.ts";

/** Kept free for the line that says what was left out. */
const LAST_LINE = 130;
const SHORTEST_CELL = 8;

export function describeSchema(dialect: string, relations: Relation[], room: number): string {
  let text = `The dialect is ${dialect}. ${relations.length > 0 ? "The schema:" : "The database has no tables."}`;
  const lines = relations.map(
    ({ name, isView, columns, keys }) =>
      `\n${isView ? "view " : ""}${name}(${[...columns, ...keys].join(", ")})`,
  );
  if (text.length + lines.join("").length <= room) return text + lines.join("");

  // A name is enough to find the rest by, so names get up to half of the room.
  const names = relations.map(({ name }) => name).join(", ");
  const forColumns = room - LAST_LINE - Math.min(names.length, room / 2);
  const others = relations.filter((_, at) => {
    const line = lines[at] ?? "";
    if (text.length + line.length > forColumns) return true;
    text += line;
    return false;
  });
  text += "\nOthers, whose columns SELECT * … LIMIT 1 shows:";
  for (const [at, { name }] of others.entries()) {
    const rest = ` and ${others.length - at} more, which the database's catalog lists.`;
    if (text.length + name.length + 2 + rest.length > room) return text + rest;
    text += ` ${name}${at < others.length - 1 ? "," : "."}`;
  }
  return text;
}

/** A Markdown table, since an answer may show it. */
export function describeRows({ columns, rows }: Rows, limits: QueryLimits, room: number): string {
  const space = room - LAST_LINE;
  const top = (width: number): string => `${lineOf(columns, width)}\n|${"-|".repeat(columns.length)}`;
  let width = limits.cell;
  while (width > SHORTEST_CELL && top(width).length + lineOf(rows[0] ?? [], width).length >= space)
    width = Math.floor(width * 0.8);
  let table = top(width);
  if (table.length > space)
    return `The result has ${columns.length} columns, too many to show. Select fewer.`;
  let shown = 0;
  let isCellCut = false;
  for (const row of rows.slice(0, limits.rows)) {
    const line = lineOf(row, width);
    if (table.length + 1 + line.length > space) break;
    table += `\n${line}`;
    isCellCut ||= row.some((cell) => cell !== null && cell.length > width);
    shown++;
  }
  const total = rows.length > limits.rows ? `more than ${limits.rows}` : rows.length;
  const count =
    shown < rows.length
      ? `Cut: ${shown} of ${total} rows. Aggregate, filter or use OFFSET.`
      : `${shown} ${shown === 1 ? "row" : "rows"}.`;
  return `${table}\n\n${count}${isCellCut ? " Cells that end in … are cut: use substr()." : ""}`;
}

function lineOf(cells: (string | null)[], width: number): string {
  const texts = cells.map((cell) => {
    if (cell === null) return "NULL";
    const text = cell.length > width ? `${cell.slice(0, width).replace(/[\ud800-\udbff]$/, "")}…` : cell;
    return text.replaceAll("|", "\\|").replace(/\r\n?|\n/g, "\\n");
  });
  return `| ${texts.join(" | ")} |`;
}
