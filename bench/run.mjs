// Each figure is a ratio within this one run. Exits with 1 if one misses its target.
import { availableParallelism, cpus } from "node:os";
import { firstRequest } from "./first-request.mjs";
import { hook } from "./hook.mjs";
import { oversize } from "./oversize.mjs";
import { paging } from "./paging.mjs";
import { report } from "./report.mjs";
import { rows } from "./rows.mjs";
import { scale } from "./scale.mjs";
import { searchIndex } from "./search.mjs";
import { mockModel } from "./support.mjs";
import { table } from "./table.mjs";

const BENCHMARKS = {
  start: firstRequest,
  hook,
  scale,
  search: searchIndex,
  paging,
  report,
  rows,
  table,
  oversize,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
if (!chosen.every((name) => name in BENCHMARKS))
  throw new Error(`There are: ${Object.keys(BENCHMARKS).join(", ")}.`);

const mock = await mockModel();
console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}\n`);
console.log("| | measured | ratio | target |\n|---|---|---|---|");
for (const benchmark of chosen.map((name) => BENCHMARKS[name])) {
  for (const { what, value, floor, unit, target } of await benchmark(mock)) {
    const ratio = value / floor;
    const verdict = ratio > target ? ", missed" : "";
    console.log(
      `| ${what} | ${value.toFixed(0)} to ${floor.toFixed(0)} ${unit} | ${ratio.toFixed(2)} | ${target}${verdict} |`,
    );
    if (ratio > target) process.exitCode = 1;
  }
}
