import { parseObject } from "../documents/json.ts";
import { assertingEngine, pathsIn } from "../harness/assertion.ts";
import { Absent, isTrue, Lookup } from "../harness/exact-liquid.ts";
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
  const misses = new Set<string>();
  const columns = (await pathsIn(check.expression))
    .map((path) => path[3])
    .filter((name) => typeof name === "string");
  const lookups = [...(await tablesUsedBy(check, tables, workspace))].map(([name, table]) => [
    name,
    new Lookup((key, isNeeded) => {
      const row = table.rowOf(key);
      // An assertion may spell a column in another case than the table does.
      if (typeof row !== "string")
        return {
          ...Object.fromEntries(
            columns.map((one) => [
              one,
              Object.entries(row).find(([own]) => folded(own) === folded(one))?.[1],
            ]),
          ),
          ...row,
        };
      const column = tables[name]?.key;
      if (isNeeded)
        misses.add(
          key
            ? `The table ${name} has ${row} whose ${column} is "${key}".`
            : `There is no ${column} to look up in the table ${name}.`,
        );
      return undefined;
    }),
  ]);
  const scope = { ...variables, answer: parseObject(text) ?? text, tables: Object.fromEntries(lookups) };
  const value = await (await assertingEngine())
    .evalValue(check.expression.text, scope)
    .catch((error: Error) => {
      throw new Error(`${error.message.replace(/, line:.*/s, "")}.`);
    });
  if (isTrue(value)) return [];
  // The author's sentence is about values that were found, so it would mislead where one is missing.
  if (misses.size === 0 && (value instanceof Absent || value === undefined))
    return [`This could not be checked, since one of its values is empty: ${check.expression.text}`];
  return misses.size > 0 ? [...misses] : [check.otherwise ?? `This does not hold: ${check.expression.text}`];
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
