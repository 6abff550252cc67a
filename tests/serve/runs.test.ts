// What the API says of runs, of what waits in them, and of jobs that run by themselves.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeCheck } from "../../src/cli/describe-check.ts";
import { describeRuns } from "../../src/cli/describe-run.ts";
import { describeInbox } from "../../src/cli/describe-waiting.ts";
import { Repeats } from "../../src/unattended/repeats.ts";
import { write } from "../support/folder.ts";
import { front, inbox, mocked, stage } from "../support/harness.ts";
import { served, setClock, until } from "./support.ts";

const DRAFT = stage("draft", "writes: draft.md", "Write it.");
const gated = (keys = "") => DRAFT + stage("approve", `approval: Ship it?\nreads: [draft]\n${keys}`);
const RESEARCH = {
  "jobs/research.md": front("inputs: { question: text, deep: { type: boolean, default: false } }", gated()),
};

async function site(files, reply = () => "A draft.", keys = undefined) {
  const made = await mocked(files, reply, keys);
  return { ...made, ...(await served(made.root)) };
}

test("each run and each card says which request it belongs to", async () => {
  const { harness, api } = await site({
    ...RESEARCH,
    ...inbox(3),
    "jobs/sort.md": front("for-each: inbox/*", "Sort it."),
  });
  await harness.run("research", { input: { question: "Is TX-101\n toxic?" } });
  await harness.run("research", { input: { question: "x".repeat(5000), deep: true } });
  await harness.run("research", { input: { question: "And TX-102?", deep: true } });
  await harness.run("sort");
  await harness.ask("Who wrote?");
  const asked = ["Is TX-101 toxic?", `${"x".repeat(199)}…`, "And TX-102? · deep"];
  expect((await api("GET", "/inbox")).json.waiting.map(({ about }) => about)).toEqual(asked);
  expect((await api("GET", "/runs")).json.runs.map(({ about }) => about).reverse()).toEqual([
    ...asked,
    "inbox/0.txt and 2 more",
    "Who wrote?",
  ]);
  for (const text of [describeInbox(await harness.inbox(), "pitwall"), describeRuns(await harness.runs())])
    expect(text).toContain("Is TX-101 toxic?");
});

test("a required input of only spaces starts no run", async () => {
  const { harness, api, requests } = await site(RESEARCH);
  for (const question of ["   ", "\n\t", "\u00a0\u3000"]) {
    const { status, json } = await api("POST", "/jobs/research/runs", { input: { question } });
    expect([status, json.error]).toEqual([400, 'The input "question" is blank. Write something in it.']);
  }
  expect([await harness.runs(), requests]).toEqual([[], []]);
});

test("an approval that lapses as it is given comes back with the reason, and only once", async () => {
  const { root, harness } = await mocked(
    { "jobs/gate.md": front("", gated("back-to: draft")) },
    (_, number) => `Draft ${number}.`,
  );
  const [first] = (await harness.run()).waiting;
  write(root, { "draft.md": "Edited.\n" });
  const [second] = (await harness.approve(first.id, { by: "Mira" })).waiting;
  expect(second.text).toMatch(/Mira approved this, but draft.md had changed .* lapsed\..*Edited\./s);
  expect((await harness.reject(second.id)).waiting[0].text).not.toContain("lapsed");
});

test("a card says what a rejection does, and a decision says what was decided and by whom", async () => {
  const { harness, api, as, tokenFor } = await site(
    { "jobs/gate.md": front("", gated("back-to: draft") + stage("tell", "attempts: 1", "Tell them.")) },
    (_, number) => `Draft ${number}.`,
    "tools: []\npermissions: { ask: [Edit(draft.md)] }",
  );
  const mira = as(await tokenFor("Mira", "decide"));
  const card = async () => (await api("GET", "/inbox")).json.waiting[0];
  const decide = async (verb, body) =>
    mira("POST", `/inbox/${(await card()).id}/${verb}`, { ...body, wait: true });
  const { run } = await harness.run();
  const first = await card();
  expect(first.asking).toEqual({ kind: "call", isAgents: true });
  expect((await api("GET", `/inbox/${first.id}`)).json).toEqual({ decided: null });
  await decide("reject", { note: "Too short." });
  expect((await api("GET", `/inbox/${first.id}`)).json.decided).toMatchObject({
    by: "Mira",
    note: "Too short.",
  });
  await decide("approve");
  expect((await card()).asking).toEqual({
    kind: "stage",
    stage: "approve",
    stages: ["draft"],
    backTo: "draft",
    later: ["tell"],
  });
  await decide("reject", { to: "draft" });
  expect((await mira("POST", `/runs/${run}/cancel`)).json.error).toBe("Mira cancelled it.");

  const { decisions, timeline } = (await api("GET", `/runs/${run}`)).json;
  expect(decisions.at(-1)).toMatchObject({
    text: expect.stringContaining("Ship it?"),
    stage: "approve",
    to: "draft",
  });
  const checks = timeline[0].branches[0].branches.filter(({ kind }) => kind === "check");
  expect(checks.map(({ by }) => by)).toEqual(["Mira"]);
});

test("a run that is cancelled while it works, and each of its items, names who did it", async () => {
  const { harness, requests, api, as, tokenFor } = await site(
    { ...inbox(1), "jobs/sort.md": front("for-each: inbox/*", "Sort it.") },
    () => ({ fault: "hang" }),
  );
  const running = harness.run();
  await until(() => expect(requests).toHaveLength(1));
  const [{ run }] = (await api("GET", "/runs")).json.runs;
  await as(await tokenFor("Bo", "run"))("POST", `/runs/${run}/cancel`);
  const { error, items } = await running;
  expect([error, items[0].error]).toEqual(["Bo cancelled it.", "Bo cancelled it."]);
});

test("a warning about a check has its command's values and its output", async () => {
  const check = 'checks: [{ command: "sh -c {{ input.test }}", baseline: true }]';
  const stages =
    stage("build", check, "Build.") +
    stage("qa", "review: build", "Look.") +
    stage("approve", "approval: Ship it?");
  const { harness } = await mocked(
    { "jobs/deliver.md": front("inputs: { test: text }", stages) },
    ({ text }) => (text.includes("Look.") ? { json: { findings: [] } } : "Built."),
    "tools: []\nsandbox: off",
  );
  const [{ text }] = (await harness.run("deliver", { input: { test: "echo $((1 + 1)) failing; exit 1" } }))
    .waiting;
  expect(text).toContain('The check `sh -c "echo $((1 + 1)) failing; exit 1"` fails');
  expect(text).toContain("    2 failing\n    Exit code 1.");
});

test("a batch has a total for each stage, and they add up to the run's", async () => {
  const stages = stage("read", "attempts: 1", "Read.") + stage("more", 'when: item.name == "1.txt"', "More.");
  const { harness, api } = await site({ ...inbox(3), "jobs/sort.md": front("for-each: inbox/*", stages) });
  const { run, usage } = await harness.run();
  expect((await api("GET", `/runs/${run}/stages`)).json.stages).toMatchObject([
    { stage: "read", items: 3, passes: 3, usage: { input: 300, output: 60 }, unpriced: ["lab/m"] },
    { stage: "more", items: 1, passes: 1, usage: { input: 100, output: 20 } },
  ]);
  expect(usage).toMatchObject({ input: 400, output: 80 });
});

test("a schedule that cannot start is told until it does, and firings with nothing new can be left out", async () => {
  const keys =
    'for-each: inbox/*\nschedule: "0 9 * * *"\ntimezone: UTC\nreport: report.md\ntables: { orders: { rows: orders.csv, key: po } }';
  const ORDERS = { "orders.csv": "po,amount\n1,2\n" };
  setClock("2027-01-04T08:00:00Z");
  const { root, harness, api, notices } = await site({
    ...inbox(1),
    ...ORDERS,
    "jobs/sort.md": front(keys, "Sort it."),
  });
  const standing = async () => (await api("GET", "/jobs/sort/standing")).json;
  const first = await harness.run();
  await until(() => expect(notices[0]).toMatch(/sort: at 09:00.*\(UTC\)/));
  expect(describeCheck(await harness.check())).toMatch(/^sort +at 09:00.*\(UTC\)$/m);
  expect(await standing()).toMatchObject({ next: "2027-01-04T09:00:00.000Z", misses: [] });

  rmSync(join(root, "orders.csv"));
  setClock("2027-01-04T09:00:30Z");
  const miss = { job: "sort", cause: "schedule", error: expect.stringContaining("orders.csv") };
  await until(async () => expect((await api("GET", "/inbox")).json.misses).toMatchObject([miss]));
  write(root, ORDERS);
  await until(async () =>
    expect(await standing()).toMatchObject({
      next: "2027-01-05T09:00:00.000Z",
      misses: [],
      last: { foundNothing: true },
      report: { run: first.run, path: "report.md" },
    }),
  );
  expect((await api("GET", "/runs")).json.runs).toMatchObject([{ about: "nothing new" }, { run: first.run }]);
  expect((await api("GET", "/runs?empty=hide")).json.runs).toMatchObject([{ run: first.run }]);
});

test("the rounds remember an error only while it recurs", () => {
  const repeats = new Repeats();
  setClock(0);
  expect([repeats.isRepeat("daily", "No key."), repeats.isRepeat("daily", "No key.")]).toEqual([false, true]);
  for (let minute = 1; minute <= 1000; minute++) {
    setClock(minute * 60_000);
    repeats.isRepeat(`run ${minute}`, "It failed.");
    expect(repeats.isRepeat("daily", "No key.")).toBe(true);
  }
  expect(repeats.size).toBe(61);
});
