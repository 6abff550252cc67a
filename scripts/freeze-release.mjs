// Keeps what this version promises in tests/release/<version>/: its public surface, its examples, and stores that it wrote.
// Run it once for each release, after `npm run build`. What it has kept for an earlier one never changes.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { zipSync } from "fflate";
import { createJiti } from "jiti";
import { harnessOf, scoring, scratch } from "./freezing.mjs";

const asJson = (value) => Buffer.from(JSON.stringify(value));

/** A store with runs that are done, waiting and interrupted, and what `show` said of each. */
function used() {
  const names = ["done", "waiting", "interrupted"];
  const replies = [
    ...names.map((name) => scoring(name)),
    "- when: Hello\n  replies: [{ text: Hello to you. }]\n",
  ];
  const { pitwall, approveAndInterrupt, anonymise, take } = scratch(".", harnessOf(names, replies));
  const { run, waiting, items } = pitwall(["run"]);
  approveAndInterrupt(waiting);
  const turn = pitwall(["ask", "Hello", "--conversation", "first"]);
  anonymise();
  const shown = [run, turn.run, ...items.map((item) => item.run)].map((id) => ({
    ...pitwall(["show", id]),
    workspace: undefined,
  }));
  return { "shown.json": asJson(shown), ...take("used/") };
}

/** A store with a blind decision, a corrected score and a check that waits, and what `results` said of them. */
function decided() {
  const names = ["checked", "corrected", "withheld"];
  const { pitwall, anonymise, take } = scratch(".", {
    ...harnessOf(
      names,
      names.map((name) => scoring(name)),
    ),
    "jobs/screen.md":
      "---\nfor-each: inbox/*\nrubric: context/rubric.md\ntrust: { check: 100% }\n---\nScore it.\n",
    "blind.csv": "item,decision\nchecked.txt,shortlist\ncorrected.txt,pass\n",
    "scores.csv": "item,decision,results\ncorrected.txt,pass,1\n",
  });
  pitwall(["run"]);
  for (const file of ["blind.csv", "scores.csv"]) pitwall(["decide", "screen", "--from", file]);
  anonymise();
  return { "results.json": asJson(pitwall(["results"]).results), ...take("decided/") };
}

const examples = execFileSync("git", ["ls-files", "-z", "examples"], { encoding: "utf8" })
  .split("\0")
  .filter(Boolean);
const files = {
  ...Object.fromEntries(examples.map((path) => [path, readFileSync(path)])),
  ...used(),
  ...decided(),
};

const target = `tests/release/${JSON.parse(readFileSync("package.json", "utf8")).version}`;
const { surface } = await createJiti(import.meta.url).import("../tests/release/surface.ts");
mkdirSync(target, { recursive: true });
writeFileSync(`${target}/folders.zip`, zipSync(files, { level: 9 }));
writeFileSync(`${target}/surface.txt`, `${(await surface()).join("\n")}\n`);
