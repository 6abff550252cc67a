// A server whose store has many runs and results, without the time that it would take to make them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { node, PITWALL, screener } from "./support.mjs";

/** This is the id of a copy of the job's run. That of its item's run has an "i" after it. */
export const idOf = (number) => `0${String(number).padStart(9, "0")}`;

const TELL_CPU = 'data:text/javascript,process.on("message",()=>process.send(process.cpuUsage()))';

/** One real run of one item, whose rows are then copied. The better three fifths of the results have a decision. */
export async function serverWith(url, count) {
  const folder = screener(url, 1);
  await node([PITWALL, "run"], folder);
  // Reading the table compares the item with the others, and its copies then count as compared too.
  await node([PITWALL, "results"], folder);
  const store = new DatabaseSync(join(folder, ".pitwall/pitwall.db"));
  store.exec(`
    CREATE TEMP TABLE copies AS WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < ${count - 1})
      SELECT n, printf('0%09d', n) || iif(kind = 'item', 'i', '') AS copy, id AS original FROM c, runs`);
  function copy(table, id, changed) {
    const columns = store.prepare(`PRAGMA table_info(${table})`).all();
    const values = columns.map(({ name }) => (name === id ? "copy" : (changed[name] ?? name)));
    store.exec(`INSERT INTO ${table} SELECT ${values} FROM copies JOIN ${table} ON ${id} = original`);
  }
  const decided = JSON.stringify([
    { verdict: "pass", note: "", by: "someone", at: new Date().toISOString() },
  ]);
  copy("runs", "id", { report: "NULL", origin: "NULL" });
  copy("revisions", "run", {});
  copy("results", "run", {
    ...{ origin: "copy", folded: "n", item: "n" },
    ...{ verdict: "iif(n % 29 < 12, 'pass', 'maybe')", total: "7 + n % 29" },
    ...{ decision: "iif(n % 29 < 12, '', 'pass')", decisions: `iif(n % 29 < 12, '[]', '${decided}')` },
  });
  store.close();
  const child = spawn(process.execPath, ["--import", TELL_CPU, PITWALL, "serve", "--port", "0", "--json"], {
    cwd: folder,
    env: {},
    stdio: ["ignore", "pipe", "ignore", "ipc"],
  });
  const served = JSON.parse((await once(child.stdout, "data")).toString());
  async function get(path) {
    const response = await fetch(`${served.url}/api${path}`, {
      headers: { authorization: `Bearer ${served.token}` },
    });
    if (!response.ok) throw new Error(`${path} gave ${await response.text()}`);
    return response.json();
  }
  /** Returns the microseconds of CPU that the server has used so far. */
  async function cpu() {
    child.send("");
    const [{ user, system }] = await once(child, "message");
    return user + system;
  }
  function stop() {
    // The channel that asks for the CPU time would keep the server alive.
    child.disconnect();
    child.kill();
  }
  return { stop, get, cpu };
}
