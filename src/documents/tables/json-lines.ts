import { type Attempt, failure, success } from "../document.ts";
import { MAX_JSON_NESTING, parseObject } from "../json.ts";
import { tableTooLarge } from "../limits.ts";
import { nestsTooDeep } from "../shallow-json.ts";
import { isSameName, missingKey, type Row, type Table } from "./table.ts";

export function readJsonLines(text: string, key: string | undefined): Attempt<Table> {
  const rows: Row[] = [];
  let line = 0;
  for (const [source] of text.matchAll(/[^\n]*\n?/g)) {
    line++;
    if (source.trim() === "") continue;
    const excess = tableTooLarge(rows.push(rowOf(line, source.trim())), 1);
    if (excess) return failure(excess);
  }
  const faults = rows.flatMap((row) => row.fault ?? []);
  // A file of mostly bad lines is something else, such as JSON that is spread over many lines.
  if (faults[0] && faults.length * 2 > rows.length) return failure(faults[0].problem);
  const columns = new Set<string>();
  for (const { fields } of rows) for (const name of Object.keys(fields)) columns.add(name);
  const table = { columns: [...columns], rows };
  const hasKey =
    key === undefined || rows.length === 0 || table.columns.some((name) => isSameName(name, key));
  return hasKey ? success(table) : missingKey(key, table.columns);
}

function rowOf(line: number, source: string): Row {
  const faulty = (problem: string): Row => ({
    line,
    fields: {},
    fault: { problem: `Line ${line} ${problem}`, source },
  });
  const fields = parseObject(source);
  if (!fields) return faulty("is not a JSON object. Write each row as one whole {…}, on a line of its own.");
  if (nestsTooDeep(source))
    return faulty(`is nested too deeply: the limit is ${MAX_JSON_NESTING} levels. Flatten it.`);
  const rounded = roundedInteger(source);
  return rounded
    ? faulty(`has the number ${rounded}, too long to keep exactly. Put it in double quotes.`)
    : { line, fields };
}

/** JSON.parse rounds a 64-bit id, which would then name another row. */
function roundedInteger(source: string): string | undefined {
  if (!/\d{16}/.test(source)) return undefined;
  const outsideStrings = source.replace(/\\./g, "").replace(/"[^"]*"/g, "");
  return outsideStrings
    .match(/(?<![\d.])\d{16,}(?![\d.e])/gi)
    ?.find((digits) => String(Number(digits)) !== digits);
}
