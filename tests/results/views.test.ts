import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { served } from "../serve/support.ts";
import { write } from "../support/folder.ts";
import { front, RESUME, RUBRIC } from "../support/harness.ts";
import { byKey, invoice, invoices, resumes, sheetIn, tickets } from "./support.ts";

const names = async (harness, query) =>
  (await harness.results(undefined, query)).results.map(({ name }) => name);

test("a table is ranked by the job's own order of verdicts, then by total", async () => {
  const { root, harness } = await resumes();
  await harness.run();
  expect(await names(harness, { sort: "verdict" })).toEqual(["b-ada.txt", "a-bob.txt", "c-empty.pdf"]);
  await harness.decide("screen", "a-bob", "shortlist");
  await harness.decide("screen", "b-ada", "maybe");
  expect(await names(harness, { sort: "decision" })).toEqual(["a-bob.txt", "b-ada.txt", "c-empty.pdf"]);
  expect(await names(harness, { where: { total: "7.." } })).toEqual(["b-ada.txt"]);
  expect(await names(harness, { where: { "proof-of-results": "..3" } })).toEqual(["a-bob.txt"]);

  write(root, { "context/rubric.md": RUBRIC.replace("shortlist", "invite") });
  expect(await names(harness, { sort: "verdict" })).toEqual(["a-bob.txt", "b-ada.txt", "c-empty.pdf"]);
});

test("a search takes words in any order, from the name and the text, and not from the job's folder", async () => {
  const { harness } = await resumes("", {
    "jobs/screen.md": front("for-each: inbox/**/*\nrubric: context/rubric.md", "Score it."),
    "inbox/2025/cv.txt": `${RESUME}Zoë O’Neil writes C++ (zoe.oneil@example.com) in 東京都. 100%_sure`,
    "inbox/2026/cv.txt": `${RESUME}Canada`,
  });
  await harness.run();
  const found = (search) => names(harness, { search, sort: "item" });
  expect(await found("okafor ADA bob")).toEqual(["a-bob.txt"]);
  for (const search of ["zoe o'neil", "c++", "oneil@example.com", "京都", "100%", "2025/cv", "inbox/2025"])
    expect(await found(search), search).toEqual(["2025/cv.txt"]);
  for (const search of ["inbox", "anada", "1%0", "zoe canada"])
    expect(await found(search), search).toEqual([]);
  await expect(found("a ".repeat(21))).rejects.toThrow("at most 20 words");
});

test("any column sorts and filters: a choice in its own order, a row's cell, a number and a date", async () => {
  const { harness } = await tickets();
  await harness.run();
  expect(await names(harness, { sort: "priority" })).toEqual(["2026/17", "2026/3", "2025/17"]);
  expect(await names(harness, { sort: "seats" })).toEqual(["2025/17", "2026/17", "2026/3"]);
  expect(await names(harness, { sort: "seats", order: "desc" })).toEqual(["2026/17", "2025/17", "2026/3"]);
  expect(await names(harness, { where: { priority: "Urgent" } })).toEqual(["2026/17"]);
  expect(await names(harness, { where: { subject: "TWICE", kind: "billing" } })).toEqual(["2026/3"]);
  expect(await names(harness, { where: { seats: "" } })).toEqual(["2026/3"]);
  await expect(names(harness, { sort: "priorty" })).rejects.toThrow(/no column "priorty".*priority/);

  const bills = await invoices({
    "in/a.txt": invoice("A", "-100.00"),
    "in/b.txt": invoice("B", "9.00", "03/04/2026"),
    "in/c.txt": invoice("C", "100.00"),
    "in/d.txt": invoice("D", "-9.00"),
  });
  await bills.harness.run();
  expect(await names(bills.harness, { sort: "total" })).toEqual(["c.txt", "b.txt", "d.txt", "a.txt"]);
  expect(await names(bills.harness, { sort: "item", where: { total: "-9..9" } })).toEqual(["b.txt", "d.txt"]);
  expect(await names(bills.harness, { where: { issued: "..2026-03-04" } })).toEqual(["b.txt"]);
  await expect(names(bills.harness, { where: { total: "lots" } })).rejects.toThrow("by a number or a range");
});

test("pages and neighbours follow the order of each view, in both directions", async () => {
  const more = Object.fromEntries(
    [1, 2, 3, 4].map((n) => [`inbox/${n}.txt`, RESUME + (n % 2 ? `Bob.${n}` : n)]),
  );
  const { root, harness } = await resumes("", more);
  await harness.run();
  await harness.decide("screen", "2.txt", "pass");
  const { api } = await served(root);
  const get = async (route) => (await api("GET", `/jobs/screen/${route}`)).json;
  const where = `where=${JSON.stringify({ ownership: "5" })}`;
  for (const view of [
    "sort=verdict",
    "sort=total&order=asc",
    "sort=proof-of-results",
    `sort=decision&${where}`,
  ]) {
    const { results } = await get(`results?${view}`);
    const runs = results.map(({ run }) => run);
    expect(runs.length).toBeGreaterThan(5);
    for (let [at, after, before] = [0, "", null]; after !== null; at += 2) {
      const page = await get(`results?${view}&limit=2&after=${after}`);
      expect([page.results.map(({ run }) => run), page.previous], view).toEqual([
        runs.slice(at, at + 2),
        before,
      ]);
      [before, after] = [after, page.next];
    }
    for (const [at, run] of runs.entries()) {
      const { previous, next, undecided } = await get(`neighbours?${view}&of=${run}`);
      const others = [...results.slice(at + 1), ...results.slice(0, at)];
      const open = others.find(({ decision, status }) => !decision && status === "done");
      expect([previous?.run, next?.run, undecided.run], view).toEqual([runs[at - 1], runs[at + 1], open.run]);
    }
  }
  const decided = (await byKey(harness, "run"))["inbox/2.txt"];
  expect((await get(`neighbours?sort=item&decision=&of=${decided}`)).next.name).toBe("3.txt");
  for (const route of [
    "results?where=x",
    "results.csv?sort=x",
    `results?sort=item&after=${(await get("results?limit=1")).next}`,
  ])
    expect((await api("GET", `/jobs/screen/${route}`)).status, route).toBe(400);
});

test("several results are decided at once or not at all, and a double click is one decision", async () => {
  const { root, harness } = await resumes();
  const [bob, ada] = (await harness.run()).items.map(({ run }) => run);
  const { as, tokenFor } = await served(root);
  const [mira, noor] = [as(await tokenFor("Mira", "decide")), as(await tokenFor("Noor", "decide"))];
  const click = (who, seen) => who("POST", `/results/${ada}/decisions`, { verdict: "maybe", seen });
  expect((await Promise.all([click(mira, 0), click(mira, 0)])).map(({ status }) => status)).toEqual([
    200, 200,
  ]);
  expect((await click(noor, 1)).json.decisions.map(({ by }) => by)).toEqual(["Mira", "Noor"]);

  const both = (seen) =>
    mira("POST", "/jobs/screen/decisions", { verdict: "pass", results: [{ run: bob }, { run: ada, seen }] });
  const late = await both(1);
  expect([late.status, late.json.error]).toEqual([
    409,
    expect.stringMatching(/^Noor .* for inbox\/b-ada.txt/),
  ]);
  expect(await names(harness, { decision: "pass" })).toEqual([]);
  expect((await both(2)).json.recorded).toHaveLength(2);
  expect(await names(harness, { decision: "pass", sort: "item" })).toEqual(["a-bob.txt", "b-ada.txt"]);
});

test("a corrected score is no decision, stands beside the model's, outlasts scoring again, and can be taken back", async () => {
  const { root, harness } = await resumes();
  const [{ run }] = (await harness.run()).items;
  const { api } = await served(root);
  const correct = (id, body) =>
    api("POST", `/results/${id}/corrections`, { path: "proof-of-results", ...body });
  const best = () => names(harness, { sort: "item", where: { "proof-of-results": "5" } });
  expect(await best()).toEqual(["b-ada.txt"]);
  for (const body of [{ value: 4 }, { value: null }, { path: "proof", value: 5 }])
    expect((await correct(run, body)).status).toBe(400);
  expect((await correct(run, { value: 5 })).json).toMatchObject({
    ...{ verdict: "maybe", total: 6, decision: null, decisions: [] },
    values: { "proof-of-results": 1 },
    corrections: { "proof-of-results": { value: 5 } },
    scorecards: [{ corrected: { total: 10, verdict: "shortlist" } }],
  });
  const [again] = (await api("POST", "/jobs/screen/rescore", { runs: [run], wait: true })).json.items;
  expect(await best()).toEqual(["a-bob.txt", "b-ada.txt"]);
  expect((await correct(run, { value: 3 })).status).toBe(409);
  expect((await correct(again.run, {})).json.corrections).toEqual({});
  expect(await best()).toEqual(["b-ada.txt"]);
});

test("corrected fields are exported beside the model's, and forget erases them with all that a search has kept", async () => {
  const { root, harness } = await invoices({
    "in/a.txt": `${invoice("A-1")}Quillfeather`,
    "in/b.txt": invoice("B"),
  });
  const [{ run }] = (await harness.run()).items;
  const { api, runtime } = await served(root);
  const correct = (path, value) => api("POST", `/results/${run}/corrections`, { path, value });
  for (const wrong of [
    ["issued", "2026-02-30"],
    ["total", "12"],
    ["lines", "x"],
    ["lines.1.amount", 1],
  ])
    expect((await correct(...wrong)).status, wrong.join()).toBe(400);
  for (const right of [
    ["number", "=Zanzibar"],
    ["total", 13],
    ["issued", null],
    ["lines.0.amount", 13],
  ])
    expect((await correct(...right)).json.evidence["lines.0.amount"].text).toBe("Bolts 12.50");

  const [a, b] = parse((await api("GET", "/jobs/read/results.csv?sort=item")).text, {
    columns: true,
    bom: true,
  });
  expect(a).toMatchObject({
    ...{ number: "A-1", "number (corrected)": "'=Zanzibar", total: "12.5", "total (corrected)": "13" },
    ...{ "issued (corrected)": "(none)", "lines (corrected)": "what: Bolts, amount: 13", decision: "" },
  });
  expect([b["total (corrected)"], b["corrected by"]]).toEqual(["", ""]);
  await harness.results("read", {
    to: join(root, "out.xlsx"),
    search: "quillfeather",
    where: { number: "zanzi" },
  });
  const [row, ...others] = await sheetIn(root, "out.xlsx", "Results");
  expect([Object.keys(row).join(), others]).toEqual([
    expect.stringContaining(",total,total (corrected),"),
    [],
  ]);
  expect(row).toMatchObject({
    "issued (corrected)": "(none)",
    "lines (corrected)": "what: Bolts, amount: 13",
  });

  const { database } = await runtime.store.open();
  const holders = async () => {
    const tables = ["results", "cells", "words", "notes"];
    const texts = await Promise.all(tables.map((table) => database.query(`SELECT * FROM ${table}`)));
    return tables.filter((_, at) => /zanzibar|quillfeather/i.test(JSON.stringify(texts[at])));
  };
  expect(await holders()).toEqual(["results", "cells", "words"]);
  await harness.forget("read", "in/a.txt");
  expect(await holders()).toEqual([]);
});

test("a dropped copy names its original, and only a file that cannot be read can be removed", async () => {
  const { root, harness } = await resumes("", { "inbox/d.pdf": "No PDF." });
  const { api } = await served(root);
  const drop = async (name, text) =>
    (await api("PUT", `/jobs/screen/files/${name}`, text)).json.copyOf ?? null;
  expect([await drop("twin.txt", RESUME), await drop("new.txt", `${RESUME}!`)]).toEqual([
    "inbox/b-ada.txt",
    null,
  ]);
  const [bob, , empty, broken] = (await harness.run()).items.map(({ run }) => run);
  expect(await drop("late.txt", `${RESUME}!`)).toBe("inbox/new.txt");

  const remove = (run) => api("POST", `/results/${run}/remove`);
  expect((await remove(bob)).status).toBe(400);
  expect((await remove(broken)).json).toEqual({ movedTo: "inbox/.removed/d.pdf" });
  expect(readFileSync(join(root, "inbox/.removed/d.pdf"), "utf8")).toBe("No PDF.");
  // A file that has been mended since is not the one that could not be read, so it stays.
  writeFileSync(join(root, "inbox/c-empty.pdf"), "Changed.");
  expect([(await remove(empty)).json.movedTo, existsSync(join(root, "inbox/c-empty.pdf"))]).toEqual([
    null,
    true,
  ]);
  expect(await names(harness, { sort: "item" })).toEqual(["a-bob.txt", "b-ada.txt", "new.txt"]);
  expect(await drop("d.pdf", "No PDF.")).toBe(null);
});
