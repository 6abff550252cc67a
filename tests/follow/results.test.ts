// A job that takes another job's results as its items.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { serveCommand, setClock, until } from "../serve/support.ts";
import { write } from "../support/folder.ts";
import { front, RESUME, stage } from "../support/harness.ts";
import { eml } from "../support/messages.ts";
import { DRAFT, resume, screener, taking } from "./support.ts";

const outputs = ({ items }) => items.map(({ output }) => output);
const ECHO = 'output: "{{ item.key }} {{ result.decision }}"';

test("under serve, a decision gives one draft across a kill and with two servers", async () => {
  let isHanging = true;
  const stages = stage("write", "reads: []", "Write for {{ result.decision }}.") + stage("draft", DRAFT);
  const { root, harness, requests, decide, drafts, runsOf } = await screener(
    { "jobs/reply.md": taking(undefined, "", stages) },
    () => (isHanging ? { fault: "hang" } : "Dear Ada"),
  );
  const letters = () => requests.filter(({ text }) => text.includes("Write for")).length;
  const isSettled = async (count) =>
    expect((await runsOf("reply")).filter(({ status }) => status === "done")).toHaveLength(count);
  await harness.run();
  const first = await serveCommand(root);
  await decide("shortlist");
  await until(() => expect(letters()).toBe(1));
  first.child.kill("SIGKILL");
  await once(first.child, "exit");
  isHanging = false;

  await Promise.all([serveCommand(root), serveCommand(root)]);
  await until(() => isSettled(1));
  expect([drafts().length, letters()]).toEqual([1, 2]);
  await decide("pass");
  await until(() => expect(drafts()).toHaveLength(2));
  await harness.run("screen", { again: true });
  await decide("pass");
  await sleep(2500);

  // A second draft with the same words would hide behind the first, so the items and the calls are counted too.
  const { results } = await harness.results("reply");
  expect([drafts().length, letters(), results.map(({ status }) => status)]).toEqual([2, 3, ["done", "done"]]);
  expect(
    drafts()
      .map((text) => /It is (\w+)/.exec(text)[1])
      .sort(),
  ).toEqual(["pass", "shortlist"]);
}, 90_000);

test("the item is the original, templates see the result, and a draft answers in the thread", async () => {
  const shown = [
    "item.key",
    "item.mail.from",
    "item.documents.size",
    "result.stages.screen.scores.ownership.score",
  ];
  const more = ["verdict", "total", "decision", "note", "by", "sure", "duplicates"].map(
    (name) => `result.${name}`,
  );
  const output = [...shown, ...more].map((name) => `{{ ${name} }}`).join("|");
  const { harness, decide, drafts } = await screener({
    "jobs/reply.md": taking(undefined, `output: "${output}"\n${DRAFT}`),
    "inbox/mail.eml": await eml({ attachments: [{ filename: "cv.txt", content: resume("Bo") }] }),
  });
  await harness.run();
  expect((await harness.run("reply")).items).toEqual([]);
  await decide("maybe", "inbox/mail.eml", "Call first.");
  expect(outputs(await harness.run("reply"))).toEqual([
    "inbox/mail.eml|ada@example.com|2|5|shortlist|10|maybe|Call first.|Maya||[]",
  ]);
  expect(drafts()).toEqual([expect.stringContaining("In-Reply-To: <one@example.com>")]);
  await expect(harness.run("reply", { items: [{ name: "a", text: "b" }] })).rejects.toThrow("takes results");
});

test("a decision that comes back is new only for a job that took another in between", async () => {
  const { harness, decide } = await screener({
    "jobs/all.md": taking(undefined, ECHO, "Go."),
    "jobs/invite.md": taking('result.decision == "shortlist"', ECHO, "Go."),
  });
  await harness.run();
  const taken = [];
  for (const verdicts of [["shortlist"], ["pass"], ["shortlist"], ["maybe", "shortlist"]]) {
    for (const verdict of verdicts) await decide(verdict);
    taken.push([(await harness.run("all")).items.length, (await harness.run("invite")).items.length]);
  }
  expect(taken).toEqual([
    [1, 1],
    [1, 0],
    [1, 0],
    [0, 0],
  ]);
  expect(outputs(await harness.run("all", { again: true }))).toEqual(["inbox/ada.txt shortlist"]);
});

test.each(["approve", "run"])(
  "an item that waits is withdrawn when its decision changes, found by %s",
  async (verb) => {
    const stages = stage("ask", "approval: Invite?") + stage("draft", DRAFT);
    const { harness, decide, drafts } = await screener({
      "jobs/invite.md": taking('result.decision == "shortlist"', "", stages),
    });
    await harness.run();
    await decide("shortlist");
    const { waiting, items } = await harness.run("invite");
    await decide("pass");
    await (verb === "approve" ? harness.approve(waiting[0].id) : harness.run("invite"));
    expect(await harness.show(items[0].run)).toMatchObject({
      status: "cancelled",
      error: expect.stringContaining("decision"),
    });
    expect([drafts(), await harness.inbox()]).toEqual([[], []]);

    await decide("shortlist");
    await harness.approve((await harness.run("invite")).waiting[0].id);
    expect(drafts()).toHaveLength(1);
  },
);

test("an item that failed is not tried again with its old decision", async () => {
  let isDown = true;
  const { harness, decide } = await screener({ "jobs/reply.md": taking(undefined, ECHO, "Go.") }, () =>
    isDown ? { status: 500, message: "Down" } : "Done.",
  );
  await harness.run();
  await decide("shortlist");
  expect((await harness.run("reply")).status).toBe("failed");
  await decide("pass");
  isDown = false;
  const { status, items } = await harness.run("reply");
  expect([status, items.flatMap(({ output }) => output ?? [])]).toEqual(["done", ["inbox/ada.txt pass"]]);
});

test("nil stops nothing, and neither a superseded nor an unfinished result is taken", async () => {
  const scoring = stage("score", "rubric: context/rubric.md\nwhen: item.name != 'skip.txt'", "Score it.");
  const { root, harness } = await screener({
    "jobs/screen.md": front("for-each: inbox/*", scoring),
    "jobs/high.md": taking("result.total >= 8 or result.decision > 1", 'output: "{{ item.text }}"', "Go."),
    "jobs/deep.md": taking('result.stages.score.total < 99 or item.name == "skip.txt"', ECHO, "Go."),
    "inbox/skip.txt": "Not scored.",
    "inbox/empty.txt": "",
  });
  await harness.run();
  write(root, { "inbox/ada.txt": `${RESUME}Edited.` });
  await harness.run();
  expect(outputs(await harness.run("high"))).toEqual([expect.stringContaining("Edited.")]);
  expect((await harness.run("deep")).items.map(({ key }) => key)).toEqual([
    "inbox/ada.txt",
    "inbox/skip.txt",
  ]);
});

test("an idle watch reads no result, even while other jobs write to the store", async () => {
  const { harness, server, decide, drafts } = await screener({
    "jobs/reply.md": taking(),
    "jobs/other.md": "Go.",
  });
  await harness.run("screen");
  await server.turn();
  const spy = vi.spyOn((await server.runtime.store.open()).database, "query");
  const statements = () => spy.mock.calls.map(([statement]) => statement).join("\n");
  await harness.run("other");
  setClock(Date.now() + 1000);
  await server.turn();
  expect(spy.mock.calls.map(([, value]) => value)).toContain("results screen");
  // Each run that is read looks up its own row, to see whether it is withheld.
  expect(statements()).not.toMatch(/FROM results(?! WHERE results.origin = COALESCE\(runs)/);
  await decide("pass");
  setClock(Date.now() + 1000);
  await server.turn();
  expect(drafts()).toHaveLength(1);
});

test("forget erases what followed, even of an item too short to be recognised", async () => {
  const { harness } = await screener({
    "rows.csv": "id,text\n1,Hi\n2,Ho\n",
    "jobs/a.md": front("for-each: { rows: rows.csv, key: id }", "Go."),
    "jobs/b.md": front('for-each: { results: a }\noutput: "{{ item.fields.text }}"', "Go."),
    "jobs/c.md": front("for-each: { results: b }", "Go."),
  });
  const runs = [];
  for (const job of ["a", "b", "c"]) runs.push(await harness.run(job));
  expect(outputs(runs[1])).toEqual(["Hi", "Ho"]);
  expect((await harness.forget("a", "1")).erased).toEqual(runs.map(({ items }) => items[0].run));
  expect((await harness.results("c")).results.map(({ key }) => key)).toEqual(["2"]);
});

test("a case of such a job has the result that it writes out, or else the one with which a run took its item", async () => {
  const saying = taking("result.decision != nil", "", "Say that it is {{ result.decision }}.");
  const { harness, root, decide, read } = await screener({ "jobs/reply.md": saying }, ({ text }) =>
    /it is (\w*)/.exec(text)[1].toUpperCase(),
  );
  await harness.run("screen");
  await decide("shortlist");
  const [added] = await harness.addCases((await harness.run("reply")).run);
  const expecting = (output, keys) => front(`${keys}\nexpect: { output: ${output} }`);
  expect(read(added)).toMatch(/result:\n.* {2}decision: shortlist\n/s);
  write(root, {
    [added]: read(added).replace("\nitem:", "\nexpect: { output: SHORTLIST }\nitem:"),
    "evals/reply/named.md": expecting("SHORTLIST", "item: inbox/ada.txt"),
    "evals/reply/written.md": expecting("PASS", "text: Hello.\nresult: { decision: pass }"),
  });
  const { cases } = (await harness.eval("reply", { repeats: 1 })).output;
  expect(cases.map(({ passed }) => passed)).toEqual([1, 1, 1]);
});
