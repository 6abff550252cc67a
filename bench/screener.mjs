// node bench/screener.mjs --model local/FILE.gguf --release CHECKOUT [--resumes COUNT]
// Times the example's job, with its review, in this checkout and then in an earlier release's. Each runs its own copy
// of the example in a new store, and loads the model anew. Run it on a machine that has nothing else to do.
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { fromProject } from "./support.mjs";

const TARGET = 0.5;
const { model, release, resumes } = parseArgs({
  options: { model: { type: "string" }, release: { type: "string" }, resumes: { type: "string" } },
}).values;
if (!model || !release) {
  console.error("Give the --model, and as --release a built checkout of the release to compare with.");
  process.exit(2);
}

const ours = await screen("pitwall", fromProject(""));
const ratio = ours / (await screen("release", release));
console.log(`Pitwall took ${ratio.toFixed(2)} of the release's time. The target is ${TARGET}.`);
if (ratio > TARGET) process.exitCode = 1;

/** Prints what each resume got, and returns the seconds that the whole job took. */
async function screen(side, checkout) {
  const { openHarness } = await import(pathToFileURL(resolve(checkout, "dist/library/index.js")));
  const folder = copyExample(resolve(checkout, "examples/resume-screener"));
  const started = performance.now();
  const harness = await openHarness(folder, { model });
  try {
    const { items } = await harness.run();
    const seconds = (performance.now() - started) / 1000;
    for (const item of items) console.log(`  ${describe(item)}`);
    const records = await Promise.all(items.map(({ run }) => harness.show(run)));
    const usages = records.flatMap(({ steps }) => steps.flatMap(({ usage }) => usage ?? []));
    const sum = (count) => usages.reduce((total, usage) => total + count(usage), 0);
    const tokens = `${sum(({ input, cached }) => input - cached)} tokens read and ${sum(({ output }) => output)} written`;
    console.log(`${side}: ${items.length} resumes in ${seconds.toFixed(0)} s, with ${tokens}`);
    // A job that gives up early would look fast.
    if (items.some(({ status }) => status === "failed")) throw new Error(`The model failed for ${side}.`);
    return seconds;
  } finally {
    await harness.close();
    rmSync(folder, { recursive: true });
  }
}

/** The copy has the first of the inbox's resumes by name, or all of them. */
function copyExample(example) {
  const folder = mkdtempSync(join(tmpdir(), "pitwall-bench-"));
  const inbox = readdirSync(join(example, "inbox")).sort().slice(0, resumes);
  for (const part of ["HARNESS.md", "agents", "context", "jobs", ...inbox.map((name) => `inbox/${name}`)])
    cpSync(join(example, part), join(folder, part), { recursive: true });
  return folder;
}

function describe({ key, status, error, disputed, stages: { score } }) {
  if (!score) return `${key}: ${status}, ${error}`;
  const levels = Object.values(score.scores).map((given) => given.score);
  return `${key}: ${levels.join(" ")}, ${score.verdict}${disputed ? ", disputed" : ""}`;
}
