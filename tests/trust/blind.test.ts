import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadFolder } from "../../src/harness/load-folder.ts";
import { loosening } from "../../src/proposals/loosening.ts";
import { runAsShown } from "../../src/records/withheld.ts";
import { ROUTES } from "../../src/server/app.ts";
import { receiver, rounds, served, setClock, until } from "../serve/support.ts";
import { pitwall } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";
import { front, stage } from "../support/harness.ts";
import { decideAll, job, RUBRIC, rowsOf, scored, screening } from "./support.ts";

const ALL = "{ agree: 90%, check: 100% }";
/** The model's reason, and the total that this weight gives its score. */
const SECRET = /reason of the model|14002|0\.777/;
const WEIGHTED = { "context/rubric.md": RUBRIC.replace("verdicts:", "weights: { fit: 7001 }\nverdicts:") };
const answering = () => scored(2, { 2: 0.777, 0: 0.223 });

test("about the share that is asked for is drawn, and an item that was shown is not drawn when it is scored again", async () => {
  const { harness, root } = await screening(120, { "jobs/screen.md": job("{ check: 25% }") });
  await harness.run();
  const drawn = (await harness.inbox()).map(({ key }) => key).sort();
  expect([drawn.length > 8, drawn.length < 56]).toEqual([true, true]);
  write(root, { "jobs/screen.md": job(ALL) });
  await harness.run("screen", { again: true });
  expect((await harness.inbox()).map(({ key }) => key).sort()).toEqual(drawn);
  write(root, { "jobs/screen.md": job("") });
  expect([(await rowsOf(harness)).filter(({ verdict }) => !verdict), await harness.inbox()]).toEqual([
    [],
    [],
  ]);
});

test("no route, filter, event or report gives the verdict away until a person has decided", async () => {
  const follower = front("for-each: { results: screen }", "Say hello.");
  const { root, harness } = await screening(
    1,
    { ...WEIGHTED, "jobs/screen.md": job(ALL, "report: report.html"), "jobs/next.md": follower },
    answering,
  );
  const { api, url, token } = await served(root);
  const stream = await fetch(`${url}/api/events`, { headers: { authorization: `Bearer ${token}` } });
  const chunks = [];
  const events = () => Buffer.concat(chunks).toString();
  stream.body.pipeTo(new WritableStream({ write: (bytes) => void chunks.push(bytes) })).catch(() => {});
  const started = await api("POST", "/jobs/screen/runs", { wait: true });
  const [{ run }] = started.json.items;
  await until(() => expect(events()).toContain('"type":"item"'));

  async function leaks() {
    const paths = ROUTES.filter(
      ({ method, gives }) => method === "get" && gives !== "text/event-stream",
    ).flatMap(({ path }) =>
      [run, started.json.run].map((id) => path.replace(/\{(run|id)\}/, id).replace("{job}", "screen")),
    );
    const found = [];
    for (const path of new Set(paths)) if (SECRET.test((await api("GET", path)).text)) found.push(path);
    for (const query of ["verdict=call", "sure=false", 'where={"fit":"2"}', 'where={"total":"1.."}'])
      if ((await api("GET", `/jobs/screen/results?${query}`)).json.results.length > 0) found.push(query);
    return [...found, ...(SECRET.test(readFileSync(join(root, "report.html"), "utf8")) ? ["report"] : [])];
  }
  expect([await leaks(), SECRET.test(started.text + events())]).toEqual([[], false]);
  expect((await api("GET", `/results/${run}`)).json).toMatchObject({
    withheld: true,
    verdict: null,
    source: { text: expect.stringContaining("applicant 0") },
  });
  expect((await api("POST", `/results/${run}/calibrate`, { feedback: "No." })).status).toBe(409);
  expect((await harness.run("next")).items).toEqual([]);
  await expect(harness.audit("screen")).rejects.toThrow();

  const { json } = await api("POST", `/results/${run}/decisions`, { verdict: "pass" });
  expect(json).toMatchObject({
    withheld: false,
    verdict: "call",
    decision: { verdict: "pass", blind: true },
  });
  expect(await leaks()).toEqual(
    expect.arrayContaining([
      `/results/${run}`,
      `/runs/${run}`,
      "/jobs/screen/results.csv",
      "verdict=call",
      "sure=false",
      "report",
    ]),
  );
  // Changing one's mind in sight of the verdict does not change the blind decision.
  await api("POST", `/results/${run}/decisions`, { verdict: "call", seen: 1 });
  expect((await api("GET", "/jobs/screen/agreement")).json).toMatchObject({
    decided: 1,
    agreed: 0,
    waiting: 0,
  });
});

test("the terminal withholds it too, and an answer in the inbox is a blind decision", async () => {
  const report = "report: { template: context/report.md, to: report.md }";
  const template =
    "{% for item in items %}{{ item.output.total }}{% endfor %}{% for item in problems %}{{ item.error }}{% endfor %}";
  const { root, harness } = await screening(
    1,
    { ...WEIGHTED, "jobs/screen.md": job(ALL, report), "context/report.md": template },
    answering,
  );
  const said = async (...args) => Object.values(await pitwall(root, ...args)).join("\n");
  expect(await said("run")).toMatch(/withheld for a blind check/);
  const [{ id, kind, run }] = await harness.inbox();
  expect([kind, readFileSync(join(root, "report.md"), "utf8")]).toEqual([
    "check",
    expect.stringContaining("blind check"),
  ]);
  expect((await said("show", run)) + (await said("results"))).not.toMatch(SECRET);
  await expect(harness.approve(id)).rejects.toThrow("Answer it with your verdict");
  await expect(harness.answer(id, "hire")).rejects.toThrow("is no verdict of this job");

  const answers = await Promise.allSettled([
    harness.answer(id, "Call", { by: "Ines" }),
    harness.answer(id, "pass", { by: "Omar" }),
  ]);
  expect(answers.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  expect(readFileSync(join(root, "report.md"), "utf8")).toContain("14002");
  expect(await said("agreement")).toMatch(
    /Of 1 that you decided blind, it matched [01]\..*it needs about \d+ more blind decisions/,
  );
});

test("a check comes before an approval that would show the verdict, and a blocked item is not checked", async () => {
  const gated = front(
    `for-each: inbox/*\ntrust: ${ALL}`,
    stage("score", "rubric: context/rubric.md") + stage("gate", "approval: Go on?"),
  );
  const { harness } = await screening(2, { ...WEIGHTED, "jobs/screen.md": gated }, ({ text }) =>
    text.includes("applicant 0") ? answering() : "No.",
  );
  const { waiting, items } = await harness.run();
  expect(items.map(({ status, withheld }) => [status, withheld])).toEqual([
    ["waiting", true],
    ["blocked", false],
  ]);
  expect([waiting, await harness.inbox()]).toMatchObject([[{ kind: "check" }], [{ kind: "check" }]]);
  expect((await harness.answer(waiting[0].id, "call")).waiting).toMatchObject([
    { kind: "approval", text: expect.stringMatching(SECRET) },
  ]);
});

test("a gate, a new case and a calibration do not give the verdict away", async () => {
  const gate = 'fail-if: stages.screen.verdict == "call"';
  const { root, harness } = await screening(2, { "jobs/screen.md": job(ALL, gate) }, answering);
  expect((await harness.check()).problems).toMatchObject([
    { severity: "warning", message: expect.stringContaining('"fail-if" could give away') },
  ]);
  const { run, items } = await harness.run();
  await harness.decide("screen", "0", "call");
  const hidden = items[1].run;
  expect(runAsShown(await harness.show(run))).toMatchObject({
    failedIf: expect.any(String),
    items: [{ failedIf: expect.any(String) }, { failedIf: undefined }],
  });
  expect(runAsShown(await harness.show(hidden)).failedIf).toBeUndefined();

  for (const name of [hidden, "1.txt"])
    await expect(harness.calibrate("screen", name, "No.")).rejects.toThrow("waits for a blind check");
  await expect(harness.addCases(hidden)).rejects.toThrow("waits for a blind check");
  await harness.addCases(run);
  expect(readdirSync(join(root, "evals/screen"))).toEqual(["0.md"]);
});

test("check warns of a stage that runs only for some choices, and not of one that asks whether they are sure", async () => {
  const stages = [
    stage("sort", "fields: { kind: [bill, letter] }"),
    stage("pay", 'approval: Pay?\nwhen: stages.sort.kind == "bill"'),
    stage("look", "approval: Right?\nwhen: stages.sort.sure != true"),
  ];
  const sorting = front(`for-each: inbox/*\ntrust: ${ALL}`, stages.join(""));
  const { harness } = await screening(0, { "jobs/screen.md": sorting });
  const messages = (await harness.check()).problems.map(({ message }) => message);
  expect(messages.filter((text) => text.includes("give away"))).toEqual([
    expect.stringContaining("The stage pay"),
  ]);
});

test("once a check has shown the verdict, no later decision on that item is blind", async () => {
  const made = await screening(1, { "jobs/screen.md": job(ALL) }, answering);
  await made.harness.run();
  await made.harness.decide("screen", "0", "pass");
  const { recorded } = await decideAll(made, [0, 1], { cells: () => "call" });
  expect([recorded[0].decision.verdict, recorded[0].decision.blind]).toEqual(["call", undefined]);
  expect((await decideAll(made, [0, 1], { cells: () => "call" })).unchanged).toBe(1);
  expect((await made.harness.agreement("screen")).output).toMatchObject({ decided: 1, agreed: 0 });
});

test("agreement counts the checks that the inbox has, and so not those of a cancelled run", async () => {
  const stages = stage("score", "rubric: context/rubric.md") + stage("gate", "approval: Go on?");
  const gated = front(`for-each: inbox/*\ntrust: ${ALL}`, stages);
  const { harness } = await screening(2, { "jobs/screen.md": gated }, answering);
  const counts = async () => [(await harness.inbox()).length, (await harness.agreement()).output.waiting];
  const { run } = await harness.run();
  expect(await counts()).toEqual([2, 2]);
  await harness.cancel(run);
  expect(await counts()).toEqual([0, 0]);
  await harness.run();
  expect(await counts()).toEqual([2, 2]);
});

test("a proposal that drops a gate or the blind checks says that it loosens the harness", async () => {
  const load = async (...keys) => {
    const files = { "HARNESS.md": "You help.", "context/rubric.md": RUBRIC, "jobs/screen.md": job(...keys) };
    return (await loadFolder(folder(files), [], new Set())).harness;
  };
  const before = await load(ALL, "fail-if: stages.screen.total < 1");
  expect(loosening(before, await load("{ agree: 90%, check: 0% }"), [])).toEqual([
    "It drops or changes the gate `stages.screen.total < 1` of the job screen.",
    "It drops or changes the blind check of 100% of the results of the job screen.",
  ]);
});

test("people are reminded of a blind check that has waited for a day", async () => {
  const hook = await receiver();
  const keys = `tools: []\nnotify: [{ webhook: "${hook.url}" }]`;
  const { root, harness } = await screening(1, { "jobs/screen.md": job(ALL) }, answering, keys);
  await harness.run();
  setClock(Date.now() + 25 * 3_600_000);
  await rounds(root).turn();
  expect(hook.bodies).toMatchObject([{ text: expect.stringContaining("1 thing still waits for a person.") }]);
});
