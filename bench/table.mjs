// Finding the duplicates among a job's results and exporting them, for ten times the results. One real item's rows are
// copied for the others, each with a text of its own. All texts come from one template, which is the costly case: every
// hundredth is a copy of the one before it, and a tenth of them are copies of a single invoice.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { fromProject, node, PITWALL, smallHarness } from "./support.mjs";

const [FEW, MANY] = [5000, 50_000];
const TERMS = readFileSync(fromProject("LICENSE"), "utf8");

export async function table({ url }) {
  const [floor, value] = [await timesFor(url, FEW), await timesFor(url, MANY)];
  return Object.keys(floor).map((what) => ({
    what: `${what}: 50,000 results, to 5,000`,
    ...{ value: value[what], floor: floor[what], unit: "ms", target: 12 },
  }));
}

async function timesFor(url, count) {
  const folder = await storeWith(url, count);
  const exporting = async (file) => (await node([PITWALL, "results", "--to", file], folder)).ms;
  // Only the first command has duplicates to find. The later ones read what it has stored.
  const times = {
    "Finding duplicates and exporting as CSV": await exporting("out.csv"),
    "Exporting as xlsx": await exporting("out.xlsx"),
    "Exporting as JSON Lines": await exporting("out.jsonl"),
  };
  const rows = readFileSync(join(folder, "out.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  const found = rows.filter(({ duplicates }) => duplicates.length > 0).length;
  const planted = count / 10 + 2 * (count / 100);
  if (rows.length !== count || found !== planted)
    throw new Error(`${found} of ${rows.length} results are marked, and ${planted} of ${count} should be.`);
  return times;
}

async function storeWith(url, count) {
  const folder = smallHarness(url, undefined, "---\ntools: []\n---\nYou help.");
  for (const part of ["in", "jobs"]) mkdirSync(join(folder, part));
  writeFileSync(join(folder, "jobs/read.md"), '---\nfor-each: in/*\nsame: "{{ item.key }}"\n---\nRead it.');
  writeFileSync(join(folder, "in/@key.txt"), `${TERMS}\nInvoice @number\nAmount due @amount\n`);
  await node([PITWALL, "run"], folder);
  const store = new DatabaseSync(join(folder, ".pitwall/pitwall.db"));
  store.exec(`
    CREATE TEMP TABLE copies AS WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < ${count})
      SELECT n, printf('0%09d', n) AS copy, id AS original,
        CAST(CASE WHEN n % 10 = 5 THEN 5 WHEN n % 100 = 0 THEN n - 1 ELSE n END AS INTEGER) AS invoice
      FROM c, runs WHERE kind = 'item';
    INSERT INTO runs (id, kind, name, status, revision, summary, started, ended, fence)
      SELECT copy, kind, name, status, revision, replace(summary, '@key', n), started, ended, fence
      FROM copies JOIN runs ON id = original;
    INSERT INTO revisions SELECT copy, number, version,
        replace(replace(replace(input, '@key', n), '@number', 100000 + invoice), '@amount', 7 * invoice)
      FROM copies JOIN revisions ON run = original;
    INSERT INTO results (run, origin, job, folded, standard, verdict, total, decision, decisions, done_in)
      SELECT copy, copy, job, n, standard, verdict, total, decision, decisions, done_in FROM copies JOIN results ON run = original;
    DELETE FROM results WHERE run IN (SELECT original FROM copies);`);
  store.close();
  return folder;
}
