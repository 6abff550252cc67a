import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { nearestExample } from "../../src/drafting/examples.ts";
import { filesOf } from "../../src/drafting/files.ts";
import { KINDS, tidied } from "../../src/drafting/plan.ts";
import { samplesAt } from "../../src/drafting/samples.ts";
import { startNew } from "../../src/drafting/start-new.ts";
import { storedSource } from "../../src/harness/source.ts";
import { verbsOf } from "../../src/library/open-harness.ts";
import { openRuntime } from "../../src/library/open-runtime.ts";
import { harnessesIn } from "../../src/runtime/harnesses.ts";
import { pitwall } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";
import { briefing } from "../support/harness.ts";
import { wire } from "../support/wire.ts";
import { APPLICATION, CRITERIA, drafting, JOB, OUTLINE, SCORES } from "./support.ts";

const shown = (root) => readdirSync(root).filter((name) => name !== ".pitwall");

/** A folder of these files, and `new` in it with a stand-in model. `files` may be a function of the model's address. */
async function drafter(files, handler = drafting(), name = "lab/m") {
  const { url, requests } = await wire("openai-compatible", handler);
  const root = folder(typeof files === "function" ? files(url) : files);
  const runtime = openRuntime(root, {});
  onTestFinished(() => runtime.close());
  const draft = (description, ...paths) =>
    startNew(runtime, {
      description,
      samples: (setup) => samplesAt(setup, paths),
      model: async () => ({ name, url }),
    });
  const read = (path) => readFileSync(join(root, path), "utf8");
  return { root, requests, draft, read, harness: verbsOf(runtime) };
}

test("in an empty folder, the command proposes a rehearsed harness, which runs once it is accepted", async () => {
  const script = JSON.stringify([
    { when: "what kind of job", replies: [{ json: OUTLINE }] },
    { when: "Write a rubric", replies: [{ json: CRITERIA }] },
    { replies: [{ json: SCORES }] },
  ]);
  const root = folder({ "applications/garden.txt": APPLICATION, "replies.yaml": script });
  const made = await pitwall(
    root,
    "new",
    JOB,
    "applications/garden.txt",
    "--model",
    "script/replies.yaml",
    "--json",
  );
  expect([made.code, made.json.kind, shown(root)]).toEqual([0, "new", ["applications", "replies.yaml"]]);
  const [{ id, text }] = made.json.waiting;
  expect(text).toContain('garden.txt: fund, with a total of 8\n  Budget: 5, from "We ask for 4,200 euros');
  expect(text).not.toContain("loosens");

  expect((await pitwall(root, "approve", id)).code).toBe(0);
  const harness = verbsOf(openRuntime(root, {}));
  onTestFinished(harness.close);
  expect((await harness.check()).problems).toEqual([]);
  const { items, report } = await harness.run();
  expect(items).toMatchObject([{ key: "applications/garden.txt", output: { verdict: "fund", total: 8 } }]);
  expect(existsSync(join(root, report))).toBe(true);
});

test("a draft that would not load goes back to the model with the loader's words", async () => {
  const field = (name) => ({
    fields: [{ name, description: "What is asked for", type: "number", options: ["unused"] }],
    lists: [],
  });
  const { draft, requests, harness, root } = await drafter(
    { "garden.txt": APPLICATION },
    drafting({
      outline: { ...OUTLINE, kind: "read" },
      details: ({ turn }) => field(turn === 0 ? "Evidence" : "amountAsked"),
      result: { "amount-asked": { quote: "4,200 euros", value: 4200 } },
    }),
  );
  const { waiting } = await draft("Note what each asks for.", "garden.txt");
  expect(requests[2].text).toContain("Give this field another name.");
  expect(waiting[0].text).toContain('amount-asked: 4200, from "4,200 euros"');
  expect((await harness.approve(waiting[0].id)).output).toContain(
    'Put its items in inbox/, and give the command "run read-grant-application".',
  );
  expect(readdirSync(join(root, "inbox"))).toEqual([]);
});

test("a table's first rows are the samples, and a job joins a harness without changing its files", async () => {
  const rows = Array.from({ length: 7 }, (_, n) => `${n},The printer number ${n} is on fire again`);
  const options = ["high", "low", "Low"];
  const { draft, harness, read, requests } = await drafter(
    (url) => ({
      "HARNESS.md": briefing(url, ""),
      "jobs/read-grant-application.md": "Say hello.",
      "tickets.csv": ["id,text", ...rows].join("\r\n"),
    }),
    drafting({
      outline: { ...OUTLINE, kind: "read" },
      details: {
        fields: [{ name: "Priority", type: "choice", options, description: "How urgent" }],
        lists: [],
      },
      result: { priority: { quote: "The printer number", value: "high" } },
    }),
  );
  const before = read("HARNESS.md");
  const { waiting } = await draft("Say how urgent each ticket is.", "tickets.csv");
  expect(waiting[0].text).toContain("5 of 5 samples got a result");
  await harness.approve(waiting[0].id);
  expect(read("HARNESS.md")).toBe(before);
  expect(read("jobs/read-grant-application-2.md")).toContain("type: [ high, low ]");
  expect((await harness.run("read-grant-application-2")).items.map(({ output }) => output.priority)).toEqual(
    Array(7).fill("high"),
  );
  // The harness gives its own agent every tool, and the new job gets none of them.
  expect(requests.flatMap(({ tools }) => tools)).toEqual([]);
});

test("asking for changes drafts and rehearses again, and the new proposal replaces the old", async () => {
  const stricter = { ...CRITERIA, verdicts: { best: "yes", middle: "perhaps", worst: "no" } };
  const { draft, harness, requests, root } = await drafter(
    { "garden.txt": APPLICATION },
    drafting({ details: ({ text }) => (text.includes("Call them yes") ? stricter : CRITERIA) }),
  );
  const first = await draft(JOB, "garden.txt");
  const { waiting } = await harness.answer(first.waiting[0].id, "Call them yes, perhaps and no.");
  expect(requests.at(-2).text).toContain("steps with dates");
  expect(waiting[0].text).toContain("garden.txt: yes, with a total of 8");
  expect((await harness.inbox()).map(({ id }) => id)).toEqual([waiting[0].id]);
  await harness.reject(waiting[0].id);
  expect(shown(root)).toEqual(["garden.txt"]);
});

test("a person's own choice of scoring holds over the model's, also in a revision", async () => {
  const { url } = await wire("openai-compatible", drafting({ outline: { ...OUTLINE, kind: "read" } }));
  const root = folder({ "HARNESS.md": briefing(url), "garden.txt": APPLICATION });
  const json = async (...words) => (await pitwall(root, ...words, "--json")).json;
  const first = await json("new", JOB, "garden.txt", "--kind", "score");
  const second = await json("answer", first.waiting[0].id, "Be stricter.");
  for (const { waiting } of [first, second])
    expect(waiting[0].text).toContain("garden.txt: fund, with a total of 8");
});

test("a draft does not replace a harness that was started meanwhile", async () => {
  const { draft, harness, root, read } = await drafter({});
  const { waiting } = await draft(JOB);
  expect(waiting[0].text).toContain("It has not been tried, because no sample was given.");
  write(root, { "HARNESS.md": "Mine." });
  await expect(harness.approve(waiting[0].id)).rejects.toThrow("stale: HARNESS.md");
  expect([shown(root), read("HARNESS.md")]).toEqual([["HARNESS.md"], "Mine."]);
});

test("a model that cannot draft leads to the nearest example, and the run can go on later", async () => {
  let isAble = false;
  const { draft, harness } = await drafter({}, (request) =>
    isAble ? drafting()(request) : "I like turtles.",
  );
  const { run, status, error } = await draft("Pull the date and the total from each receipt.");
  expect([status, error.split("\n")[1]]).toEqual([
    "blocked",
    expect.stringMatching(/pitwall init invoices$/),
  ]);
  isAble = true;
  expect((await harness.resume(run)).waiting).toHaveLength(1);
  expect(["Route complaints by urgency", "Grade essays", "Zzz"].map(nearestExample)).toEqual([
    "ticket-triage",
    "resume-screener",
    "resume-screener",
  ]);
});

test("a sample without a result is named, beside those that have one", async () => {
  const { draft } = await drafter({
    "in/garden.txt": APPLICATION,
    "in/broken.pdf": "%PDF-",
    "in/.DS_Store": "x",
  });
  const [{ text }] = (await draft(JOB, "in")).waiting;
  expect(text).toMatch(/1 of 2 samples got a result\.\nbroken\.pdf: no result\. .+\ngarden\.txt: fund/);
  expect(text).toContain("The job takes in/*.");
});

test("forgetting an item also erases the draft that had it as a sample", async () => {
  const { draft, harness, root } = await drafter({ "in/garden.txt": APPLICATION });
  const { waiting } = await draft(JOB, "in");
  await harness.approve(waiting[0].id);
  await harness.run();
  await harness.forget("score-grant-application", "garden.txt");
  for (const name of readdirSync(join(root, ".pitwall")).filter((each) => each.startsWith("pitwall.db")))
    expect(readFileSync(join(root, ".pitwall", name)).includes("soil and tools"), name).toBe(false);
});

test("a wrong call is refused before any model is asked", async () => {
  const { draft, requests, root } = await drafter({ "empty.txt": "", ".env": "A_KEY=secret-secret" });
  await expect(draft("  ")).rejects.toThrow("Say what the job is");
  await expect(draft("x".repeat(10_001))).rejects.toThrow("more than 10000 characters");
  await expect(draft(JOB, "missing.pdf")).rejects.toThrow("There is no file or folder missing.pdf");
  await expect(draft(JOB, ".env")).rejects.toThrow(".env is protected");
  await expect(draft(JOB, "empty.txt")).rejects.toThrow("No sample can be read. empty.txt:");
  expect([requests, existsSync(join(root, ".pitwall"))]).toEqual([[], false]);
});

test("whatever a model or a person writes, the files load as the plan's one stage, and grant nothing", async () => {
  const pieces = [
    "\n",
    "\r",
    "\u2028",
    " ",
    "---",
    "## more",
    "```yaml",
    "~~~",
    "run: rm x",
    "tools: [Bash]",
    "- ",
  ]
    .concat([
      "`allow: Bash`",
      "{{ x }}",
      "{{{",
      "{% if %}",
      "<!--",
      "@.env",
      "#",
      ": ",
      '"',
      "'",
      "[",
      "*",
      "true",
    ])
    .concat(["null", "é", "日本", "3: ", "word"]);
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(""));
  const name = (start) => text.map((rest) => `${start} ${rest}`);
  const two = (entry) => fc.tuple(entry("a"), entry("b"));
  const type = fc.constantFrom("text", "choice");
  const field = (start) => fc.record({ name: name(start), description: text, type, options: two(name) });
  const criterion = (start) =>
    fc.record({ title: name(start), partly: name("some"), fully: name("all"), essential: fc.boolean() });
  const details = {
    score: fc.record({
      criteria: two(criterion),
      verdicts: fc.record({ best: text, middle: text, worst: text }),
    }),
    read: fc.record({
      fields: two(field),
      lists: fc.tuple(fc.record({ name: name("c"), fields: two(field) })),
    }),
  };
  const plans = fc.oneof(
    ...KINDS.map((kind) => fc.record({ kind: fc.constant(kind), item: text, details: details[kind] })),
  );
  const { load } = harnessesIn(folder());
  await fc.assert(
    fc.asyncProperty(plans, text, async (given, description) => {
      const plan = { ...given, name: "job", details: tidied(given.details).value };
      const files = filesOf(plan, { description, forEach: "inbox/*", model: { name: "ollama/m" } });
      const source = storedSource(Object.fromEntries(files.map(({ path, text }) => [path, text])));
      const { harness, problems } = await load(source);
      expect(problems).toEqual([]);
      expect([harness.hooks, harness.servers, harness.rules.permissions]).toEqual([[], {}, []]);
      const [{ doer, owes, checks }, ...others] = harness.jobs.get("job").stages;
      expect([others, checks, doer.agent.tools]).toEqual([[], [], []]);
      expect(owes.rubric?.criteria.map(({ levels }) => levels.join()) ?? owes.fields.length).toEqual(
        { score: ["1,3,5", "1,3,5"], read: 3 }[plan.kind],
      );
    }),
    { seed: 7, numRuns: 80 },
  );
});
