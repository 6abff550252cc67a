// The files to which a job's table has been exported, each with the hash of what was written. An export writes over
// only such a file, and `forget` names them, since they are out of its reach.
import type { Database, Sql } from "./database.ts";
import { changeNote, readNote } from "./notes.ts";

/** Beyond this many, the files that were written longest ago are forgotten. */
const MOST_NOTED = 200;

type Exports = [file: string, hash: string][];

export async function exportsOf(sql: Sql, job: string): Promise<Map<string, string>> {
  return new Map(await readNote<Exports>(sql, `exports ${job}`));
}

export async function noteExports(
  database: Database,
  job: string,
  written: Map<string, string>,
): Promise<void> {
  await changeNote<Exports>(database, `exports ${job}`, (before = []) =>
    [...before.filter(([file]) => !written.has(file)), ...written].slice(-MOST_NOTED),
  );
}
