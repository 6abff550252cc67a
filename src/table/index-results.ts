// Results are indexed when someone first searches their table, or sorts or filters it by a column. So a job whose table
// is only read from the top pays nothing, and a result from before a column was added is treated like any other.
import { itemText } from "../documents/item.ts";
import { textsIn } from "../harness/templates.ts";
import { runOfRow } from "../records/results.ts";
import { itemIn, readInput, valuesIn } from "../records/run-input.ts";
import { asConcluded } from "../stages/cascade.ts";
import { type Cell, type Indexed, setIndexed } from "../store/cells.ts";
import type { Sql } from "../store/database.ts";
import { hashOf } from "../store/ids.ts";
import { fold, type Listed, rowsNotYet } from "../store/results.ts";
import { asText, type Column, valuesOf } from "./columns.ts";
import { correctedValues } from "./corrections.ts";
import { folderOf, nameIn } from "./names.ts";
import type { Table } from "./open-table.ts";

/** With another number here, every stored result is indexed again. */
const METHOD = 1;
/** Other writers wait while a page is indexed. */
const PAGE = 50;
/** Postgres refuses a long entry in an index. */
const LONGEST_PLACE = 200;
/** A value's place is a text by which it is sorted. It opens with one of these, so that values of different kinds in one column do not mix. */
export const KINDS = { choice: "0", number: "1", text: "2" } as const;
/** This is before each word that follows a mark, as in "ada.okafor", and each letter of a script without spaces. */
const WORD_START =
  /(?<=[^\p{L}\p{N}])(?=[\p{L}\p{N}])|(?<=.)(?=[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])/gu;

export async function indexResults(table: Table): Promise<void> {
  const { database, job, columns } = table;
  const shapes = columns.map(({ name, source, stage, key, choices }) => [name, source, stage, key, choices]);
  const method = hashOf(JSON.stringify([METHOD, shapes, folderOf(job)])).slice(0, 8);
  while ((await rowsNotYet(database, "indexed", job.name, method, 1)).length > 0)
    await database.transaction(
      async (sql) => {
        for (const row of await rowsNotYet(sql, "indexed", job.name, method, PAGE))
          await setIndexed(sql, row, method, await indexOf(sql, table, row));
      },
      { repeatable: true },
    );
}

async function indexOf(sql: Sql, { job, columns }: Table, row: Listed): Promise<Indexed> {
  const run = await runOfRow(sql, row);
  const { subject, progress, output } = run.summary;
  const answers =
    row.doneIn > 0 ? { stages: asConcluded(job, progress.outputs), output } : { stages: {}, output: null };
  const models = valuesOf(columns, { ...answers, cells: subject?.fields ?? {} });
  const values = correctedValues(columns, models, row.corrections);
  const input = await readInput(sql, run);
  const item = itemIn(input);
  // The run of a job without items is known by its inputs.
  const text = item ? itemText(item) : textsIn(valuesIn(input)).join(" ");
  return {
    cells: columns.flatMap((column) => cellOf(column, values[column.name]) ?? []),
    name: fold((subject && nameIn(job, subject)) ?? ""),
    words: [...new Set(fold(text).split(" "))].map(wordsOf).join(""),
  };
}

/** Puts a space before each word of a folded text that has no spaces. A search does the same, and so matches from a word's start. */
export function wordsOf(folded: string): string {
  return ` ${folded.replaceAll("’", "'").replace(WORD_START, " ")}`;
}

function cellOf(column: Column, value: unknown): Cell | undefined {
  const text = fold(asText(value)).trim();
  return text === "" ? undefined : { name: column.name, place: placeOfValue(column, value), text };
}

/** Choices are in the order in which the job lists them, and a list of records is placed by its length. */
export function placeOfValue({ type, source, choices = [] }: Column, value: unknown): string {
  const choice = type === "number" ? -1 : choices.indexOf(value as never);
  if (choice >= 0) return KINDS.choice + String(choice).padStart(6, "0");
  if (typeof value === "number") return placeOfNumber(value);
  if (type === "records" && Array.isArray(value)) return placeOfNumber(value.length);
  const text = asText(value).trim();
  if (source === "row" && /^-?\d+(\.\d+)?$/.test(text)) return placeOfNumber(Number(text));
  return KINDS.text + [...fold(text.slice(0, 2 * LONGEST_PLACE))].slice(0, LONGEST_PLACE).join("");
}

/** The bits of a number are in its order once the sign is flipped, and the other bits too if it is negative. */
function placeOfNumber(number: number): string {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, number === 0 ? 0 : number);
  const bits = view.getBigUint64(0) ^ (number < 0 ? 2n ** 64n - 1n : 2n ** 63n);
  return KINDS.number + bits.toString(16).padStart(16, "0");
}
