import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { recordDecision } from "../../src/results/decide-shown.ts";
import { rescore } from "../../src/results/rescore.ts";
import { sheetOf } from "../../src/results/sheet.ts";
import { trendOf } from "../../src/results/trend.ts";
import { resumes, scored, screening } from "../evals/support.ts";
import { rounds } from "../serve/support.ts";
import { write } from "../support/folder.ts";
import { front, inbox, mocked, numberOf, open, RESUME, stage } from "../support/harness.ts";
import { job, piped } from "../support/pipeline.ts";

const REPORT = 'report: { template: context/report.md, to: "out/report.md" }';
const LISTING = {
  "context/report.md":
    "{% for i in items %}{{ i.name }}\n{% endfor %}{% for p in problems %}! {{ p.name }}\n{% endfor %}",
};
const read = (root, path) => readFileSync(join(root, path), "utf8");
const rowsOf = async (harness) => (await harness.results(undefined, { sort: "item" })).results;
const decide = (runtime, run, verdict, note, seen) =>
  recordDecision(runtime, run, { verdict, note, seen, by: "Bo" });

describe("two items with one path", () => {
  const drafting = (keys, concurrency) => ({
    "people.csv": "id,name\n1,Jo Smith\n2,Jo Smith\n",
    "jobs/j.md": front(
      `for-each: { rows: people.csv, key: id }\nconcurrency: ${concurrency}`,
      stage("draft", `writes: "drafts/{{ item.fields.name }}.md"\n${keys}`, "Draft."),
    ),
  });
  const draft = ({ text }) => `For ${/id: (\d)/.exec(text)[1]}.`;

  test.each([1, 2])("never share it unawares, at a concurrency of %i", async (concurrency) => {
    const { root, harness } = await mocked(drafting("", concurrency), draft);
    expect((await harness.check()).problems[0].message).toMatch(/Two items could get the same path/);
    const { items } = await harness.run();
    const [done, blocked] = ["done", "blocked"].map((wanted) =>
      items.find(({ status }) => status === wanted),
    );
    expect(blocked.error).toMatch(
      new RegExp(`drafts/Jo Smith.md (was written for|is in use by) ${done.key}`),
    );
    expect(read(root, "drafts/Jo Smith.md")).toContain(`For ${done.key}.`);
  });

  test.each([
    ["overwrite: false", ["Jo Smith-2.md", "Jo Smith.md"]],
    ["overwrite: true", ["Jo Smith.md"]],
  ])("both finish with %s", async (keys, files) => {
    const { root, harness } = await mocked(drafting(keys, 1), draft);
    expect((await harness.check()).problems).toEqual([]);
    expect((await harness.run()).status).toBe("done");
    expect(readdirSync(join(root, "drafts")).sort()).toEqual(files);
  });
});

describe("scoring again", () => {
  async function scoredOnce() {
    const model = { answer: scored(true) };
    const made = await mocked({ ...screening(), ...resumes(0, 2) }, () => model.answer);
    await made.harness.run();
    return { ...made, model, runtime: rounds(made.root).runtime, before: await rowsOf(made.harness) };
  }

  test("leaves the old result until the new one is done", async () => {
    const { harness, model, runtime, before } = await scoredOnce();
    model.answer = { status: 400 };
    const failed = await rescore(
      runtime,
      "screen",
      before.map(({ run }) => run),
    );
    expect(failed.status).toBe("failed");
    expect(await rowsOf(harness)).toEqual(before);
    await harness.cancel(failed.run);
    expect(await rowsOf(harness)).toEqual(before);
    model.answer = scored(false);
    await harness.run("screen", { again: true });
    expect((await rowsOf(harness)).map(({ total }) => total)).toEqual([6, 6]);
  });

  test("keeps each decision and note, under the earlier link too, and counts an item once in the trend", async () => {
    const { harness, runtime, before } = await scoredOnce();
    await decide(runtime, before[0].run, "maybe", "Thin on figures.", 0);
    await harness.run("screen", { again: true });
    await decide(runtime, (await rowsOf(harness))[0].run, "pass", "", 1);
    expect(await sheetOf(runtime, before[0].run)).toMatchObject({
      replaced: true,
      decisions: [{ verdict: "maybe" }, { verdict: "pass" }],
    });
    const { file } = (await harness.results("screen", { to: join(runtime.folder, "results.csv") })).written;
    expect(readFileSync(file, "utf8")).toContain("Thin on figures.");
    expect((await trendOf(runtime, "screen")).days.map(({ runs }) => runs)).toEqual([2]);
  });

  test("an edited file's earlier row is marked, and can still be decided", async () => {
    const { root, harness, runtime, before } = await scoredOnce();
    write(root, { "inbox/100.txt": `${RESUME}Edited.` });
    await harness.run();
    const rows = await rowsOf(harness);
    expect(rows.filter(({ superseded }) => superseded).map(({ run }) => run)).toEqual([before[0].run]);
    expect((await decide(runtime, before[0].run, "pass", "", 0)).decision.verdict).toBe("pass");
  });

  test("the mark is on whichever version of a file was last replaced", async () => {
    const { root, harness, before } = await scoredOnce();
    const original = readFileSync(join(root, "inbox/100.txt"), "utf8");
    const markedWith = async (text) => {
      write(root, { "inbox/100.txt": text });
      await harness.run();
      return (await rowsOf(harness)).filter(({ superseded }) => superseded).map(({ run }) => run);
    };
    expect(await markedWith(`${RESUME}Edited.`)).toEqual([before[0].run]);
    const edited = (await rowsOf(harness)).find(({ run }) => before.every((row) => row.run !== run));
    expect(await markedWith(original)).toEqual([edited.run]);
    expect(await markedWith(`${RESUME}Edited.`)).toEqual([before[0].run]);
  });
});

describe("after a cancel", () => {
  test("of the job's run, the next run takes its items, but not one that was cancelled by itself", async () => {
    let isUp = false;
    const { harness } = await mocked({ ...inbox(3), "jobs/j.md": front("for-each: inbox/*") }, () =>
      isUp ? "Seen." : { status: 400 },
    );
    const first = await harness.run();
    await harness.cancel(first.items[0].run);
    await harness.cancel(first.run);
    isUp = true;
    expect((await harness.run()).items).toMatchObject([
      { key: "inbox/1.txt", status: "done" },
      { key: "inbox/2.txt", status: "done" },
    ]);
  });

  test("an item keeps the approval that it had, and one that a person rejected stays so", async () => {
    const stages = { gate: "approval: Go on?", last: "attempts: 1" };
    const { harness } = await piped(
      job(stages, "for-each: inbox/*"),
      { last: [{ status: 400 }, "Sent."] },
      inbox(2),
    );
    const first = await harness.run();
    await harness.approve(first.waiting[0].id);
    await harness.reject(first.waiting[1].id);
    await harness.cancel(first.run);
    expect(await harness.run()).toMatchObject({
      status: "done",
      items: [{ key: "inbox/0.txt" }],
      waiting: [],
    });
  });
});

test("a run that was stopped midway goes on as one run, with one report", async () => {
  const files = { ...inbox(5), ...LISTING, "jobs/j.md": front(`for-each: inbox/*\n${REPORT}`) };
  const { root, harness } = await mocked(files, (_, number) => {
    if (number === 2) void harness.close();
    return number === 2 ? { fault: "hang" } : "Seen.";
  });
  const first = await harness.run();
  write(root, { "inbox/5.txt": "It came later." });
  expect(await (await open(root)).run()).toMatchObject({ run: first.run, status: "done" });
  expect(readdirSync(join(root, "out"))).toEqual(["report.md"]);
  expect(read(root, "out/report.md")).toBe("0.txt\n1.txt\n2.txt\n3.txt\n4.txt\n5.txt\n");
});

test("a plain run says that a stopped run with --again left items, and how to finish it", async () => {
  let stopped = false;
  const { root, harness, requests } = await mocked(
    { ...inbox(4), "jobs/j.md": front("for-each: inbox/*") },
    (_, number) => {
      if (number !== 5) return "Seen.";
      stopped = harness.close();
      return { fault: "hang" };
    },
  );
  await harness.run();
  const rescoring = await harness.run("j", { again: true });
  await stopped;
  const notices = [];
  const next = await open(root, { onEvent: (event) => event.type === "notice" && notices.push(event.text) });
  await next.run();
  expect(notices).toContainEqual(expect.stringMatching(`Run ${rescoring.run} was taking every item again`));
  const asked = requests.length;
  expect(await next.resume(rescoring.run)).toMatchObject({ status: "done" });
  expect(requests.length - asked).toBe(2);
  notices.length = 0;
  await next.run();
  expect(notices).toEqual([]);
});

test("a file that is renamed while the run is busy is taken by the next run, and leaves no blocked item", async () => {
  const { root, harness } = await mocked(
    { ...inbox(2), "jobs/j.md": front("for-each: inbox/*") },
    (request) => {
      if (numberOf(request) === 0 && existsSync(join(root, "inbox/1.txt"))) {
        rmSync(join(root, "inbox/1.txt"));
        write(root, { "inbox/moved.txt": "Item number 1." });
      }
      return "Seen.";
    },
  );
  expect((await harness.run()).status).toBe("done");
  await harness.run();
  expect((await rowsOf(harness)).map(({ key, status }) => `${key} ${status}`)).toEqual([
    "inbox/0.txt done",
    "inbox/moved.txt done",
  ]);
});

test("a job without items whose last stage fails still writes its report, and says so in it", async () => {
  const files = { "context/report.md": "Found: {{ stages.find }}" };
  const { harness, read } = await piped(
    job({ find: "attempts: 1", send: "attempts: 1" }, REPORT),
    { send: { status: 400 } },
    files,
  );
  expect(await harness.run()).toMatchObject({ status: "failed", report: "out/report.md" });
  expect(read("out/report.md")).toMatch(
    /not finished: it is failed at the stage send.*Found: Output of find/s,
  );
});
