import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { pitwall, startPitwall } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";
import { front, inbox, mocked, numberOf } from "../support/harness.ts";
import { rounds, serveCommand, served, setClock, until } from "./support.ts";

const HOUR = 3_600_000;
const scheduled = (cron, keys = "") => ({
  "jobs/report.md": front(`schedule: "${cron}"\ntimezone: America/New_York\n${keys}`, "Report."),
});
const startsOf = async (harness) =>
  (await harness.runs()).map(({ started }) => started.slice(0, 16)).reverse();

/** Looks every half hour, a second late, as a server would. */
async function live(servers, from, to) {
  for (let time = Date.parse(from); time <= Date.parse(to); time += HOUR / 2) {
    setClock(time + 1000);
    await Promise.all(servers.map((server) => server.turn()));
  }
}

describe("a schedule", () => {
  test.each([
    ["0 9 * * 1-5", "2027-03-12", "2027-03-16", ["2027-03-12T14:00", "2027-03-15T13:00"]],
    ["30 2 * * *", "2027-03-13", "2027-03-16", ["2027-03-13T07:30", "2027-03-14T07:00", "2027-03-15T06:30"]],
    ["0 9 * * 1-5", "2027-11-05", "2027-11-09", ["2027-11-05T13:00", "2027-11-08T14:00"]],
    ["30 1 * * *", "2027-11-06", "2027-11-09", ["2027-11-06T05:30", "2027-11-07T05:30", "2027-11-08T06:30"]],
  ])("%s fires once a day across the change after %s, with two servers", async (cron, from, to, starts) => {
    const { root, harness, requests } = await mocked(scheduled(cron), () => "Fine.");
    await live([rounds(root), rounds(root)], from, to);
    expect(await startsOf(harness)).toEqual(starts);
    expect(requests).toHaveLength(starts.length);
  });

  test("does not fire again after a restart, and is made up once after three days off", async () => {
    const { root, harness } = await mocked(scheduled("0 9 * * 1-5"), () => "Fine.");
    for (const [from, to] of [
      ["2027-12-06T13:00Z", "2027-12-06T14:00Z"],
      ["2027-12-06T14:00Z", "2027-12-06T16:00Z"],
      ["2027-12-09T20:00Z", "2027-12-10T15:00Z"],
    ]) {
      const server = rounds(root);
      await live([server], from, to);
      await server.runtime.close();
    }
    expect(await startsOf(harness)).toEqual(["2027-12-06T14:00", "2027-12-09T20:00", "2027-12-10T14:00"]);
  });

  test("that is new or changed owes nothing for the past", async () => {
    const { root, harness } = await mocked(scheduled("0 9 * * *"), () => "Fine.");
    const server = rounds(root);
    await live([server], "2027-12-13T20:00Z", "2027-12-14T13:00Z");
    write(root, scheduled("0 7,10 * * *"));
    await live([server], "2027-12-14T13:30Z", "2027-12-14T16:00Z");
    expect(await startsOf(harness)).toEqual(["2027-12-14T15:00"]);
  });

  test("does not overlap its job, and fires when that has ended", async () => {
    let release;
    const held = new Promise((resolve) => {
      release = () => resolve("Fine.");
    });
    const { root, harness, requests } = await mocked(scheduled("* * * * *"), () => held);
    const [one, other] = [rounds(root), rounds(root)];
    for (const time of ["00:59", "01:58", "02:01"]) {
      setClock(`2027-12-15T12:${time}Z`);
      await one.round();
      await other.round();
    }
    await until(() => expect(requests).toHaveLength(1));
    expect(await harness.runs()).toHaveLength(1);
    release();
    await one.idle();
    await other.turn();
    await one.turn();
    expect((await harness.runs()).map(({ status }) => status)).toEqual(["done", "done"]);
  });

  test("of a monitor judges the recent runs", async () => {
    const files = { "jobs/report.md": front('monitor: { schedule: "0 6 * * *" }\ntimezone: UTC', "Report.") };
    const { root, harness } = await mocked(files, () => "Fine.");
    await live([rounds(root)], "2027-12-16T05:00Z", "2027-12-16T07:00Z");
    expect(await harness.runs()).toMatchObject([{ kind: "monitor", name: "report", status: "done" }]);
  });

  test.each([
    ['schedule: "0 9 * *"', /needs five fields/],
    ['schedule: "2027-01-01T09:00:00"', /needs five fields/],
    ['schedule: "0 25 * * *"', /is no schedule.*25/],
    ['schedule: "0 9 31 2 *"', /never comes/],
    ['monitor: { schedule: "daily" }', /is no schedule/],
    ['schedule: "@daily"\ninputs: { task: text }', /"task".*Give it a default/],
    ["schedule: */5 * * * *", /quotes/],
    ["schedule: @daily", /quotes/],
    ["watch: true", /needs a "for-each"/],
  ])("check refuses %s", async (keys, cause) => {
    const root = folder({ "HARNESS.md": front("model: ollama/m", "Help."), "jobs/j.md": front(keys, "Go.") });
    const { code, json } = await pitwall(root, "check", "--json");
    expect([code, json.problems]).toMatchObject([
      2,
      [{ file: "jobs/j.md", line: 2, message: expect.stringMatching(cause) }],
    ]);
  });
});

test("a watch takes a file once it is whole, and nothing twice", async () => {
  const files = { "jobs/j.md": front("for-each: inbox/*\nwatch: true", "Read it."), "inbox/.keep": "" };
  const { root, harness, requests } = await mocked(files, () => "Read.");
  const server = rounds(root);
  await server.turn();
  expect(await harness.runs()).toEqual([]);
  for (let part = 1; part <= 10; part++) {
    appendFileSync(join(root, "inbox/slow.txt"), `Part ${part}.\n`);
    await server.round();
    await sleep(400);
  }
  await server.idle();
  write(root, { "inbox/copy.txt": Array.from({ length: 10 }, (_, n) => `Part ${n + 1}.\n`).join("") });
  await server.turn();
  expect(requests.map(({ text }) => text.includes("Part 10."))).toEqual([true]);
  expect(await harness.runs()).toHaveLength(1);
});

test("a run from the API, too, waits for a file that is still being copied", async () => {
  const { root, requests } = await mocked(
    { "jobs/j.md": front("for-each: inbox/*", "Read it."), "inbox/a.txt": "Half" },
    () => "Read.",
  );
  const { api } = await served(root);
  await api("POST", "/jobs/j/runs");
  await sleep(500);
  appendFileSync(join(root, "inbox/a.txt"), " and the rest.");
  await until(() => expect(requests).toHaveLength(1));
  expect(requests[0].text).toContain("Half and the rest.");
});

test("an exclusive watch goes on to the next item when the first has been approved", async () => {
  const files = {
    "jobs/j.md": front("for-each: inbox/*\nwatch: true\nexclusive: true\napproval: Go?"),
    ...inbox(2),
  };
  const { root, harness } = await mocked(files, () => "");
  const server = rounds(root);
  for (const _ of [1, 2]) await server.turn();
  expect(await harness.runs()).toMatchObject([{ status: "waiting" }]);
  await harness.approve((await harness.inbox())[0].id);
  await server.turn();
  expect(await harness.inbox()).toMatchObject([{ key: "inbox/1.txt" }]);
});

test("a server does not keep trying an ending that has failed", async () => {
  const reply = ({ text }) => (text.includes("Wrap up.") ? { status: 400 } : "Hello.");
  const { root, harness, requests } = await mocked(
    { "jobs/end.md": "Wrap up." },
    reply,
    "tools: []\non-end: end",
  );
  const chat = await harness.chat();
  await chat.say("Hi.");
  expect((await chat.end()).status).toBe("failed");
  const calls = requests.length;
  await rounds(root).turn();
  expect(requests).toHaveLength(calls);
});

test("a server takes up a changed harness, and keeps the last good one while it is broken", async () => {
  const { root, requests } = await mocked(scheduled("0 * * * *"), () => "Fine.");
  const server = rounds(root);
  await live([server], "2028-01-03T11:30Z", "2028-01-03T11:30Z");
  write(root, { "jobs/report.md": front("shedule: x", "Broken.") });
  await live([server], "2028-01-03T12:00Z", "2028-01-03T12:30Z");
  write(root, { "jobs/report.md": scheduled("0 * * * *")["jobs/report.md"].replace("Report.", "Mended.") });
  await live([server], "2028-01-03T13:00Z", "2028-01-03T13:00Z");
  expect(requests.map(({ messages }) => messages[0].text)).toEqual(["Report.", "Mended."]);
  expect(server.notices.filter((text) => /last good one.*jobs.report.md:2/s.test(text))).toHaveLength(1);
});

test.each(["SIGKILL", "SIGTERM"])(
  "after %s the next server finishes the run, and repeats no recorded call",
  async (signal) => {
    let isStuck = true;
    const { root, harness, requests } = await mocked(
      { "jobs/j.md": front("for-each: inbox/*", "Read it."), ...inbox(3) },
      (request) => (isStuck && numberOf(request) === 1 ? { fault: "hang" } : "Read."),
    );
    const { child, url, token } = await serveCommand(root);
    await fetch(`${url}/api/jobs/j/runs`, { method: "POST", headers: { authorization: `Bearer ${token}` } });
    await until(() => expect(requests).toHaveLength(2));
    child.kill(signal);
    await until(async () => expect(await harness.runs()).toMatchObject([{ interrupted: true }]));
    isStuck = false;
    await rounds(root).turn();
    expect(await harness.runs()).toMatchObject([{ status: "done" }]);
    expect(requests.map(numberOf)).toEqual([0, 1, 1, 2]);
  },
);

describe("a server leaves alone a run", () => {
  const TELLING = `tools: []\nnotify: [{ command: 'echo "$PITWALL_TEXT" >> told.txt' }]`;

  async function killed(...flags) {
    const made = await mocked({ "jobs/j.md": "Work." }, () => ({ fault: "hang" }), TELLING);
    const { child, ended } = startPitwall(made.root, ["run", ...flags]);
    await until(() => expect(made.requests).toHaveLength(1));
    child.kill("SIGKILL");
    await ended;
    return made;
  }

  test("that ten processes have died on", async () => {
    const { root, harness, requests } = await killed();
    const server = rounds(root);
    await (await server.runtime.store.open()).database.query("UPDATE runs SET deaths = 10");
    await server.turn();
    expect(await harness.runs()).toMatchObject([
      { status: "failed", error: expect.stringContaining("10 processes") },
    ]);
    await server.turn();
    expect(readFileSync(join(root, "told.txt"), "utf8")).toMatch(/^[^\n]*The job j has failed[^\n]*\n$/);
    expect(requests).toHaveLength(1);
  });

  test("that began in another workspace than its own", async () => {
    const { root, harness, requests } = await killed("--workspace", folder({}));
    await rounds(root, { workspace: folder({}) }).turn();
    expect(await harness.runs()).toMatchObject([{ interrupted: true }]);
    expect(requests).toHaveLength(1);
  });
});

describe("run --due", () => {
  test("makes no store without --new, and runs nothing twice", async () => {
    const { root, requests } = await mocked(scheduled("0 9 1 1 *"), () => "Fine.");
    expect(await pitwall(root, "run", "--due")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--new"),
    });
    expect(existsSync(join(root, ".pitwall"))).toBe(false);
    await pitwall(root, "token", "add", "Someone");
    expect((await pitwall(root, "run", "--due")).code).toBe(2);
    const both = await Promise.all([1, 2].map(() => pitwall(root, "run", "--due", "--new", "--json")));
    expect(both.flatMap(({ json }) => json.runs)).toMatchObject([{ status: "done", output: "Fine." }]);
    expect(await pitwall(root, "run", "--due")).toMatchObject({ code: 0, stdout: "Nothing is due.\n" });
    expect(requests).toHaveLength(1);
  });

  test.each([
    ["fails", "", 1],
    ["waits", "approval: Go?", 3],
    ["is blocked", "checks: [{ matches: never }]", 4],
  ])("does not report success for a run that %s", async (_, keys, code) => {
    const { root } = await mocked(scheduled("@daily", keys), () => (code === 1 ? { status: 500 } : "Fine."));
    expect((await pitwall(root, "run", "--due", "--new")).code).toBe(code);
  });

  test("still owes a run that could not start", async () => {
    const files = scheduled("@daily", "inputs: { notes: { type: file, default: notes.md } }");
    const { root, harness } = await mocked(files, () => "Fine.");
    expect(await pitwall(root, "run", "--due", "--new")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("notes.md"),
    });
    write(root, { "notes.md": "Here." });
    expect(await harness.runDue()).toMatchObject({ runs: [{ status: "done" }], problems: [] });
  });
});
