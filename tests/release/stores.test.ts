// A store of each released format, which scripts/freeze-store.mjs had that release write, goes on with both databases.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { pagesOf, TABLES } from "../../src/store/copy.ts";
import { textsOf } from "../../src/store/database.ts";
import { openStore, storeFile } from "../../src/store/open-store.ts";
import { openSqlite } from "../../src/store/sqlite.ts";
import { newDatabase } from "../support/database.ts";
import { folder, write } from "../support/folder.ts";
import { open } from "../support/harness.ts";

const SCORING = `- when: Score it
  replies: [{ json: { scores: { results: { quotes: [Closed 120% of quota], reason: A figure., score: 5 } } } }]`;

const COLUMNS_IN_SQLITE = "SELECT m.name || '.' || c.name FROM sqlite_master m, pragma_table_info(m.name) c";
const COLUMNS_IN_POSTGRES =
  "SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = current_schema()";
const PLAIN_INDEXES_IN_POSTGRES =
  "SELECT indexname FROM pg_indexes WHERE schemaname = current_schema() AND indexname NOT LIKE '%key'";

/** Puts the file's rows into a Postgres store that has only the tables of its format. */
async function moveToPostgres(root, address, format) {
  const [file, postgres] = [await openSqlite(storeFile(root)), await openStore(address)];
  const known = await textsOf(file, COLUMNS_IN_SQLITE);
  const isKnown = (table) => known.some((column) => column.startsWith(`${table}.`));
  const added = (await textsOf(postgres, COLUMNS_IN_POSTGRES)).filter((each) => !known.includes(each));
  for (const [table, column] of added.map((each) => each.split(".")))
    await postgres.query(
      isKnown(table) ? `ALTER TABLE ${table} DROP COLUMN ${column}` : `DROP TABLE IF EXISTS ${table}`,
    );
  const indexes = await textsOf(file, "SELECT name FROM sqlite_master WHERE type = 'index'");
  for (const name of await textsOf(postgres, PLAIN_INDEXES_IN_POSTGRES))
    if (!indexes.includes(name)) await postgres.query(`DROP INDEX ${name}`);
  await postgres.query("DELETE FROM formats WHERE format > ?", format);
  for (const table of Object.keys(TABLES).filter(isKnown))
    for await (const rows of pagesOf(file, table))
      for (const row of rows) {
        const columns = Object.keys(row);
        await postgres.query(
          `INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")})`,
          ...Object.values(row),
        );
      }
  await Promise.all([file.close(), postgres.close()]);
  rmSync(storeFile(root));
  write(root, { ".env": `PITWALL_DATABASE=${address}` });
}

test.each([1, 2])("each run of a store of format %i shows as it stood, and goes on", async (format) => {
  const root = folder(unzipSync(readFileSync(join(import.meta.dirname, `format-${format}.zip`))));
  const address = newDatabase();
  if (address) await moveToPostgres(root, address, format);
  write(root, { "replies.yaml": SCORING });
  const harness = await open(root);
  const [emptied, job] = await harness.runs();
  expect(await harness.show(emptied.run)).toMatchObject({ kind: "ask", status: "cancelled", steps: [] });
  const { items } = await harness.show(job.run);
  expect(items.map(({ key, status, interrupted }) => [key, interrupted ? "interrupted" : status])).toEqual(
    ["blocked", "done", "failed", "interrupted", "waiting"].map((state) => [`inbox/${state}.txt`, state]),
  );

  // The items come from the store, and not from their files.
  rmSync(join(root, "inbox"), { recursive: true });
  for (const { run } of items) await harness.resume(run);
  for (const { id } of await harness.inbox()) await harness.approve(id);
  expect((await harness.show(job.run)).status).toBe("done");
  expect(readFileSync(join(root, "sent.txt"), "utf8").trim().split("\n").sort()).toEqual(
    items.map(({ key }) => key.replace("inbox/", "")),
  );
  expect((await harness.results()).results).toMatchObject(Array(5).fill({ verdict: "shortlist", total: 5 }));
  const { file } = (await harness.results(undefined, { to: join(root, "all.csv") })).written;
  expect(readFileSync(file, "utf8").match(/^inbox\/\w+\.txt,.*,done,shortlist,5,5,/gm)).toHaveLength(5);
});
