import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { readTable } from "../../src/documents/read-table.ts";
import { exportsOf, noteExports } from "../../src/store/exports.ts";
import { openStore } from "../../src/store/open-store.ts";
import { xlsxOf } from "../../src/table/formats/xlsx.ts";
import { write } from "../support/folder.ts";
import { front, mocked, stage } from "../support/harness.ts";
import { byKey, csvIn, invoice, invoices, read, resumes, sheetIn } from "./support.ts";

const BILLS = {
  "in/a.txt": invoice("007"),
  "in/b.txt": invoice("007", "99.00"),
  "in/c.txt": invoice("=1+1", "12.50", "03/04/2026"),
  "in/d.pdf": "",
};
const SAME = 'same: "{{ stages.extract.number }}"';

test("the CSV has the columns of release 0.1.0 in their order, and then the new ones", async () => {
  const { root, harness } = await resumes();
  await harness.run();
  expect((await byKey(harness, "values"))["inbox/a-bob.txt"]).toEqual({
    "proof-of-results": 1,
    ownership: 5,
  });
  const { written } = await harness.results("screen", { to: join(root, "out.csv"), verdict: "maybe" });
  expect(written).toMatchObject({ rows: 1, kept: null });
  expect(Object.keys(csvIn(root, "out.csv")[0]).join()).toBe(
    "key,run,started,status,verdict,total,Proof of results,Ownership,decision,decided by,note,disputed,degraded,outdated,error,models,superseded,findings,gaps,ambiguous,duplicates",
  );
});

test("a row's cells and a schema's values are columns, and names that clash are told apart", async () => {
  const schema = (more) => `schema: { type: object, properties: { team: { type: string }, ${more} } }`;
  const stages =
    stage("sort", schema("status: { enum: [open, shut] }, urgent: { type: boolean }"), "Sort it.") +
    stage("again", schema("tags: { type: array }"), "Again.");
  const files = {
    "jobs/sort.md": front("for-each: { rows: in.csv, key: id }", stages),
    "in.csv": "id,Status,key\n01,new,x\n",
  };
  const answer = { team: "billing", status: "open", urgent: true, tags: ["a", "b"] };
  const { root, harness } = await mocked(files, () => ({ json: answer }));
  await harness.run();
  write(root, { "in.csv": "id,phone\n02,555\n" });
  await harness.run();
  await harness.results("sort", { to: join(root, "out.csv") });
  expect((await byKey(harness, "values"))["01"]).toEqual({
    ...{ id: "01", "row.Status": "new", key: "x", phone: null },
    ...{ "sort.team": "billing", status: "open", urgent: true, "again.team": "billing", tags: ["a", "b"] },
  });
  expect(csvIn(root, "out.csv")[1]).toMatchObject({
    ...{ key: "01", status: "done", verdict: "open", "sort.urgent": "true", "sort.status": "open" },
    ...{ "row.key": "x", "row.Status": "new", tags: "a\nb", phone: "" },
  });
});

test("a workbook has the values, each doubt, the records and the evidence", async () => {
  const { root, harness } = await invoices(BILLS, `${SAME}\nreport: out.xlsx`);
  await harness.run();
  expect(await sheetIn(root, "out.xlsx", "Results")).toMatchObject([
    { key: "in/a.txt", marks: "duplicate", number: "007", issued: "2026-11-03", duplicates: "in/b.txt" },
    { key: "in/b.txt", marks: "disputed, duplicate", findings: expect.stringContaining("do not add up") },
    { key: "in/c.txt", marks: "ambiguous", number: "=1+1", ambiguous: "issued" },
    { key: "in/d.pdf", marks: "blocked", error: expect.stringContaining("empty") },
  ]);
  expect((await sheetIn(root, "out.xlsx", "To check")).length).toBe(5);
  expect((await sheetIn(root, "out.xlsx", "lines"))[0]).toMatchObject({ key: "in/a.txt", what: "Bolts" });
  expect(await sheetIn(root, "out.xlsx", "Evidence")).toContainEqual(
    expect.objectContaining({
      key: "in/b.txt",
      column: "total",
      quote: "Total 99.00",
      document: "b.txt",
      page: "1",
    }),
  );
  const xml = strFromU8(unzipSync(readFileSync(join(root, "out.xlsx")))["xl/worksheets/sheet1.xml"]);
  // The date is day 46329, and the total and `paid` are a number and a boolean.
  expect(xml).toMatch(/<c r="D2" s="\d+"><v>46329<.*?<c r="E2" s="\d+"><v>12.5<.*?<c r="F2" s="\d+" t="b">/);
  expect(xml).toMatch(/state="frozen".*<\/sheetData><autoFilter ref="A1:\w+5"\/>/s);
  expect(xml).not.toContain("<f>");

  await harness.results("read", { to: join(root, "out.csv"), sort: "item" });
  expect(csvIn(root, "out.csv")[2]).toMatchObject({
    total: "12.5",
    number: "'=1+1",
    lines: "what: Bolts, amount: 12.5",
  });
  await harness.results("read", { to: join(root, "out.jsonl"), sort: "item", limit: 1 });
  expect(JSON.parse(read(root, "out.jsonl"))).toMatchObject({
    values: { total: 12.5, paid: true },
    duplicates: ["in/b.txt"],
  });
});

test("any text comes back from a workbook as it went in, and one that is too long says that it was cut", async () => {
  const odd = fc.constantFrom("_x0041_", "\u0007", "\0", "<&>", "😀", "\uFFFD", "=A1", "$&", "é", "\n");
  const texts = fc
    .sample(fc.array(fc.oneof(odd, fc.string())), { numRuns: 200, seed: 1 })
    .map((parts) => `[${parts.join("")}]`);
  texts.push("constructor", "__proto__", "1899-12-31", "2026-02-30");
  const rows = [...texts, "x".repeat(40_000)].map((value) => [{ value }]);
  const bytes = await xlsxOf([
    {
      name: "a/b: a name that is far too long for a sheet",
      columns: [{ heading: "text", type: "date" }],
      rows,
    },
  ]);
  const back = (await readTable("a.xlsx", bytes)).value.rows.map(({ fields }) => fields.text);
  expect(back.slice(0, -1)).toEqual(texts);
  expect([back.at(-1).length, back.at(-1).includes("cut here")]).toEqual([32_767, true]);
});

test("the HTML report is ranked, has the evidence and what was not scored, and is text alone", async () => {
  const { root, harness } = await resumes("report: out.html");
  await harness.run();
  const html = read(root, "out.html");
  expect(html).toMatch(
    /3 items: 1 shortlist, 1 maybe, 1 blocked.*b-ada.*a-bob.*Not scored.*c-empty.pdf.*empty/s,
  );
  expect(html).toMatch(/“Closed 120% of quota in 2025\.?”.*?b-ada.txt, page 1/);
  expect(html).toContain("None &#60;b&#62;at");
  expect(html).not.toMatch(/<script|<link|src=|href=|url\(|class=/);
});

test.each(["md", "html", "csv", "xlsx"])(
  "a job with no items has a report as .%s, also when it fails",
  async (format) => {
    let answer = { text: "All is well." };
    const { root, harness } = await mocked(
      { "jobs/look.md": front(`report: out.${format}`, "Look.") },
      () => answer,
    );
    const textOf = async ({ report }) =>
      format === "xlsx" ? JSON.stringify(await sheetIn(root, report, "Results")) : read(root, report);
    expect(await textOf(await harness.run())).toContain("All is well.");
    answer = { status: 400 };
    expect(await textOf(await harness.run())).toContain("failed");
  },
);

test("a report that was changed or is open is left as it is, and `forget` names it", async () => {
  const { root, harness } = await resumes("report: out.csv");
  const { run } = await harness.run();
  expect((await harness.resume(run)).report).toBe("out.csv");
  const edited = `${read(root, "out.csv")}My own remark`;
  write(root, { "out.csv": edited });
  expect((await harness.resume(run)).report).toBe("out-2.csv");
  write(root, { ".~lock.out-2.csv#": "x" });
  const { unreached } = await harness.forget("screen", "a-bob");
  expect(unreached).toEqual(expect.arrayContaining(["The file out.csv.", "The file out-2.csv."]));
  expect(read(root, "out.csv")).toBe(edited);
  expect(csvIn(root, "out-3.csv").map(({ key }) => key)).toEqual(["inbox/b-ada.txt", "inbox/c-empty.pdf"]);
});

test("a file that is exported to often is still known after hundreds of others", async () => {
  const database = await openStore(":memory:");
  const note = (file) => noteExports(database, "screen", new Map([[file, "hash"]]));
  for (let day = 0; day < 250; day++) {
    await note("all.xlsx");
    await note(`${day}.xlsx`);
    expect((await exportsOf(database, "screen")).has("all.xlsx")).toBe(true);
  }
  await database.close();
});

test("an export writes over its own file, and keeps any other", async () => {
  const { root, harness } = await resumes();
  await harness.run();
  const to = (name) => harness.results("screen", { to: join(root, name) });
  await to("out.csv");
  expect((await to("out.csv")).written.kept).toBe(null);
  write(root, { "out.csv": "My work" });
  await to("out.csv");
  expect([read(root, "out-kept.csv"), csvIn(root, "out.csv").length]).toEqual(["My work", 3]);
  await expect(to("out.pdf")).rejects.toThrow("End the name in .xlsx, .csv, .jsonl, .html or .md.");
  await expect(to("out.csv/in.csv")).rejects.toThrow("cannot be written");
  expect((await harness.forget("screen", "a-bob")).unreached).toContain(
    `The exported table ${join(root, "out.csv")}.`,
  );
});

test("the table is also written in a report's layout, ranked unless it is sorted", async () => {
  const { root, harness } = await resumes();
  await harness.run();
  const namesIn = async (name, query) => {
    await harness.results("screen", { to: join(root, name), ...query });
    return [...new Set(read(root, name).match(/inbox\/[\w-]+\.\w+/g))];
  };
  const keysBy = async (sort) => (await harness.results("screen", { sort })).results.map(({ key }) => key);
  const [ranked, byName] = [await keysBy("total"), await keysBy("item")];
  expect(ranked).not.toEqual(byName);
  expect(await namesIn("all.html")).toEqual(ranked);
  expect(await namesIn("all.md", { sort: "item" })).toEqual(byName);
  expect([read(root, "all.html")[0], read(root, "all.md")[0]]).toEqual(["<", "#"]);
});
