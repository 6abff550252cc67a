// node bench/peers/run.mjs costs|trials [RUNTIME…]: Pitwall beside other durable runtimes, on Linux.
// A peer is installed when it is first named. They need Node 24, and LangGraph's SQLite may need a C++ compiler.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { fromProject } from "../support.mjs";
import { costs } from "./costs.mjs";
import { trials } from "./trials.mjs";

const PARTS = {
  costs: [costs, ["pitwall", "bare:fetch", "pi-durable", "langgraph:delta", "langgraph", "mastra"]],
  trials: [trials, ["pitwall", "pi-durable", "langgraph", "langgraph:sync", "mastra"]],
};
const [name, ...named] = process.argv.slice(2);
if (!(name in PARTS)) throw new Error("Say costs or trials.");
const [part, all] = PARTS[name];
const runtimes = named.length > 0 ? named : all;

for (const runtime of runtimes) {
  const cwd = fromProject(`bench/peers/runtimes/${runtime.split(":")[0]}`);
  if (!existsSync(`${cwd}/package.json`) || existsSync(`${cwd}/node_modules`)) continue;
  const npm = (...args) => execFileSync("npm", args, { cwd, stdio: ["ignore", 2, 2] });
  npm("install", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund");
  if (existsSync(`${cwd}/node_modules/better-sqlite3`)) npm("rebuild", "better-sqlite3");
}
console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}\n`);
await part(runtimes);
