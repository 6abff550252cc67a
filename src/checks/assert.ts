import { parseObject } from "../documents/json.ts";
import { pathsIn, workOut } from "../harness/assertion.ts";
import { Cell, Lookup } from "../harness/exact-liquid.ts";
import type { Check, Job } from "../harness/harness.ts";
import { suggest } from "../harness/problems.ts";
import { folded, type LoadedTable, loadTable } from "./lookup-tables.ts";

type Assert = Check & { kind: "assert" };

/** Returns what is wrong with the answer, in a person's words. Throws if the assertion cannot be worked out. */
export async function assertionProblems(
  check: Assert,
  text: string,
  { variables, tables, workspace }: { variables: object; tables: Job["tables"]; workspace: string },
): Promise<string[]> {
  const { expression, otherwise } = check;
  const misses = new Set<string>();
  const spellings = (await pathsIn(expression))
    .map(([, , , column]) => column)
    .filter((name) => typeof name === "string");
  const lookups = [...(await tablesUsedBy(check, tables, workspace))].map(([name, table]) => {
    const lookup = new Lookup((key, isNeeded) => {
      const row = table.rowOf(key);
      if (typeof row !== "string") return cellsOf(table, row, spellings);
      const column = tables[name]?.key;
      if (isNeeded)
        misses.add(
          key
            ? `The table ${name} has ${row} whose ${column} is "${key}".`
            : `There is no ${column} to look up in the table ${name}.`,
        );
      return undefined;
    });
    return [name, lookup];
  });
  const answer = parseObject(text) ?? text;
  const holds = await workOut(expression, { ...variables, answer, tables: Object.fromEntries(lookups) });
  if (holds) return [];
  // The author's sentence is about values that were found, so it would mislead where one is missing.
  if (misses.size > 0) return [...misses];
  if (holds === undefined)
    return [`This could not be checked, since one of its values is empty: ${expression.text}`];
  return [otherwise ?? `This does not hold: ${expression.text}`];
}

/** Returns a row as an assertion sees it. `spellings` are the assertion's names for columns, which may be in another case. */
function cellsOf(
  table: LoadedTable,
  row: Record<string, unknown>,
  spellings: string[],
): Record<string, unknown> {
  const cells = Object.entries(row).map(([column, value]): [string, unknown] => {
    const number = typeof value === "string" ? table.numberIn(column, value) : undefined;
    return [column, number === undefined ? value : new Cell(String(value), number)];
  });
  const respelt = spellings.map((name) => [name, cells.find(([own]) => folded(own) === folded(name))?.[1]]);
  return Object.fromEntries([...respelt, ...cells]);
}

/** Throws if a table cannot be read, or lacks a column that the assertion names. */
export async function tablesUsedBy(
  { expression }: Assert,
  tables: Job["tables"],
  workspace: string,
): Promise<Map<string, LoadedTable>> {
  const used = new Map<string, LoadedTable>();
  for (const [top, name, , column] of await pathsIn(expression)) {
    const written = top === "tables" && typeof name === "string" && tables[name];
    if (!written) continue;
    const table = await loadTable(written, workspace);
    if (typeof column === "string" && !table.columns.some((own) => folded(own) === folded(column)))
      throw new Error(`${written.file} has no column "${column}". ${suggest(column, table.columns)}`);
    used.set(name, table);
  }
  return used;
}
