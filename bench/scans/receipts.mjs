// node bench/scans/receipts.mjs --data FOLDER [--from 0] [--to 99] [--step 1]
// FOLDER is SROIE's, with img/ and key/. Each receipt is read by Pitwall and by the system's `tesseract`, by turns.
// OpenMP can slow `tesseract` greatly on a busy machine, so it is also run with one thread. Bash measures its CPU time.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { read } from "./reader.mjs";

const option = (fallback) => ({ type: "string", default: fallback });
const { data, from, to, step } = parseArgs({
  options: { data: option(""), from: option("0"), to: option("99"), step: option("1") },
}).values;
if (!data) throw new Error("Give --data, the folder that has SROIE's img/ and key/.");

async function pitwall(file) {
  const before = process.cpuUsage();
  const { value } = await read(file, readFileSync(file));
  const { user, system } = process.cpuUsage(before);
  return { text: value?.text ?? "", cpu: (user + system) / 1e6, hasGap: value?.gaps.length > 0 };
}

function tesseract(file, env) {
  const script = 'TIMEFORMAT="%U %S"; time { tesseract "$0" stdout 2>/dev/null; }';
  const { stdout, stderr, status } = spawnSync("bash", ["--norc", "-c", script, file], {
    encoding: "utf8",
    env: { PATH: process.env.PATH, ...env },
  });
  if (status !== 0) throw new Error(`tesseract failed on ${file}. Is it installed?`);
  const [user, system] = stderr.trim().split(/\s/).slice(-2).map(Number);
  return { text: stdout, cpu: user + system };
}

const SIDES = {
  Pitwall: pitwall,
  tesseract: (file) => tesseract(file, {}),
  "tesseract, one thread": (file) => tesseract(file, { OMP_THREAD_LIMIT: "1" }),
};

/** Whether the text has the value, in any case, and not as a part of a longer number. */
function stands(value, text) {
  const pattern = value.replace(/[^\w ]/g, "\\$&").replace(/ +/g, "\\s+");
  return value !== "" && new RegExp(`(?<!\\d)${pattern}(?!\\d)`, "i").test(text);
}

const zero = {
  receipts: 0,
  total: 0,
  date: 0,
  both: 0,
  "no text": 0,
  "with a gap": 0,
  "wall s": 0,
  "CPU s": 0,
};
const sums = Object.fromEntries(Object.keys(SIDES).map((side) => [side, { ...zero }]));
for (let number = Number(from); number <= Number(to); number += Number(step)) {
  const name = String(number).padStart(3, "0");
  const key = JSON.parse(readFileSync(join(data, "key", `${name}.json`), "utf8"));
  const marks = [];
  for (const [side, run] of Object.entries(SIDES)) {
    const start = performance.now();
    const { text, cpu, hasGap = false } = await run(join(data, "img", `${name}.jpg`));
    const seconds = (performance.now() - start) / 1000;
    // Some keys have the currency before the total, and some do not.
    const [total, date] = [key.total.replace(/^(RM|\$) ?/, ""), key.date].map((value) =>
      stands(value.trim(), text),
    );
    const row = [1, total, date, total && date, text.trim() === "", hasGap, seconds, cpu];
    for (const [index, column] of Object.keys(zero).entries()) sums[side][column] += row[index];
    marks.push(`${side}: ${total ? "total" : "-"} ${date ? "date" : "-"} ${seconds.toFixed(1)} s`);
  }
  console.error(name, marks.join(" | "));
}
for (const sum of Object.values(sums))
  for (const column of ["wall s", "CPU s"]) sum[column] = Math.round(sum[column]);
console.table(sums);
console.log(`The load average of the last five minutes is ${loadavg()[1].toFixed(1)}.`);
