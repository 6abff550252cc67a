import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { headlineOf } from "../../src/agreement/sentences.ts";
import { receiver } from "../serve/support.ts";
import { write } from "../support/folder.ts";
import { front, open, stage } from "../support/harness.ts";
import {
  decideAll,
  items,
  job,
  numberIn,
  plan,
  planned,
  RUBRIC,
  rowsOf,
  scored,
  screening,
  theirs,
} from "./support.ts";

const agreementOf = async (harness, options) => (await harness.agreement("screen", options)).output;

async function earned(...given) {
  const made = await screening(96, ...given);
  await made.harness.run("screen");
  await decideAll(made, [0, 96]);
  return made;
}

test("nothing is sure until blind decisions have earned it, and decisions in sight of the verdict do not count", async () => {
  const follower = front(
    "for-each: { results: screen, when: result.sure }\nrun: echo {{ item.key }}\nsandbox: off",
  );
  const made = await screening(96, { "jobs/next.md": follower });
  const { harness } = made;
  expect((await harness.run("screen")).items.map(({ output }) => output.sure)).toEqual(Array(96).fill(false));
  await decideAll(made, [0, 96], { blind: false });
  const before = await agreementOf(harness);
  expect(before).toMatchObject({
    decided: 0,
    threshold: null,
    sure: 0,
    sighted: { decided: 96, agreed: 84 },
  });
  expect(before.needed).toBeGreaterThan(20);
  expect((await harness.run("next")).items).toEqual([]);

  await decideAll(made, [0, 96]);
  const after = await agreementOf(harness);
  expect(after).toMatchObject({
    decided: 96,
    agreed: 84,
    needed: 0,
    table: { call: { call: 60, pass: 12 }, pass: { call: 0, pass: 24 } },
  });
  expect([after.interval.low, after.interval.high]).toEqual([
    expect.closeTo(0.794, 2),
    expect.closeTo(0.927, 2),
  ]);
  const sure = await rowsOf(harness, { sure: true });
  expect(sure.length / 96).toBe(after.sure);
  expect(sure.every((row) => row.sure && row.confidence >= after.threshold)).toBe(true);
  expect([after.sure >= 0.75, after.sure < 0.85]).toEqual([true, true]);
  expect((await rowsOf(harness, { sure: false })).length).toBe(96 - sure.length);

  write(made.root, {
    ...items(100, 101),
    "inbox/doubtful.txt": "This is the letter of applicant 3, once more.",
  });
  expect((await harness.run("screen")).items.map(({ output }) => output.sure)).toEqual([true, false]);
  await harness.results("screen", { to: join(made.root, "out.csv"), search: "100" });
  expect(readFileSync(join(made.root, "out.csv"), "utf8")).toMatch(
    /confidence,sure,verdict by,withheld\s.*,0.951,true,"lab\/m, at the stage screen",false/s,
  );
});

test("a change of rubric, prompt, briefing or model loses it, and undoing that or a rehearsal brings it back", async () => {
  const { root, harness, requests } = await earned();
  const { threshold } = await agreementOf(harness);
  const briefing = readFileSync(join(root, "HARNESS.md"), "utf8");
  const usual = { "HARNESS.md": briefing, "jobs/screen.md": job(), "context/rubric.md": RUBRIC };
  for (const change of [
    { "context/rubric.md": RUBRIC.replace("some", "a little") },
    { "jobs/screen.md": job(undefined, "", "Score it harshly.") },
    { "HARNESS.md": briefing.replace("You help", "You doubt") },
    { "HARNESS.md": briefing.replace("lab/m", "lab/other") },
  ]) {
    write(root, { ...usual, ...change });
    expect(await agreementOf(harness)).toMatchObject({ decided: 0, threshold: null, outdated: 96 });
    expect(await rowsOf(harness, { sure: true })).toEqual([]);
  }
  write(root, {
    ...usual,
    "jobs/screen.md": job(undefined, "description: Another line, which no model reads."),
  });
  expect(await agreementOf(harness)).toMatchObject({ decided: 96, threshold });

  const other = await open(root, { model: "lab/other" });
  write(root, items(100, 101));
  expect((await other.run("screen")).items[0].output).toMatchObject({ confidence: 0.951, sure: false });
  expect((await agreementOf(other)).threshold).toBeNull();

  write(root, { "context/rubric.md": RUBRIC.replace("some", "a little"), ...items(102, 103) });
  const [runs, asked] = [(await rowsOf(harness)).map(({ run }) => run), requests.length];
  expect(await agreementOf(harness, { rehearse: true })).toMatchObject({
    decided: 96,
    threshold,
    outdated: 0,
  });
  await agreementOf(harness, { rehearse: true });
  expect([requests.length - asked, (await rowsOf(harness)).map(({ run }) => run)]).toEqual([96, runs]);
  expect((await harness.run("screen")).items[0].output.sure).toBe(true);
});

test("later checks that contradict it withdraw it, and people are told once", async () => {
  const hook = await receiver();
  const made = await earned({}, planned, `tools: []\nnotify: [{ webhook: "${hook.url}" }]`);
  write(made.root, items(96, 112));
  await made.harness.run("screen");
  const otherwise = (number) => (theirs(number) === "call" ? "pass" : "call");
  await decideAll(made, [96, 98], { cells: otherwise });
  expect((await agreementOf(made.harness)).threshold).not.toBeNull();

  await decideAll(made, [98, 108], { cells: otherwise });
  await decideAll(made, [108, 112]);
  expect(await agreementOf(made.harness)).toMatchObject({
    threshold: null,
    sure: 0,
    stages: [{ withdrawn: { checked: expect.any(Number) } }],
  });
  expect(await rowsOf(made.harness, { sure: true })).toEqual([]);
  expect(hook.bodies.map(({ text }) => text)).toEqual([
    expect.stringContaining("The job screen is no longer sure"),
  ]);
});

test("a change and a rehearsal undo a withdrawal only if the change puts the contradicted results right", async () => {
  const isTurned = (number) => number >= 80;
  const handler = ({ text }) => {
    const level = text.includes("the new way") && isTurned(numberIn(text)) ? 0 : 2;
    return scored(level, { [level]: 1 });
  };
  const trusting = (body) => ({ "jobs/screen.md": job("{ agree: 80%, check: 0% }", "", body) });
  const made = await screening(87, trusting("Score it."), handler);
  const cells = (number) => (isTurned(number) ? "pass" : "call");
  await made.harness.run();
  await decideAll(made, [0, 80], { cells });
  expect((await agreementOf(made.harness)).threshold).toBe(1);
  await decideAll(made, [80, 87], { cells });
  expect((await agreementOf(made.harness)).threshold).toBeNull();

  write(made.root, trusting("Score it, please."));
  expect(await agreementOf(made.harness, { rehearse: true })).toMatchObject({
    threshold: null,
    stages: [{ withdrawn: { matched: 0 } }],
  });
  write(made.root, trusting("Score it the new way."));
  expect((await agreementOf(made.harness, { rehearse: true })).threshold).toBe(1);
});

test("an item that the job was calibrated on goes on counting with the verdict that it had", async () => {
  const rule = "A letter alone is no reason to call.";
  const made = await screening(2, {}, ({ system, text }) => {
    if (text.includes("Pass on it."))
      return { json: { cause: "It was kind.", rule, should: { "screen.verdict": "pass" } } };
    const level = (system + text).includes(rule) ? 0 : 2;
    return scored(level, { [level]: 1 });
  });
  const { harness } = made;
  await harness.run();
  await decideAll(made, [0, 2], { cells: () => "pass" });
  await harness.approve((await harness.calibrate("screen", "0", "Pass on it.")).waiting[0].id);
  expect(await agreementOf(harness, { rehearse: true })).toMatchObject({
    decided: 2,
    agreed: 1,
    stages: [{ curve: [{ agreement: 0.5 }] }],
  });
});

test("a cascade sends only what is not sure to the dearer model and then to a person, and says who gave each verdict", async () => {
  const unsure = (...stages) => `when: ${stages.map((name) => `stages.${name}.sure != true`).join(" and ")}`;
  const cascade = front(
    "for-each: inbox/*\nconcurrency: 4\ntrust: { agree: 60%, check: 0% }",
    stage("quick", "rubric: context/rubric.md") +
      stage("careful", `rubric: context/rubric.md\nagent: dear\n${unsure("quick")}`) +
      stage("person", `approval: Is this right?\n${unsure("quick", "careful")}`),
  );
  const made = await screening(
    64,
    { "jobs/screen.md": cascade, "agents/dear.md": front("model: lab/dear\ntools: []", "You score.") },
    ({ model, text }) => {
      const number = numberIn(text);
      const right = plan(number).theirs;
      if (model === "dear")
        return scored(
          right,
          number === 103 ? { [right]: 0.5, [2 - right]: 0.5 } : { [right]: 1 },
          "The dear one's.",
        );
      return number % 2 === 0
        ? scored(right, { [right]: 1 })
        : scored(2 - right, { [right]: 0.4, [2 - right]: 0.6 });
    },
  );
  const { harness, root, requests } = made;
  expect((await harness.run()).waiting).toHaveLength(64);
  // A decision counts even though its item's run never gets to its end.
  await decideAll(made, [0, 64]);
  for (const { id } of await harness.inbox()) await harness.reject(id);
  expect(await agreementOf(harness)).toMatchObject({
    decided: 64,
    agreed: 64,
    stages: [
      { threshold: 1, decided: 64 },
      { threshold: 1, decided: 32 },
    ],
  });

  write(root, items(100, 104));
  requests.length = 0;
  const { waiting } = await harness.run();
  const dear = requests.filter(({ model }) => model === "dear");
  expect([dear.map(({ text }) => numberIn(text)).sort(), waiting.map(({ key }) => key)]).toEqual([
    [101, 103],
    ["inbox/103.txt"],
  ]);
  expect(dear[0].text).not.toContain("The reason of the model");
  await harness.approve(waiting[0].id, { by: "Ines" });
  const rows = await rowsOf(harness, { status: "done", sort: "item" });
  expect(
    rows.map(({ verdict, values, sure, verdictBy }) => [verdict, values, sure, ...Object.values(verdictBy)]),
  ).toEqual([
    ["call", { fit: 2 }, true, "quick", "lab/m", null],
    ["pass", { fit: 0 }, true, "careful", "lab/dear", null],
    ["call", { fit: 2 }, true, "quick", "lab/m", null],
    ["pass", { fit: 0 }, false, "careful", "lab/dear", "Ines"],
  ]);
});

test("a model that is right only after its review does not earn the right to skip that review", async () => {
  const reviewed = front(
    "for-each: inbox/*\nconcurrency: 4\ntrust: { agree: 60%, check: 0% }",
    stage("score", "rubric: context/rubric.md") +
      stage("review", "review: score\nwhen: stages.score.sure != true", "Look it over."),
  );
  const made = await screening(30, { "jobs/screen.md": reviewed }, ({ text, schema }) => {
    const right = plan(numberIn(text)).theirs;
    if (!schema.properties.findings)
      return text.includes("Think again")
        ? scored(right, { [right]: 1 }, "Mended.")
        : scored(2 - right, { [2 - right]: 1 });
    return {
      json: { findings: text.includes("Mended.") ? [] : [{ severity: "blocking", text: "Think again." }] },
    };
  });
  await made.harness.run();
  await decideAll(made, [0, 30]);
  expect(await agreementOf(made.harness)).toMatchObject({
    decided: 30,
    agreed: 30,
    threshold: null,
    needed: null,
  });
});

test("a first decision that does not match is no reason to tell a person that more would not help", async () => {
  const made = await screening(1);
  await made.harness.run();
  await decideAll(made, [0, 1], { cells: () => "pass" });
  expect(headlineOf(await agreementOf(made.harness))).toMatch(/matched 0\..* So few decisions cannot show/);
});
