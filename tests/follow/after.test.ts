// A job that runs after another.
import { expect, test } from "vitest";
import { runJob } from "../../src/control/start-job.ts";
import { setClock, until } from "../serve/support.ts";
import { pitwall, startPitwall } from "../support/cli.ts";
import { write } from "../support/folder.ts";
import { front, open, RESUME, stage } from "../support/harness.ts";
import { resume, screener } from "./support.ts";

const SUMMARY = { "jobs/summary.md": front("after: screen", "Sum it up.") };
const statuses = (runs) => runs.map(({ status }) => status);

test("it runs once for each ending with something new, and so does a job that follows it", async () => {
  const { root, harness, runsOf } = await screener({
    ...SUMMARY,
    "jobs/last.md": front("after: summary", "Go."),
  });
  const counts = async () => [(await runsOf("summary")).length, (await runsOf("last")).length];
  expect((await harness.run()).name).toBe("screen");
  expect(await counts()).toEqual([1, 1]);
  await harness.run();
  await harness.run("screen", { items: [{ name: "same.txt", text: RESUME }] });
  write(root, { "inbox/empty.txt": "" });
  expect((await harness.run()).status).toBe("blocked");
  expect(await counts()).toEqual([1, 1]);
  write(root, { "inbox/bo.txt": resume("Bo"), "inbox/broken.pdf": "x" });
  expect((await harness.run()).status).toBe("blocked");
  expect(await counts()).toEqual([2, 2]);
});

test("a run that waits has not ended, and the last approval ends it", async () => {
  const { harness, runsOf } = await screener({
    ...SUMMARY,
    "jobs/screen.md": front("for-each: inbox/*", stage("ask", "approval: Fine?")),
    "inbox/bo.txt": resume("Bo"),
  });
  const { waiting } = await harness.run();
  await harness.approve(waiting[0].id);
  expect(await runsOf("summary")).toEqual([]);
  await harness.approve(waiting[1].id);
  expect(statuses(await runsOf("summary"))).toEqual(["done"]);
});

test("a failed run starts nothing until it is resumed", async () => {
  let isDown = true;
  const { harness, runsOf } = await screener({ ...SUMMARY, "jobs/screen.md": "Go." }, () =>
    isDown ? { status: 400, message: "No" } : "Done.",
  );
  const { run } = await harness.run();
  expect(await runsOf("summary")).toEqual([]);
  isDown = false;
  await harness.resume(run);
  await harness.resume(run);
  expect(statuses(await runsOf("summary"))).toEqual(["done"]);
});

test("what is owed outlives its process, and only one of several takes it", async () => {
  const { root, harness, server, runsOf } = await screener(SUMMARY);
  // This ends the run and does nothing more, as a process that died at that moment would.
  await runJob(server.runtime, "screen", {});
  expect(await runsOf("summary")).toEqual([]);
  await Promise.all([server.turn(), harness.runDue(), (await open(root)).run()]);
  await server.turn();
  expect(statuses(await runsOf("summary"))).toEqual(["done"]);
});

test("a server's schedule and run --due lead to it, and a rehearsal does not", async () => {
  const { harness, server, runsOf } = await screener({
    ...SUMMARY,
    "jobs/screen.md": front("schedule: '* * * * *'", "Go."),
    "evals/screen/one.md": front("checks: [matches: Done]"),
  });
  expect((await harness.eval("screen", { repeats: 1 })).status).toBe("done");
  expect(await runsOf("summary")).toEqual([]);
  expect((await harness.runDue()).runs.map(({ name }) => name)).toEqual(["screen", "summary"]);
  setClock(Date.now() + 61_000);
  await server.turn();
  await server.turn();
  expect(statuses(await runsOf("summary"))).toEqual(["done", "done"]);
});

test("a follower that cannot start stays due, and the person is told", async () => {
  const table = "after: screen\ntables: { t: { rows: t.csv, key: id } }";
  const { root, runsOf } = await screener({ "jobs/summary.md": front(table, "Go.") });
  const notices = [];
  const harness = await open(root, { onEvent: ({ type, text }) => type === "notice" && notices.push(text) });
  expect((await harness.run()).status).toBe("done");
  expect(notices.join()).toContain("summary could not start, and stays due");
  write(root, { "t.csv": "id,n\n1,2\n" });
  await harness.run();
  expect(statuses(await runsOf("summary"))).toEqual(["done"]);
});

test("the command runs it and says so, and the next command finishes it after a kill", async () => {
  let isHanging = true;
  const { root, requests, runsOf } = await screener(SUMMARY, () => (isHanging ? { fault: "hang" } : "Done."));
  const { child, ended } = startPitwall(root, ["run"]);
  await until(() => expect(requests.at(-1).text).toContain("Sum it up."));
  child.kill("SIGKILL");
  expect((await ended).stderr).toContain("The job summary runs now, after screen.");
  isHanging = false;
  const { code, stderr, json } = await pitwall(root, "run", "--json");
  expect([code, json.name, json.items]).toEqual([0, "screen", []]);
  expect(stderr).toMatch(/Run \w+ of summary: done/);
  expect(statuses(await runsOf("summary"))).toEqual(["done"]);
});
