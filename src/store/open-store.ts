import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isPostgres, serverAt } from "./address.ts";
import type { Database } from "./database.ts";
import { upgrade } from "./schema.ts";
import { openSqlite } from "./sqlite.ts";

export function storeFile(harnessFolder: string): string {
  return join(harnessFolder, ".pitwall", "pitwall.db");
}

/** Makes .pitwall/. That folder holds the text of items, so only its owner may open it, and git ignores it. */
export function makeOwnFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(join(folder, ".gitignore"))) writeFileSync(join(folder, ".gitignore"), "*\n");
}

async function connect(address: string): Promise<Database> {
  if (isPostgres(address)) return (await import("./postgres.ts")).openPostgres(serverAt(address));
  if (address !== ":memory:" && !existsSync(address)) makeOwnFolder(dirname(address));
  return openSqlite(address);
}

export async function storeExists(address: string): Promise<boolean> {
  if (!isPostgres(address)) return existsSync(address);
  const database = await connect(address);
  return isMade(database).finally(() => database.close());
}

async function isMade(database: Database): Promise<boolean> {
  return (await database.query("SELECT 1 WHERE to_regclass('formats') IS NOT NULL")).length > 0;
}

/** Creates the store if there is none, and brings an older one up to today's format. */
export async function openStore(address: string): Promise<Database> {
  const database = await connect(address);
  const formats = "CREATE TABLE IF NOT EXISTS formats (format INTEGER PRIMARY KEY)";
  try {
    if (!isPostgres(address)) await database.query(formats);
    else if (!(await isMade(database)))
      await database.transaction(async (sql) => {
        // Its user may have been given the schema, and no right to make one.
        const { schema } = serverAt(address);
        if ((await sql.query("SELECT 1 FROM pg_namespace WHERE nspname = ?", schema)).length === 0)
          await sql.query(`CREATE SCHEMA "${schema}"`);
        await sql.query(formats);
      });
    await upgrade(database);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}
