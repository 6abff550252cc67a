import { createHash } from "node:crypto";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { allCases } from "../../bench/lift/cases.mjs";
import { gradeFix, gradeScores } from "../../bench/lift/grade.mjs";
import { openPlain, readCode, readScores } from "../../bench/lift/plain.mjs";
import { estimate, report } from "../../bench/lift/report.mjs";
import { TURNS } from "../../bench/lift/task.mjs";
import { openWorkspace } from "../../bench/lift/workspace.mjs";
import { openHarness } from "../../src/index.ts";
import { folder } from "../support/folder.ts";
import { needs, SANDBOX } from "../support/programs.ts";

const cases = allCases();
const of = (kind, half?) =>
  cases.filter((given) => given.kind === kind && given.half === (half ?? given.half));

test("the cases are those that were split before any tuning", () => {
  expect(createHash("sha256").update(JSON.stringify(cases)).digest("hex").slice(0, 16)).toBe(
    "db5343ae31bad858",
  );
});

test.each(["scoring", "bugs"])("the halves of %s have 30 cases each, from different sources", (kind) => {
  const [tuning, aside] = ["tuning", "aside"].map((half) => of(kind, half).map(({ id }) => id.slice(0, -2)));
  expect([tuning.length, aside.length]).toEqual([30, 30]);
  expect(tuning.filter((source) => aside.includes(source))).toEqual([]);
});

test.each([1, 3, 5])("always answering %i gets a third of the scores", (level) => {
  const outcomes = of("scoring", "aside").flatMap((given) => gradeScores(given, [{ level }, { level }]));
  expect(outcomes.filter((outcome) => outcome === "right").length).toBe(outcomes.length / 3);
});

test("a document holds the evidence for each score above the lowest", () => {
  for (const { truth, document } of of("scoring"))
    for (const { level, line } of truth) if (level > 1) expect(document.split("\n")).toContain(line);
});

test.each([
  ['{"pets": 3, "parking": {"score": 5}}', [5, 3]],
  ["1. **Parking**: 3/5\n2. Pets: 1 out of 5", [3, 1]],
  ["Parking: 5, because there is a garage for", [5, null]],
  ["Parking has 3 places, so:\nParking: 5\nPets: 1", [5, 1]],
  ["1 (Parking): There is none.\n\n3 (Pets): Cats are welcome.", [null, null]],
  ["It has 35 square metres.", [null, null]],
])("the plain loop reads %j", (reply, levels) => {
  expect(readScores(reply, ["Parking", "Pets"]).map(({ level }) => level)).toEqual(levels);
});

test.each([
  ["Harm: 5, Frequency: 3", 1],
  ["Harm: 5, because the report", TURNS],
])("the plain loop that is answered %j asks %i times", async (text, times) => {
  const root = folder({ "replies.yaml": JSON.stringify([{ replies: [{ text }] }]) });
  const plain = await openPlain(`script/${join(root, "replies.yaml")}`);
  onTestFinished(() => plain.close());
  const { replies } = await plain.scoring(cases.find(({ id }) => id === "bug-report-1"));
  expect(replies).toHaveLength(times);
});

test("the plain loop finds a fix among prose, the old code and a copy that was cut off", () => {
  const [old, fix] = ["def f(a):\n    return a - 1\n", "def f(a):\n    return a + 1\n"];
  const block = (code) => `\`\`\`python\n${code}\`\`\`\n`;
  for (const reply of [
    fix,
    `Was:\n${block(old)}Now:\n${block(`${fix}print(g())\n`)}`,
    `${block(fix)}def f(a):\n    ret`,
  ])
    expect(readCode(reply, old).trim()).toBe(fix.trim());
  expect(readCode(block(old), old)).toBeUndefined();
});

test("an interval is near the textbook's, and the lift is paired by case", () => {
  const { mean, low, high } = estimate(Array.from({ length: 100 }, (_, n) => (n % 2) * 100));
  expect(mean).toBe(50);
  expect(Math.abs(low - 40.2) + Math.abs(high - 59.8)).toBeLessThan(2.5);
  const result = (side, id, ...outcomes) => ({
    kind: "scoring",
    side,
    id,
    outcomes,
    input: 1,
    output: 1,
    seconds: 1,
  });
  const results = [
    result("plain", "a", "too low", "too low"),
    result("plain", "b", "right", "too low"),
    result("pitwall", "b", "right", "right"),
    result("pitwall", "a", "right", "no score"),
  ];
  expect(report(results)).toContain("lift: 50 points (50 to 50), over 2 pairs");
});

describe.skipIf(needs(...SANDBOX, "python3"))("in the sandbox", () => {
  async function opened() {
    const workspace = await openWorkspace(openHarness);
    onTestFinished(() => workspace.close());
    return workspace;
  }

  test("each right function passes all tests, and each bug fails one that is shown", async () => {
    const workspace = await opened();
    workspace.reset({
      "cases.json": JSON.stringify(of("bugs")),
      "all.py": `import json
def passes(code, tests):
    names = {}
    try:
        exec(code, names)
        return all(eval(test, names) for test in tests)
    except Exception:
        return False
print([c["id"] for c in json.load(open("cases.json")) if passes(c["code"], c["shown"]) or not passes(c["right"], c["tests"])])`,
    });
    expect(await workspace.shell("python3 all.py")).toBe("[]");
  });

  test("a fix is graded by what it does", async () => {
    const workspace = await opened();
    const given = cases.find(({ id }) => id === "add-1");
    for (const [fix, outcome] of [
      [given.right, "right"],
      [given.code, "left as it was"],
      ["def add(a, b):\n    return 5\n", "changed, and still wrong"],
      ["raise SystemExit(0)\n", "does not run"],
    ])
      expect(await gradeFix(given, fix, workspace)).toEqual([outcome]);
  });
});
