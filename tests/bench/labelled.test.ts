// The benchmark on people's labels, over a made-up set in ContractNLI's layout. The replies are scripted.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spanOf } from "../../bench/labelled/harnessed.mjs";
import { PROJECT, start } from "../support/cli.ts";
import { folder } from "../support/folder.ts";

const RETURNS = "The guest returns all papers within a week.";
const contract = (id, choice) => ({
  id,
  text: `Agreement ${id}.\n${RETURNS}`,
  spans: [[13, 13 + RETURNS.length]],
  annotation_sets: [{ annotations: { one: { choice, spans: choice === "NotMentioned" ? [] : [0] } } }],
});
const SET = {
  labels: { one: { short_description: "Return", hypothesis: "Papers must be given back." } },
  documents: [contract(1, "Entailment"), contract(2, "NotMentioned"), contract(3, "NotMentioned")],
};
const SCRIPT = [
  { when: ["one letter", "Agreement 1."], replies: [{ text: "C" }] },
  { when: "one letter", replies: [{ text: "A" }] },
  { replies: [{ json: { scores: { return: { quotes: [RETURNS], reason: "It says so.", score: 2 } } } }] },
];

function benchmark() {
  const root = folder({ "dataset/dev.json": JSON.stringify(SET), "script.yaml": JSON.stringify(SCRIPT) });
  const fixed = ["--set", "contractnli", "--data", root, "--part", "tuning", "--out", "out.jsonl"];
  return {
    run: (side, ...more) =>
      start(
        process.execPath,
        [
          `${PROJECT}bench/labelled/run.mjs`,
          ...fixed,
          "--model",
          `script/${root}/script.yaml`,
          "--side",
          side,
          ...more,
        ],
        { cwd: root },
      ).ended,
    recorded: () => readFileSync(join(root, "out.jsonl"), "utf8"),
  };
}

test("goes on where it stopped, and reports each side beside the commonest answer", async () => {
  const { run, recorded } = benchmark();
  expect((await run("pitwall", "--cases", "1-1")).stdout).toContain("over 1 of 3 cases");
  expect((await run("pitwall")).stderr).toBe("pitwall 2: 2\npitwall 3: 2\n");

  const { stdout } = await run("letter");
  expect(stdout).toContain('Always "not mentioned": 66.7% of 3');
  expect(stdout).toContain("letter: 100.0% (100 to 100) right, over 3 of 3 cases");
  expect(stdout).toContain("pitwall: 33.3% (0 to 100) right, over 3 of 3 cases");
  expect(stdout).toContain("a quote meets the marked passage: 1 of 1");
  expect(stdout).toContain("pitwall less letter: -66.7 points");
  expect(recorded()).not.toMatch(/papers|Entailment|NotMentioned/i);
});

test("does not mix the results of two models", async () => {
  const { run } = benchmark();
  await run("letter");
  expect(await run("letter", "--model", "script/other.yaml")).toMatchObject({
    code: 2,
    stderr: "out.jsonl holds the results of another model.\n",
  });
});

test("finds a quote's place whatever its spacing and punctuation", () => {
  expect(spanOf("two (2) years", "For two  [2]\nyears.")).toEqual([4, 18]);
  expect(spanOf("three years", "For two years.")).toEqual([0, 0]);
});
