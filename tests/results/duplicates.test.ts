import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { plainDocument, success } from "../../src/documents/document.ts";
import { openStore, storeFile } from "../../src/store/open-store.ts";
import { areAlike, signsOf, wordingOf } from "../../src/table/wording.ts";
import { PROJECT } from "../support/cli.ts";
import { newDatabase } from "../support/database.ts";
import { write } from "../support/folder.ts";
import { front, mocked, open } from "../support/harness.ts";
import { byKey, invoice, invoiceJob, invoices, read } from "./support.ts";

const CV = readFileSync(`${PROJECT}examples/resume-screener/inbox/hannah-cho.txt`, "utf8");
const saved = (name) => readFileSync(join(import.meta.dirname, "../documents/saved", name));
const SYLLABLES = ["ka", "lo", "mi", "ter", "sun", "va", "rek", "do"];
const prose = (count, seed) =>
  fc
    .sample(fc.array(fc.constantFrom(...SYLLABLES), { minLength: 3, maxLength: 4 }), { numRuns: count, seed })
    .map((word, at) => word.join("") + (at % 12 === 11 ? "\n" : " "))
    .join("");
const TERMS = prose(600, 1);
const LETTERHEAD = prose(36, 2);
const bill = (number, total) => `${LETTERHEAD}Invoice ${number}\nAmount due ${total}\n${TERMS}`;
const mail = (from, body) =>
  `From: ${from}\nTo: help@example.com\nDate: 3 Nov 2026\nSubject: A question\n\n${body}\n\n${TERMS}`;

const wording = (text) => wordingOf({ documents: [{ name: "a", content: success(plainDocument(text)) }] });
function alike(...texts) {
  const [one, other] = texts.map(wording);
  return (
    !!one &&
    !!other &&
    areAlike(one, other) &&
    signsOf(one, "job").some((sign) => signsOf(other, "job").includes(sign))
  );
}
const reading = (files, keys = "") =>
  mocked({ "jobs/read.md": front(`for-each: in/*\n${keys}`, "Read it."), ...files }, () => ({
    text: "Read.",
  }));

describe("by their words", () => {
  test.each([
    ["invoices with another number and amount", bill(1001, "12.50"), bill(1002, "99.10")],
    ["invoices with only another number", bill("R-1001", "12.50"), bill("R-1002", "12.50")],
    [
      "statements for two months",
      `${LETTERHEAD}2026-03-01\nOwed 40\n${TERMS}`,
      `${LETTERHEAD}2026-04-01\nOwed 55\n${TERMS}`,
    ],
    ["short tickets", "I cannot sign in. Please help.", "I cannot sign in. Please help."],
    ["tickets about two parcels", `${prose(40, 3)} parcel 17`, `${prose(40, 3)} parcel 18`],
    [
      "messages from one sender with one footer",
      mail("a@example.com", "Please cancel."),
      mail("a@example.com", "Please renew."),
    ],
    ["the thanks of two senders", mail("a@example.com", "Thanks."), mail("b@example.com", "Thanks.")],
    ["notes with one footer", `Where is my parcel?\n${TERMS}`, `Please close my account.\n${TERMS}`],
    [
      "letters with one greeting and footer",
      `Dear team,\n${prose(20, 4)}\n${TERMS}`,
      `Dear team,\n${prose(20, 5)}\n${TERMS}`,
    ],
    ["resumes of two people", CV, CV.replace(/hannah.cho/gi, "Maria Lopez")],
  ])("%s differ", (_, one, other) => expect(alike(one, other)).toBe(false));

  test.each([
    ["a copy with a page header and footer", CV, `Curriculum vitae\n${CV}\nPage 1 of 1`],
    ["a copy with other line breaks", CV, CV.replace(/\s+/g, " ").toUpperCase()],
    ["an invoice with a stamp", bill(1001, "12.50"), `${bill(1001, "12.50")}\nReminder, sent on 2026-12-01`],
    [
      "a message that was sent again",
      mail("a@example.com", "Hello."),
      mail("a@example.com", "Hello.").replace("3 Nov", "4 Nov"),
    ],
    [
      "a text without spaces",
      "我们公司去年在上海和北京开设了新的办事处并且招聘了很多销售人员来拓展华东地区的市场业务",
      "我们公司去年在上海和北京开设了新的办事处并且招聘了很多销售人员来拓展华东地区的市场。",
    ],
  ])("%s is a duplicate", (_, one, other) => expect(alike(one, other)).toBe(true));

  test("a resume stays a duplicate whichever line below its name is changed", () => {
    const lines = CV.split("\n");
    for (let at = 1; at < lines.length; at++)
      expect(alike(CV, lines.with(at, "Won 14 new accounts in the north").join("\n")), lines[at]).toBe(true);
  });

  test("one resume in several formats is pointed out on each, across runs", async () => {
    const { root, harness } = await reading({ "in/a.docx": saved("resume.docx"), "in/other.txt": CV });
    await harness.run();
    expect(await byKey(harness, "duplicates")).toEqual({ "in/a.docx": [], "in/other.txt": [] });
    write(root, { "in/b.odt": saved("resume.odt") });
    await harness.run();
    const expected = { "in/a.docx": ["in/b.odt"], "in/b.odt": ["in/a.docx"], "in/other.txt": [] };
    expect(await byKey(harness, "duplicates")).toEqual(expected);
    await harness.run("read", { again: true });
    expect(await byKey(harness, "duplicates")).toEqual(expected);
  });

  test("a copy is found among many from one template, and a long list is cut", async () => {
    const files = { "in/copy.txt": `${bill(1017, 17)}\nSecond notice` };
    for (let n = 0; n < 23; n++)
      Object.assign(files, { [`in/bill-${n}.txt`]: bill(1000 + n, n), [`in/cv-${n}.txt`]: `${CV}\n${n}` });
    const { harness } = await reading(files);
    await harness.run();
    const found = Object.entries(await byKey(harness, "duplicates")).filter(([, keys]) => keys.length > 0);
    expect(Object.fromEntries(found.filter(([key]) => !key.includes("cv")))).toEqual({
      "in/bill-17.txt": ["in/copy.txt"],
      "in/copy.txt": ["in/bill-17.txt"],
    });
    expect(found.filter(([key]) => key.includes("cv")).map(([, keys]) => keys.length)).toEqual(
      Array(23).fill(20),
    );
  });

  test("an earlier version of a file is superseded, and a name that only looks the same is a duplicate", async () => {
    const { root, harness } = await reading({ "in/ada cv.txt": CV });
    await harness.run();
    write(root, { "in/ada cv.txt": `${CV}Edited.` });
    await harness.run();
    expect((await harness.results()).results).toMatchObject([
      { superseded: false, duplicates: [] },
      { superseded: true, duplicates: [] },
    ]);
    write(root, { "in/Ada_CV.txt": `${CV}Again.` });
    await harness.run();
    expect(await byKey(harness, "duplicates")).toEqual({
      "in/ada cv.txt": ["in/Ada_CV.txt"],
      "in/Ada_CV.txt": ["in/ada cv.txt"],
    });
  });
});

test("`same` ignores case and space, matches nothing on nil, and holds for results from before it was written", async () => {
  const { root, harness } = await invoices({
    ...{ "in/a.txt": invoice("INV 7"), "in/b.txt": invoice("inv7"), "in/c.txt": invoice("INV 8") },
    ...{ "in/d.txt": "Bolts 1", "in/e.txt": "Bolts 2" },
  });
  await harness.run();
  expect(Object.values(await byKey(harness, "duplicates")).flat()).toEqual([]);
  write(root, invoiceJob('same: "no. {{ stages.extract.number }}"'));
  expect(await byKey(harness, "duplicates")).toEqual({
    ...{ "in/a.txt": ["in/b.txt"], "in/b.txt": ["in/a.txt"] },
    ...{ "in/c.txt": [], "in/d.txt": [], "in/e.txt": [] },
  });
});

test("a column that `same` misspells stops the run, since it would find nothing", async () => {
  const job = front('for-each: { rows: leads.csv }\nsame: "{{ item.fields.emial }}"', "Read it.");
  const { harness } = await reading({ "jobs/read.md": job, "leads.csv": "email\na@example.com\n" });
  expect((await harness.run()).error).toContain('Did you mean "email"?');
});

test("`forget` and `prune` erase what was kept for comparing, and the item's name in another run's report", async () => {
  const { root, harness } = await reading({ "in/secret.txt": CV }, "report: out.md");
  await harness.run();
  write(root, { "in/later.txt": `${CV}More.` });
  await harness.run();
  expect(read(root, "out-2.md")).toContain("in/secret.txt");
  await harness.forget("read", "in/secret.txt");
  expect(read(root, "out.md") + read(root, "out-2.md")).not.toContain("secret");
  expect(await byKey(harness, "duplicates")).toEqual({ "in/later.txt": [] });

  const store = await openStore(
    /PITWALL_DATABASE=(.*)/.exec(existsSync(join(root, ".env")) ? read(root, ".env") : "")?.[1] ??
      storeFile(root),
  );
  const owners = async () => (await store.query("SELECT DISTINCT origin FROM signs")).length;
  expect(await owners()).toBe(1);
  await harness.prune({ olderThan: 0 });
  expect(await owners()).toBe(0);
  await store.close();
});

test("a store that has been migrated goes on finding duplicates", async ({ skip }) => {
  const { root, harness } = await reading({ "in/a.txt": CV });
  if (!existsSync(join(root, ".env"))) skip("It needs a second database.");
  await harness.run();
  await harness.results();
  await harness.migrate({ to: "sqlite" });
  write(root, { ".env": "", "in/b.txt": `${CV}More.` });
  const moved = await open(root);
  await moved.run();
  expect(await byKey(moved, "duplicates")).toEqual({ "in/a.txt": ["in/b.txt"], "in/b.txt": ["in/a.txt"] });
  expect(await moved.migrate({ from: "sqlite", to: newDatabase() })).toMatchObject({ runs: 4 });
});
