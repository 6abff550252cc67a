// What each runtime costs, as a ratio to a bare loop that sends as Pitwall does and stores nothing.
// They take turns, so that noise meets all alike.
import { existsSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { median } from "../support.mjs";
import { inFolder, launch } from "./launch.mjs";

const LOADS = {
  start: { steps: 1, rounds: 15 },
  many: { steps: 10, runs: 200, latency: 50, rounds: 3 },
  long: { steps: 1000, rounds: 3 },
};
/** A runtime that takes longer than this is measured once. */
const SLOW_MS = 30_000;

/** With its log folded in. */
function bytesIn(folder) {
  const file = [`${folder}/state.db`, `${folder}/.pitwall/pitwall.db`].find(existsSync);
  if (!file) return 0;
  const store = new DatabaseSync(file);
  store.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  const { bytes } = store
    .prepare("SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size")
    .get();
  store.close();
  return bytes;
}

export async function costs(runtimes) {
  const results = [];
  for (const [load, { rounds, ...job }] of Object.entries(LOADS)) {
    for (let round = 0; round < rounds; round++) {
      for (const runtime of ["bare", ...runtimes]) {
        if (results.some((each) => each.runtime === runtime && each.load === load && each.ms > SLOW_MS))
          continue;
        const result = await inFolder(async (folder) => ({
          ...(await launch({ ...job, runtime, folder })),
          bytes: bytesIn(folder),
        }));
        const isWhole =
          result.calls === job.steps * (job.runs ?? 1) && result.answers.every((answer) => answer === "done");
        if (!isWhole) console.error(`${runtime}, ${load}: ${result.error ?? "it did not make each call"}`);
        results.push({ runtime, load, isWhole, ...result });
      }
    }
  }
  const of = (runtime, load, value) =>
    median(
      results.filter((each) => each.runtime === runtime && each.load === load && each.isWhole).map(value),
    );
  const rows = [
    ["CPU, 200 runs at once", "many", ({ cpuMs }) => cpuMs, "ms", 2.5],
    ["CPU a step, in a run of 1,000 steps", "long", ({ cpuMs }) => cpuMs / 1000, "ms", 1.5],
    ["Time to the first request", "start", ({ firstMs }) => firstMs, "ms", 2],
    ["Peak memory, in a run of 1,000 steps", "long", ({ peakMb }) => peakMb, "MiB", 1.4],
    [
      "Disk, to the transcript's size",
      "long",
      ({ runtime, bytes, transcriptBytes }) => (runtime.startsWith("bare") ? transcriptBytes : bytes),
      "bytes",
      2,
    ],
  ];
  console.log(`| | Bare | Target | ${runtimes.join(" | ")} |\n|${"---|".repeat(runtimes.length + 3)}`);
  for (const [what, load, value, unit, target] of rows) {
    const floor = of("bare", load, value);
    const ratios = runtimes
      .map((runtime) => of(runtime, load, value) / floor)
      .map((ratio) => (ratio ? ratio.toFixed(2) : "failed"));
    console.log(
      `| ${what} | ${Number(floor.toPrecision(3)).toLocaleString("en")} ${unit} | ${target} | ${ratios.join(" | ")} |`,
    );
  }
}
