// This file takes runs out of the store. Only whole runs are erased.
import { eraseIndexed } from "./cells.ts";
import { pagesOf } from "./copy.ts";
import type { Sql } from "./database.ts";
import { textsOf } from "./database.ts";
import { eraseCompared } from "./duplicates.ts";
import { pack } from "./texts.ts";
import { ownerOf } from "./versions.ts";

/** Each table that can hold an item's words: the column that names its run, and those that hold text. */
const HOLDERS = [
  { table: "runs", run: "id", columns: ["summary", "error", "baseline"] },
  { table: "revisions", run: "run", columns: ["input"] },
  { table: "entries", run: "run", columns: ["data"] },
  { table: "questions", run: "run", columns: ["question", "answer"] },
  { table: "proposals", run: "run", columns: ["proposal", "ruling"] },
  { table: "texts", run: undefined, columns: ["text"] },
];

/** Gives each stored text to `find`, and returns what it finds by the text's owner, which is a run or a version. */
export async function holdersOf(
  sql: Sql,
  find: (text: string) => string[],
): Promise<Map<string, Set<string>>> {
  const holders = new Map<string, Set<string>>();
  for (const { table, run, columns } of HOLDERS) {
    for await (const rows of pagesOf(sql, table)) {
      for (const row of rows) {
        const found = columns.flatMap((column) => find(String(row[column] ?? "")));
        if (found.length === 0) continue;
        const owners = run
          ? [{ run: String(row[run]) }]
          : await sql.query<{ run: string }>("SELECT run FROM text_owners WHERE hash = ?", row.hash ?? "");
        for (const { run: owner } of owners) {
          const own = holders.get(owner) ?? new Set();
          for (const each of found) own.add(each);
          holders.set(owner, own);
        }
      }
    }
  }
  return holders;
}

/** The run's place in the ledger stays, so that its item is not taken again. */
export async function eraseRun(sql: Sql, run: string): Promise<void> {
  await eraseRecord(sql, run);
  for (const table of ["revisions", "results", "run_items", "turns", "notices"])
    await sql.query(`DELETE FROM ${table} WHERE run = ?`, run);
  await sql.query("DELETE FROM run_items WHERE item = ?", run);
  await sql.query("DELETE FROM notes WHERE name > ? AND name < ?", `${run} `, `${run}!`);
  await sql.query("DELETE FROM runs WHERE id = ?", run);
}

/** Takes a run's row out of its job's table. The run itself stays. */
export async function eraseResult(sql: Sql, run: string): Promise<void> {
  await eraseCompared(sql, run);
  await eraseIndexed(sql, run);
  await sql.query("DELETE FROM results WHERE run = ?", run);
}

/** Leaves a cancelled run with nothing in it, which says why. */
export async function emptyRun(
  sql: Sql,
  run: string,
  { input, summary, error }: { input: unknown; summary: unknown; error: string },
): Promise<void> {
  await eraseRecord(sql, run);
  await sql.query("UPDATE results SET done_in = 0 WHERE run = ?", run);
  await sql.query("UPDATE revisions SET input = ? WHERE run = ?", await pack(sql, run, input), run);
  await sql.query(
    "UPDATE runs SET status = 'cancelled', error = ?, summary = ?, baseline = NULL, owner = NULL, fence = fence + 1 WHERE id = ?",
    ...[error, await pack(sql, run, summary), run],
  );
}

/** Returns the runs that carried out a decision on a proposal of one of these runs. */
export async function rulingsOn(sql: Sql, runs: string[]): Promise<string[]> {
  const ids: string[] = [];
  for (const run of runs) {
    const where = "kind = 'ruling' AND name IN (SELECT id FROM proposals WHERE run = ?)";
    ids.push(...(await textsOf(sql, `SELECT id FROM runs WHERE ${where}`, run)));
  }
  return ids;
}

export async function clearError(sql: Sql, run: string): Promise<void> {
  await sql.query("UPDATE runs SET error = NULL WHERE id = ?", run);
}

export async function rewriteVersion(sql: Sql, hash: string, files: Record<string, string>): Promise<void> {
  await release(sql, "text", ownerOf(hash));
  const packed = await pack(sql, ownerOf(hash), files);
  await sql.query("UPDATE versions SET files = ? WHERE hash = ?", packed, hash);
}

/** Erases the versions that no run has, unless they were in use at this time or later. */
export async function eraseUnusedVersions(sql: Sql, time: number): Promise<void> {
  const inUseThen = "SELECT COALESCE(MAX(number), 0) FROM history WHERE since < ?";
  const kept = `SELECT version FROM revisions UNION SELECT version FROM history WHERE number >= (${inUseThen})`;
  const unused = `DELETE FROM versions WHERE hash NOT IN (${kept}) RETURNING hash`;
  for (const hash of await textsOf(sql, unused, time)) await release(sql, "text", ownerOf(hash));
  await sql.query("DELETE FROM history WHERE version NOT IN (SELECT hash FROM versions)");
}

/** Returns the runs that ended before this time, and that no open proposal or conversation needs, oldest first. */
export function runsEndedBefore(sql: Sql, time: number): Promise<string[]> {
  return textsOf(
    sql,
    `SELECT id FROM runs WHERE ended < ? AND status NOT IN ('running', 'waiting')
      AND id NOT IN (SELECT run FROM proposals WHERE ruling IS NULL)
      AND id NOT IN (SELECT run FROM turns WHERE ending IS NULL) ORDER BY id`,
    time,
  );
}

/** Returns the unfinished runs that measure their changes from a copy of the workspace. */
export function runsWithBaselines(sql: Sql): Promise<string[]> {
  return textsOf(
    sql,
    `SELECT id FROM runs WHERE baseline IS NOT NULL AND (status IN ('running', 'waiting', 'failed', 'blocked')
      OR id IN (SELECT run FROM turns WHERE ending IS NULL))`,
  );
}

async function eraseRecord(sql: Sql, run: string): Promise<void> {
  for (const table of ["entries", "questions", "proposals"])
    await sql.query(`DELETE FROM ${table} WHERE run = ?`, run);
  await eraseCompared(sql, run);
  await eraseIndexed(sql, run);
  await release(sql, "text", run);
  await release(sql, "blob", run);
}

/** Takes the owner off its texts or its blobs, and deletes each that has no other owner. */
async function release(sql: Sql, kept: "text" | "blob", owner: string): Promise<void> {
  for (const hash of await textsOf(sql, `DELETE FROM ${kept}_owners WHERE run = ? RETURNING hash`, owner))
    await sql.query(
      `DELETE FROM ${kept}s WHERE hash = ? AND NOT EXISTS (SELECT 1 FROM ${kept}_owners WHERE hash = ?)`,
      ...[hash, hash],
    );
}
