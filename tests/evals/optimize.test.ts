import { expect, test } from "vitest";
import { textOf } from "../support/acting.ts";
import { write } from "../support/folder.ts";
import { front, mocked, numberOf, RUBRIC } from "../support/harness.ts";
import { casesOf, filesIn, scored, screening } from "./support.ts";

const tuned = (text) => `<!-- tune -->\n${text}\n<!-- /tune -->`;
const isRewriter = ({ system }) => system.includes("may be rewritten");
const rewrites = (...passages) => ({ json: { cause: "It overlooks figures.", passages } });
const numbersIn = (texts) =>
  [...new Set(texts.join().match(/(?<=Item number )\d+|(?<=screen\/c)\d+/g))].sort();

/** The scorer is right only when it is told to count figures. */
const tuning = (rewriter, files, keys) =>
  mocked(
    { ...screening(tuned("Score it.")), ...casesOf(8), ...files },
    (request) => (isRewriter(request) ? rewriter(request) : scored(request.text.includes("Count figures"))),
    keys,
  );

test("it proposes a rewriting that gains on cases that it never saw, and changes nothing until then", async () => {
  const saved = (text) => `\ufeff${screening(tuned(text))["jobs/screen.md"].replaceAll("\n", "\r\n")}`;
  const { root, harness, requests } = await tuning(
    ({ text }) => rewrites(text.includes("passed no more") ? "Count figures.\nScore it." : "Try hard."),
    { "jobs/screen.md": saved("Score it.") },
  );
  const before = filesIn(root);
  const { output, waiting } = await harness.optimize("screen");
  expect(output).toMatchObject({ proposal: waiting[0].id, rounds: 2, unseen: { before: 0, after: 1 } });
  expect(waiting[0].text).toMatch(/never saw: 0% → 100% of 4 cases.*\+Count figures/s);
  const shown = numbersIn(requests.filter(isRewriter).map(({ text }) => text));
  expect(shown).toEqual(numbersIn(output.seen.cases));
  expect([...shown, ...numbersIn(output.unseen.cases)].sort().join("")).toBe("01234567");
  expect(requests.map(({ text }) => text).join()).not.toContain("tune -->");
  expect(filesIn(root)).toEqual(before);

  await harness.approve(output.proposal);
  expect(textOf(root, "jobs/screen.md")).toBe(saved("Count figures.\nScore it."));
  expect((await harness.optimize("screen")).output).toMatchObject({ proposal: null, rounds: 0 });
});

test("it offers nothing that gained only on the cases that it saw", async () => {
  const { harness } = await mocked({ ...screening(tuned("Score it.")), ...casesOf(8) }, (request) =>
    isRewriter(request)
      ? rewrites(`Shortlist: ${numbersIn([request.text]).join("")}`)
      : scored(/Shortlist: (\d+)/.exec(request.text)?.[1].includes(numberOf(request))),
  );
  const { output } = await harness.optimize("screen");
  expect(output).toMatchObject({
    proposal: null,
    seen: { before: 0, after: 1 },
    unseen: { before: 0, after: 0 },
  });
  expect(await harness.inbox()).toEqual([]);
});

const RULES = "## Rules\n- No salaries. `avoid: /salary/`\n- Be fair.";
const inAgent = (text) => ({
  "agents/scorer.md": front("tools: []", tuned(text)),
  "jobs/screen.md": front(
    "for-each: inbox/*",
    "## score\n```yaml\nagent: scorer\nrubric: context/rubric.md\n```\nScore it.",
  ),
});
const inJob = screening(
  tuned("Score it."),
  "## sign\n```yaml\nrun: 'true'\nwhen: 'false'\nchecks: [{ matches: /x/ }]\n```\n",
);

test.each([
  ["drops a rule", inAgent(RULES), "Count figures.\n\n## Rules\n- Be fair."],
  ["changes a rule's pattern", inAgent(RULES), `Count figures.\n\n${RULES.replace("/salary/", "/salaryy/")}`],
  ["rewords an advisory rule", inAgent(RULES), `Count figures.\n\n${RULES.replace("fair", "generous")}`],
  ["adds a rule", inAgent("Score."), "- Count figures. `deny: Push`"],
  ["imports a case", inAgent("Score."), "Count figures. @evals/screen/c0.md"],
  ["moves its marks", inAgent("Score."), "Count figures. <!-- /tune --> <!-- tune -->"],
  ["hides the next stage and its check in a fence", inJob, "Count figures.\n````"],
  ["adds a stage", inJob, "Count figures.\n## more\n```yaml\nrun: ls\n```"],
  [
    "drops a level",
    { ...screening(), "context/rubric.md": RUBRIC.replace("- 3: some", tuned("- 3: some")) },
    "\nCount figures.",
  ],
])("a rewriting that %s is sent back, and never rehearsed", async (_what, files, text) => {
  const { harness, requests } = await tuning(() => rewrites(text), files);
  const { output } = await harness.optimize("screen", { repeats: 1 });
  expect(output).toMatchObject({ proposal: null, reason: expect.stringContaining("Only prose may change") });
  expect(requests.filter((request) => !isRewriter(request))).toHaveLength(4);
});

test("prose beside a rule can be tuned, and a mark in a case is no passage", async () => {
  const { harness } = await tuning(() => rewrites(`Count figures.\n\n${RULES}`), {
    ...inAgent(RULES),
    ...casesOf(8, `# ${"<!-- tune -->x<!-- /tune -->"}`),
  });
  const { waiting } = await harness.optimize("screen");
  expect(waiting[0].text.match(/^\+\+\+ .*/gm)).toEqual(["+++ agents/scorer.md"]);
  expect(waiting[0].text).not.toContain("loosens");
});

test("what a rubric says of a criterion and its levels can be tuned", async () => {
  const { root, harness } = await tuning(() => rewrites("Count figures.\n- 1: none at all"), {
    ...screening(),
    "context/rubric.md": RUBRIC.replace("- 1: none", tuned("Be fair.\n- 1: none")),
  });
  const { output } = await harness.optimize("screen");
  expect(output.reason).toBe("It overlooks figures.");
  await harness.approve(output.proposal);
  expect(textOf(root, "context/rubric.md")).toContain(tuned("Count figures.\n- 1: none at all"));
});

test("it begins no round that its budget cannot pay for", async () => {
  const { harness } = await tuning((request) => rewrites(`Try ${request.text.length}.`));
  const { output, usage } = await harness.optimize("screen", { rounds: 9, budget: { tokens: 8000 } });
  expect(output).toMatchObject({ rounds: 2, reason: expect.stringContaining("budget of 8000 tokens") });
  expect(usage.input + usage.output).toBeLessThan(8000);
  expect((await harness.optimize("screen", { budget: { usd: 1 } })).output.reason).toContain(
    "no known price",
  );
});

test("a revision is measured too", async () => {
  const { harness } = await tuning(({ text }) =>
    rewrites(text.includes("Politely") ? "Count figures, please." : "Count figures."),
  );
  await harness.answer((await harness.optimize("screen")).output.proposal, "Politely.");
  expect(await harness.inbox()).toMatchObject([
    { text: expect.stringMatching(/never saw: 0% → 100%.*please/s) },
  ]);
});

test.each([
  [screening(), /No text .* is marked/],
  [screening("<!-- tune -->Score it."), /jobs\/screen.md:10: Each <!-- tune --> needs/],
  [screening("Score it.", "", "description: <!-- tune -->x<!-- /tune -->"), /Settings cannot be tuned/],
  [screening("<!-- tune -->", "## b\n```yaml\nrun: ls\n```\n<!-- /tune -->"), /Settings cannot be tuned/],
])("wrong marks are refused before any model is asked: %#", async (files, message) => {
  const { harness, requests } = await tuning(() => rewrites("x"), files);
  await expect(harness.optimize("screen")).rejects.toThrow(message);
  expect(requests).toEqual([]);
});

test("a case that was rewritten from is never chosen on, also after more are added", async () => {
  const { root, harness } = await tuning(() => rewrites("Count figures."));
  const first = (await harness.optimize("screen", { repeats: 1 })).output;
  write(root, casesOf(13));
  const { seen, unseen } = (await harness.optimize("screen", { repeats: 1 })).output;
  expect(seen.cases).toEqual(expect.arrayContaining(first.seen.cases));
  expect([seen.cases.length, unseen.cases.length]).toEqual([6, 7]);
});
