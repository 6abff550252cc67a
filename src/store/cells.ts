// What is kept of a result for sorting and filtering by a column, and for searching. All of it is worked out from the
// item's run and its corrections, and goes with its row.
import type { Sql } from "./database.ts";
import type { Listed } from "./results.ts";

export interface Cell {
  /** The column's name. */
  name: string;
  /** A text whose order, by bytes, is the order of the column's values. */
  place: string;
  /** The whole value, folded, for a filter that looks for a part of it. */
  text: string;
}

export interface Indexed {
  /** A column in which the result has no value has no cell. */
  cells: Cell[];
  /** The item's name, folded. */
  name: string;
  /** The item's different words, folded, each after a space. */
  words: string;
}

/** Call this in the transaction that read the row, so that nothing is kept of an item that has been forgotten. */
export async function setIndexed(
  sql: Sql,
  { run, origin, job }: Listed,
  method: string,
  { cells, name, words }: Indexed,
): Promise<void> {
  await eraseIndexed(sql, run, method);
  await sql.query("INSERT INTO words (origin, name, words) VALUES (?, ?, ?)", origin, name, words);
  if (cells.length === 0) return;
  await sql.query(
    `INSERT INTO cells (origin, job, name, place, text) VALUES ${cells.map(() => "(?, ?, ?, ?, ?)")}`,
    ...cells.flatMap((cell) => [origin, job, cell.name, cell.place, cell.text]),
  );
}

/** Erases the cells and the words of this run's row, and marks the row as indexed by `method`, or else not at all. */
export async function eraseIndexed(sql: Sql, run: string, method = ""): Promise<void> {
  for (const table of ["cells", "words"])
    await sql.query(`DELETE FROM ${table} WHERE origin IN (SELECT origin FROM results WHERE run = ?)`, run);
  await sql.query("UPDATE results SET indexed = ? WHERE run = ?", method, run);
}
