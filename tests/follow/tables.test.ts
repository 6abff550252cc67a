// A job's results, or a table in a file, in `reads` and as the database of Sql.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recordDecision } from "../../src/results/decide-shown.ts";
import { call, example, told, turns } from "../examples/example.ts";
import { rounds } from "../serve/support.ts";
import { makeXlsx } from "../support/documents.ts";
import { write } from "../support/folder.ts";
import { front, open } from "../support/harness.ts";
import { resume, screener } from "./support.ts";

const querying = (job = "screen", keys = "") => ({
  "agents/analyst.md": front(
    `description: x\ntools: [Sql]\nbind: { Sql: { database: "results:${job}" } }`,
    "You count.",
  ),
  "jobs/summary.md": front(`agent: analyst\n${keys}`, "Go."),
});
const asking = (query) => (request) => (request.turn === 0 ? call("Sql", { query }) : told(request));
const TWO = { "inbox/bo.txt": `${resume("Bo")}weak` };

test("Sql has the results with their types, and only reads", async () => {
  const query = `SELECT key, total, typeof("Proof of results"), decision, disputed FROM results WHERE total > 5 ORDER BY total`;
  const { harness, requests, decide } = await screener(
    { ...querying(), ...TWO },
    turns(call("Sql", { query: "DELETE FROM results" }), call("Sql", { query }), "Done."),
  );
  await harness.run();
  await decide("maybe");
  await harness.run("summary");
  expect(JSON.stringify(requests.at(-1).body.tools)).toMatch(/results\(key TEXT, .*total REAL/);
  expect(told(requests.at(-2))).toContain("Only one SELECT");
  expect(told(requests.at(-1))).toContain(
    "| inbox/bo.txt | 6 | real | NULL | 0 |\n| inbox/ada.txt | 10 | real | maybe | 0 |",
  );
});

test("a row's own cells are typed as those of a file are", async () => {
  const { harness } = await screener(
    {
      ...querying("rows"),
      "rows.csv": "id,amount\n007,9\n008,10\n",
      "jobs/rows.md": front("for-each: { rows: rows.csv }", "Read."),
    },
    (request) =>
      request.tools.length > 0 ? asking("SELECT min(id), max(amount) FROM results")(request) : "Done.",
  );
  await harness.run("rows");
  expect((await harness.run("summary")).output).toContain("| 007 | 10 |");
});

test("a stage reads the results as CSV, in a rehearsal too", async () => {
  const { harness } = await screener(
    {
      "jobs/summary.md": front("reads: [results:screen]", "Go."),
      "evals/summary/one.md": front("checks: [matches: ada.txt]"),
    },
    told,
  );
  expect((await harness.run("summary")).output).toMatch(/<table name="results:screen">\nkey,.*\n<\/table>/);
  await harness.run();
  expect((await harness.run("summary")).output).toMatch(
    /\nkey,started,status,verdict,total,Proof of results,Ownership,.*\ninbox\/ada.txt,.*,done,shortlist,10,5,5,/,
  );
  const rehearsed = await harness.eval("summary", { repeats: 1 });
  expect(rehearsed.output.passRate.value).toBe(1);
  expect((await harness.forget("screen", "ada.txt")).emptied).toContain(rehearsed.run);
});

test("forget leaves no word of a row in the store, though a summary read only one cell", async () => {
  const { root, harness, decide } = await screener(querying(), asking("SELECT upper(note) FROM results"));
  const before = await harness.run("summary");
  await harness.run();
  await decide("pass", undefined, "Zanzibar");
  const summary = await harness.run("summary");
  expect(summary.output).toContain("ZANZIBAR");
  expect((await harness.forget("screen", "ada.txt")).emptied).toEqual([summary.run]);
  expect((await harness.show(before.run)).status).toBe("done");
  const files = readdirSync(join(root, ".pitwall"), { recursive: true, withFileTypes: true }).filter((one) =>
    one.isFile(),
  );
  for (const { parentPath, name } of files)
    expect(readFileSync(join(parentPath, name), "latin1")).not.toMatch(/zanzibar/i);
});

test("forget keeps another item's result that only counted the rows", async () => {
  const { harness, decide } = await screener(
    {
      ...querying("screen", "for-each: asks/*"),
      "asks/count.txt": "Count them.",
      "asks/notes.txt": "List the notes.",
    },
    (request) =>
      asking(`SELECT ${request.text.includes("Count them") ? "count(*)" : "note"} FROM results`)(request),
  );
  await harness.run();
  await decide("pass", undefined, "Zanzibar");
  const { items } = await harness.run("summary");
  expect((await harness.forget("screen", "ada.txt")).emptied).toEqual([items[1].run]);
});

test("a stage reads a CSV file as it is, and each sheet of a workbook", async () => {
  const { harness } = await screener(
    {
      "jobs/a.md": front('reads: [a.csv, b.xlsx, "results:2026.csv"]', "Go."),
      "a.csv": 'x;y\n1;"open\n',
      "results:2026.csv": "an,old,file",
      "b.xlsx": await makeXlsx({
        One: [
          ["po", "what"],
          [1, 'A, "big" one'],
        ],
        Two: [["n"], [2]],
      }),
    },
    told,
  );
  const { output } = await harness.run("a");
  expect(output).toContain('<file name="a.csv">\nx;y\n1;"open\n</file>');
  expect(output).toContain('Sheet: One\npo,what\n1,"A, ""big"" one"\n\nSheet: Two\nn\n2');
  expect(output).toContain("an,old,file");
});

test.each(["big.csv", "big.xlsx", "results:screen"])(
  "%s is refused if it does not fit the window",
  async (name) => {
    const rows = Array.from({ length: 2000 }, (_, n) => [`order ${n}`, n]);
    const { root, harness, requests, read, decide } = await screener({
      "jobs/a.md": front(`reads: ["${name}"]`, "Go."),
      "big.csv": rows.join("\n"),
      "big.xlsx": await makeXlsx(rows),
    });
    await harness.run("screen");
    await decide("pass", undefined, rows.join(" "));
    write(root, { "HARNESS.md": read("HARNESS.md").replace("    url:", "    window: 4000\n    url:") });
    const { status, error } = await (await open(root)).run("a");
    expect([status, requests.length]).toEqual(["blocked", 1]);
    expect(error).toMatch(new RegExp(`reads ${name}, of about [\\d,]+ tokens.*query it with Sql`));
  },
);

test("where the window is unknown, a long CSV file is sent whole, and the server's refusal gets the advice", async () => {
  const { harness, requests } = await screener(
    {
      "jobs/a.md": front("reads: [big.csv]", "Go."),
      "big.csv": `${"one more,12345\n".repeat(60_000)}the,end`,
    },
    () => ({ status: 400, message: "This model's maximum context length is 8192 tokens." }),
  );
  expect(await harness.run("a")).toMatchObject({
    status: "blocked",
    error: expect.stringContaining("query it with Sql"),
  });
  expect(requests[0].text).toContain("the,end");
});

test("the screener's summary leaves out the text of a model that looked nothing up", async () => {
  const { root, read, harness } = await example("resume-screener");
  write(root, { "demo.yaml": "- when: You sum up\n  replies:\n    - text: There are 150 resumes." });
  const summary = read((await harness.run("summary")).report);
  expect(summary).toContain("The model looked nothing up");
  expect(summary).not.toContain("150");
});

test("with the scripted demo, the screener drafts a reply to each decision and sums up the week", async () => {
  const { root, read, harness } = await example("resume-screener");
  const { items } = await harness.run();
  expect((await harness.runs()).map(({ name }) => name)).toEqual(["screen"]);
  expect((await harness.run("reply")).items).toEqual([]);
  const { runtime } = rounds(root);
  const decide = ({ run, output }) =>
    recordDecision(runtime, run, { verdict: output.verdict, note: "", by: "Maya", seen: 0 });
  await decide(items[0]);
  const summary = read((await harness.run("summary")).report);
  expect(summary).toMatch(/^> \*\*Scripted demo.*\|---\|\n\| shortlist \| 4 \| 4 \| 1 \|/s);
  expect(summary).toContain("This reply is scripted");
  expect(summary).not.toContain("ada-okafor");

  for (const item of items.slice(1)) await decide(item);
  const replies = (await harness.run("reply")).items;
  expect(replies.map(({ status }) => status)).toEqual(items.map(() => "done"));
  expect(readdirSync(join(root, "drafts"))).toHaveLength(12);
  const to = (name) => replies.find(({ key }) => key.includes(name)).output;
  expect(to("ada")).toMatchObject({
    to: ["ada.okafor@example.com"],
    body: expect.stringMatching(/^Dear Ada Okafor,.*talk with you/s),
  });
  expect(to("casey").body).toContain("not to go further");
  expect(read(to("tariq").where)).toContain("In-Reply-To: <tariq-mansour.docx@example.com>");
}, 90_000);
