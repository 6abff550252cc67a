// node bench/labelled/run.mjs --set contractnli|pubmedqa --data FOLDER --part tuning|report|agreement --out FILE
//   [--model NAME --side pitwall|release|letter|word|schema] [--release CHECKOUT] [--cases FROM-TO] [--untimed]
// Each result is added to FILE as a line, and what is there already is not run again. Without --side it only reports.
// --untimed records only CPU time, for a machine that is busy with something else.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { openHarnessed } from "./harnessed.mjs";
import { openPlain, PLAIN_FORMS } from "./plain.mjs";
import { report } from "./report.mjs";
import { SETS } from "./sets.mjs";

const CHOICES = {
  set: Object.keys(SETS),
  part: ["tuning", "report", "agreement"],
  side: ["pitwall", "release", ...PLAIN_FORMS],
};
const names = ["data", "out", "model", "release", "cases", ...Object.keys(CHOICES)];
const { values } = parseArgs({
  options: {
    ...Object.fromEntries(names.map((name) => [name, { type: "string" }])),
    untimed: { type: "boolean" },
  },
});
const { data, part, out, side, release } = values;
if (!values.set || !data || !part || !out) refuse("Give --set, --data, --part and --out.");
for (const [name, choices] of Object.entries(CHOICES))
  if (values[name] && !choices.includes(values[name])) refuse(`--${name} is one of: ${choices.join(", ")}.`);
if (side && !values.model) refuse("Give the --model to run.");
if (side === "release" && !release)
  refuse("Give --release, a built checkout of the release to compare with.");

const set = SETS[values.set](data, part);
const recorded = () =>
  existsSync(out) ? readFileSync(out, "utf8").split("\n").filter(Boolean).map(JSON.parse) : [];
if (recorded().some(({ id }) => !set.cases.some((given) => given.id === id)))
  refuse(`${out} holds the results of another set or part.`);
if (side) await runSide(values.model);
console.log(report(set, recorded()));

async function runSide(model) {
  // A release may know a model only by the path of its file, which is no business of the results.
  const name = model.endsWith(".gguf") ? basename(model) : model;
  if (recorded().some((result) => result.side === side && result.model !== name))
    refuse(`${out} holds the results of another model.`);
  const checkout = side === "release" ? release : fileURLToPath(new URL("../..", import.meta.url));
  const solver = await (PLAIN_FORMS.includes(side)
    ? openPlain(side, model, set)
    : openHarnessed(checkout, model, set));
  const [from, to] = values.cases?.split("-").map(Number) ?? [1];
  try {
    for (const given of set.cases.slice(from - 1, to)) {
      if (recorded().some((result) => result.id === given.id && result.side === side)) continue;
      const [started, before] = [Date.now(), process.cpuUsage()];
      const { usages, ...answer } = await solver.answer(given);
      const sum = (count) => usages.reduce((total, usage) => total + count(usage), 0);
      const { user, system } = process.cpuUsage(before);
      const cost = {
        cpu: Math.round((user + system) / 1e4) / 100,
        read: sum(({ input, cached }) => input - cached),
        written: sum(({ output }) => output),
        seconds: values.untimed ? undefined : (Date.now() - started) / 1000,
      };
      appendFileSync(out, `${JSON.stringify({ id: given.id, side, model: name, ...answer, ...cost })}\n`);
      console.error(`${side} ${given.id}: ${answer.levels.join(" ")}`);
    }
  } finally {
    await solver.close();
  }
}

function refuse(problem) {
  console.error(problem);
  process.exit(2);
}
