import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withSettings } from "../../src/agreement/with-settings.ts";
import { write } from "../support/folder.ts";
import { decideAll, items, job, numberIn, RUBRIC, scored, screening } from "./support.ts";

const verdictFor = (level) => (level === 2 ? "call" : "pass");
/** The person's own level for item n is n % 3. */
const ownScores = { columns: "decision,fit", cells: (number) => `${verdictFor(number % 3)},${number % 3}` };
const corrected = (correction) =>
  RUBRIC.replace("verdicts:", `corrections: { lab/m: { fit: ${correction} } }\nverdicts:`);

async function fitted(count, handler, deciding, files) {
  const made = await screening(count, files, handler);
  await made.harness.run();
  await decideAll(made, [0, count], deciding);
  return { ...made, result: await made.harness.agreement("screen", { fit: true }) };
}

async function levelsOfNew({ root, harness }) {
  write(root, items(300, 303));
  return (await harness.run()).items.map(({ output }) => output.scores.fit.score);
}

test("a model that always gives the top level is corrected by its probabilities, and those decisions then vouch for nothing", async () => {
  const odds = [
    { 0: 0.2, 1: 0.02, 2: 0.78 },
    { 0: 0.0001, 1: 0.2, 2: 0.7999 },
    { 0: 0.000001, 1: 0.0001, 2: 0.9999 },
  ];
  const made = await fitted(45, ({ text }) => scored(2, odds[numberIn(text) % 3]), ownScores);
  const { harness, root, result } = made;
  expect(result.waiting[0].text).toMatch(
    /Of your 30 scores on 30 items, the model's differed in [12]\d. With the fit, 0 would differ.*\+ +fit: \{ favour: \{ 0: /s,
  );
  expect(readFileSync(join(root, "context/rubric.md"), "utf8")).toBe(RUBRIC);
  expect(result.output).toMatchObject({ decided: 45, fitted: 0 });

  await harness.approve(result.waiting[0].id);
  expect(await levelsOfNew(made)).toEqual([0, 1, 2]);
  expect((await harness.agreement("screen")).output).toMatchObject({ outdated: 15, fitted: 30 });
  const asked = made.requests.length;
  expect((await harness.agreement("screen", { rehearse: true })).output).toMatchObject({
    decided: 15,
    agreed: 15,
    fitted: 30,
    stages: [{ decided: 15 }],
  });
  expect(made.requests.length - asked).toBe(15);
});

test("a fit does not use up just those blind decisions whose scores were corrected after the verdict was seen", async () => {
  const made = await screening(16, {}, ({ text }) => scored(2 * (numberIn(text) % 2), {}).text);
  await made.harness.run();
  await decideAll(made, [0, 16], { cells: () => "pass" });
  for (let number = 1; number < 16; number += 2)
    await made.harness.decide("screen", `${number}`, "pass", { values: { fit: 1 } });
  expect((await made.harness.agreement("screen", { fit: true })).waiting).toEqual([]);
});

test("a model without probabilities that is one level too kind is regraded", async () => {
  const kind = ({ text }) => scored(1 + (numberIn(text) % 2), {}).text;
  const made = await fitted(10, kind, {
    columns: "decision,fit",
    cells: (number) => `pass,${number % 2}`,
    blind: false,
  });
  expect(made.result.waiting[0].text).toContain("regrade: { 1: 0, 2: 1 }");
  await made.harness.approve(made.result.waiting[0].id);
  expect(await levelsOfNew(made)).toEqual([0, 1, 0]);
});

test("from verdicts alone, the bands are moved", async () => {
  const made = await fitted(18, ({ text }) => scored(numberIn(text) % 3, {}).text, {
    cells: (number) => (number % 3 > 0 ? "call" : "pass"),
  });
  await made.harness.approve(made.result.waiting[0].id);
  expect(readFileSync(join(made.root, "context/rubric.md"), "utf8")).toBe(
    RUBRIC.replace("call: 2", "call: 1"),
  );
});

test("a fit that gains only on the items that it was fitted to is never proposed", async () => {
  // Each item has a criterion's worth of noise: the person's level has nothing to do with the model's.
  const { result } = await fitted(
    9,
    ({ text }) => scored(Math.floor(numberIn(text) / 3), { 0: 0.34, 1: 0.33, 2: 0.33 }),
    ownScores,
  );
  expect([result.waiting, result.output.fit]).toEqual([
    [],
    expect.stringContaining("no fit did clearly better"),
  ]);
});

test("scores that a person saw and let stand count against a fit to the few that they changed", async () => {
  const cells = (number) => (number < 6 ? "pass,1" : "call,");
  const { result } = await fitted(20, () => scored(2, {}).text, {
    columns: "decision,fit",
    cells,
    blind: false,
  });
  expect([result.waiting, result.output.fit]).toEqual([[], expect.stringContaining("Of your 20 scores")]);
});

test("a correction gives no score without a quote, holds only for its model, and is held to the stage's checks", async () => {
  const rubric = { "context/rubric.md": corrected("{ regrade: { 0: 2 } }") };
  const unquoted = await screening(1, rubric, () => scored(0, {}).text.replace(/\[.*\]/, "[]"));
  expect((await unquoted.harness.run()).items[0].output.total).toBe(0);
  const other = await screening(
    1,
    { "context/rubric.md": rubric["context/rubric.md"].replace("lab/m", "lab/n") },
    () => scored(0, {}).text,
  );
  expect((await other.harness.run()).items[0].output.total).toBe(0);
  const checked = await screening(
    1,
    { ...rubric, "jobs/screen.md": job("", "checks: [{ assert: answer.total < 2 }]") },
    () => scored(0, {}).text,
  );
  expect((await checked.harness.run()).items[0]).toMatchObject({
    status: "blocked",
    error: expect.stringContaining("the rubric's correction"),
  });
  await expect(screening(0, { "context/rubric.md": corrected("{ regrade: { 0: 7 } }") })).rejects.toThrow(
    '"fit" has no level 7',
  );
});

test("a rubric keeps its byte order mark, its line ends and its comments", () => {
  const saved = `\uFEFF${RUBRIC.replaceAll("\n", "\r\n")}`;
  expect(withSettings(saved, [[["verdicts", "call"], 1]])).toBe(saved.replace("call: 2", "call: 1"));
});
