// A run starts as revision 1. Each later revision has its own version of the harness, its own input and its own journal.
import type { Sql } from "./database.ts";
import type { Run } from "./runs.ts";
import { pack, unpack } from "./texts.ts";

export interface Revision<Input = unknown> {
  version: string;
  input: Input;
}

export async function addRevision(sql: Sql, run: string, number: number, revision: Revision): Promise<void> {
  const input = await pack(sql, run, revision.input);
  await sql.query(
    "INSERT INTO revisions (run, number, version, input) VALUES (?, ?, ?, ?)",
    ...[run, number, revision.version, input],
  );
}

export async function readStoredInput(sql: Sql, run: Pick<Run, "id" | "revision">): Promise<object> {
  const [row] = await sql.query<{ input: string }>(
    "SELECT input FROM revisions WHERE run = ? AND number = ?",
    ...[run.id, run.revision],
  );
  if (!row) throw new Error(`The store is damaged: it has lost the input of run ${run.id}.`);
  return unpack(sql, row.input);
}
