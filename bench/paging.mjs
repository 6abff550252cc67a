// A page of the API, with 100,000 runs and as many results in the store, and with 1,000.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { median, node, PITWALL, screener } from "./support.mjs";

const ROUNDS = 61;
const PAGES = {
  "A page of runs": () => "/runs",
  "A page of runs, halfway down": (count) => `/runs?after=${idOf(count / 2)}`,
  "A page of results": () => "/jobs/screen/results",
  "A page of results, by total": () => "/jobs/screen/results?sort=total",
  "A page of one verdict, by total": () => "/jobs/screen/results?verdict=pass&sort=total",
};

const idOf = (number) => `0${String(number).padStart(9, "0")}`;

export async function paging({ url }) {
  const servers = [await serverWith(url, 1000), await serverWith(url, 100_000)];
  try {
    const rows = [];
    for (const [what, pathOf] of Object.entries(PAGES)) {
      const times = [[], []];
      for (let round = 0; round < ROUNDS; round++)
        for (const [index, server] of servers.entries()) times[index].push(await server.time(pathOf));
      rows.push({
        what: `${what}: 100,000 stored, to 1,000`,
        value: median(times[1]) * 1000,
        floor: median(times[0]) * 1000,
        unit: "µs",
        target: 2,
      });
    }
    return rows;
  } finally {
    for (const { child } of servers) child.kill();
  }
}

/** One real run of one item, whose rows are then copied. */
async function serverWith(url, count) {
  const folder = screener(url, 1);
  await node([PITWALL, "run"], folder);
  // Reading the table compares the item with the others, and its copies then count as compared too.
  await node([PITWALL, "results"], folder);
  const store = new DatabaseSync(join(folder, ".pitwall/pitwall.db"));
  const id = "printf('0%09d', n) || iif(kind = 'item', 'i', '')";
  store.exec(`
    CREATE TEMP TABLE copies AS WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < ${count - 1})
      SELECT n, ${id} AS copy, id AS original FROM c, runs;
    INSERT INTO runs (id, kind, name, status, revision, summary, started, ended, fence)
      SELECT copy, kind, name, status, revision, summary, started, ended, fence FROM copies JOIN runs ON id = original;
    INSERT INTO revisions SELECT copy, number, version, '{}' FROM copies JOIN revisions ON run = original;
    INSERT INTO results SELECT copy, job, n, standard, iif(n % 29 < 12, 'pass', 'maybe'), 7 + n % 29, '', '[]', copy, 1, NULL,
        compared, n, NULL, NULL, NULL
      FROM copies JOIN results ON run = original;`);
  store.close();
  const child = spawn(process.execPath, [PITWALL, "serve", "--port", "0", "--json"], {
    cwd: folder,
    env: {},
  });
  const served = JSON.parse((await once(child.stdout, "data")).toString());
  async function time(pathOf) {
    const started = performance.now();
    const response = await fetch(`${served.url}/api${pathOf(count)}`, {
      headers: { authorization: `Bearer ${served.token}` },
    });
    const page = await response.json();
    if ((page.runs ?? page.results)?.length !== 50)
      throw new Error(`That is no full page: ${JSON.stringify(page)}`);
    return performance.now() - started;
  }
  return { child, time };
}
