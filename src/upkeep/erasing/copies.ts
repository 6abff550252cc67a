// .pitwall/ holds copies of the workspace's files beside the store. Each is safe to erase, and is remade when needed.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../../journal/stops.ts";
import type { Context } from "../../runtime/runtime.ts";
import type { Sql } from "../../store/database.ts";
import { runsWithBaselines } from "../../store/erase.ts";
import { readNote, writeNote } from "../../store/notes.ts";
import { storeFile } from "../../store/open-store.ts";

const OWED = "erasing owed";

/** Call this in the transaction that erases runs, so that a crash before `eraseCopies` can be detected later. */
export function oweErasing(sql: Sql): Promise<void> {
  return writeNote(sql, OWED, true);
}

export async function isErasingOwed(sql: Sql): Promise<boolean> {
  return (await readNote(sql, OWED)) === true;
}

/** Erases the copies and compacts the store. Returns a sentence about each copy that had to stay. */
export async function eraseCopies({
  folder,
  database,
}: Pick<Context, "folder" | "database">): Promise<string[]> {
  const own = dirname(storeFile(folder));
  const needing = await runsWithBaselines(database);
  for (const name of readdirSync(own))
    if (name.startsWith("search-") || (name === "changes" && needing.length === 0))
      rmSync(join(own, name), { recursive: true, force: true });
  await database.compact().catch((error) => {
    throw new Error(
      `The runs are erased, but their bytes are still in the store. ${messageOf(error)} Give this command again.`,
    );
  });
  await writeNote(database, OWED, false);
  const kept = `The copies of files in .pitwall/changes/, which these runs still need: ${needing.join(", ")}. End them, and run "pitwall prune".`;
  return [...(needing.length > 0 ? [kept] : []), ...lastingCopies({ folder, database })];
}

/** Describes the copies that erasing can never reach. It changes nothing, so a dry run can report them too. */
export function lastingCopies({ folder, database }: Pick<Context, "folder" | "database">): string[] {
  if (database.dialect !== "postgres") return [];
  const file = storeFile(folder);
  return [
    "Postgres's write-ahead log, until it is recycled; replicas; and .pitwall/ on other machines.",
    ...(existsSync(file) ? [`The store from before the migration, ${file}. Delete it.`] : []),
  ];
}
