import { existsSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { describe, expect, test } from "vitest";
import { TABLES } from "../../src/store/copy.ts";
import { openStore } from "../../src/store/open-store.ts";
import { pitwall } from "../support/cli.ts";
import { write } from "../support/folder.ts";
import { front, inbox, mocked, numberOf, RESUME, stage } from "../support/harness.ts";
import { calling } from "../support/pipeline.ts";
import { scoring, screening, served, setClock, until } from "./support.ts";

const MARKER = "zqxmarker7731";
const REPORT = 'report: { template: context/report.md, to: "reports/r.md" }';

/** The files of .pitwall/, and the tables of a store elsewhere, that hold the text. */
async function holding(root, text) {
  const own = join(root, ".pitwall");
  const places = readdirSync(own, { recursive: true }).filter(
    (name) => statSync(join(own, name)).isFile() && readFileSync(join(own, name)).includes(text),
  );
  if (existsSync(join(own, "pitwall.db"))) return places;
  const database = await openStore(parseEnv(readFileSync(join(root, ".env"), "utf8")).PITWALL_DATABASE);
  for (const table of Object.keys(TABLES))
    if ((await database.query(`SELECT * FROM ${table}`)).flatMap(Object.values).join().includes(text))
      places.push(table);
  await database.close();
  return places;
}

function reply(request) {
  const { system, turn, messages } = request;
  if (system.includes("A person disagrees"))
    return {
      json: {
        cause: "It is too kind.",
        rule: "Be stricter about figures.",
        should: { "score.verdict": "maybe" },
      },
    };
  if (messages[0].text === "Look.")
    return turn === 0 ? calling("Search", { query: MARKER }) : `Found ${MARKER}.`;
  return messages[0].text === "Hello." ? "Hello." : scoring(request);
}

describe("forget", () => {
  test.each([
    ["short", ""],
    ["long", "A further line of this resume.\n".repeat(200)],
  ])("leaves no byte of a %s item, wherever it was copied, beside a running server", async (_, more) => {
    const files = {
      ...screening(),
      "jobs/screen.md": front(`for-each: inbox/*\n${REPORT}`, stage("score", "rubric: context/rubric.md")),
      "context/report.md": "{% for item in items %}{{ item.key }}\n{% endfor %}{{ problems.size }}\n",
      "inbox/grace-ito.txt": `${RESUME}Reach me at ${MARKER}@example.com\n${more}`,
    };
    const { root, harness, requests } = await mocked(
      files,
      reply,
      "tools: [Search]\nbind: { Search: { root: inbox } }",
    );
    const { api } = await served(root);
    const first = await harness.run();
    write(root, { "inbox/grace-ito.txt": `${files["inbox/grace-ito.txt"]}Edited.` });
    const second = await harness.run();
    await api("POST", `/results/${second.items[0].run}/decisions`, {
      verdict: "pass",
      note: `About ${MARKER}.`,
    });
    const readers = [await harness.ask("Look."), await harness.calibrate("screen", "ada", "Too high.")].map(
      ({ run }) => run,
    );
    readers.push((await harness.approve((await harness.inbox())[0].id)).run);
    const unrelated = await harness.ask("Hello.");
    const ada = await harness.show(first.items[0].run);

    const dry = await harness.forget("screen", "grace-ito", { dryRun: true });
    expect((await holding(root, MARKER)).length).toBeGreaterThan(1);
    const { code, json } = await pitwall(root, "forget", "screen", "grace-ito.txt", "--json");
    expect([code, json]).toEqual([0, dry]);
    expect([await holding(root, MARKER), await holding(root, "grace-ito")]).toEqual([[], []]);
    expect([json.erased.length, json.emptied.sort()]).toEqual([2, readers]);
    expect(json.unreached.join("\n")).toMatch(/inbox\/grace-ito.txt.*reports\/r-2.md.*sent on/s);

    for (const { run } of await harness.runs())
      expect((await harness.show(run)).status).toBe(readers.includes(run) ? "cancelled" : "done");
    expect([await harness.show(ada.run), (await harness.show(unrelated.run)).output]).toEqual([
      ada,
      "Hello.",
    ]);
    expect(readFileSync(join(root, first.report), "utf8")).toBe("inbox/ada.txt\n0\n");
    expect((await harness.results()).results).toMatchObject([{ key: "inbox/ada.txt" }]);
    const calls = requests.length;
    expect([(await harness.run()).items, requests.length, await holding(root, MARKER)]).toEqual([
      [],
      calls,
      [],
    ]);
  });

  test("erases a blocked row from its job's error, and its case from the stored harness", async () => {
    const files = {
      "jobs/j.md": front("for-each: { rows: leads.csv, key: email }\nchecks: [{ matches: Fine }]", "Go."),
      "leads.csv": `email,note\n${MARKER}@example.com,Wants a call\nother@example.com,Wants a call\n`,
      "evals/j/lead.md": front("item: leads.csv\nexpect: { status: done }", `For ${MARKER}@example.com.`),
    };
    const { root, harness } = await mocked(files, ({ text }) => (text.includes(MARKER) ? "No." : "Fine."));
    const { run, error } = await harness.run();
    expect(error).toContain(MARKER);
    const { emptied, unreached } = await harness.forget("j", `${MARKER}@example.com`);
    expect([await holding(root, MARKER), emptied]).toEqual([[], []]);
    expect(unreached.join("\n")).toMatch(/leads.csv.*evals\/j\/lead.md/s);
    expect(await harness.show(run)).toMatchObject({ status: "done", items: [{ key: "other@example.com" }] });
  });

  const LETTER =
    "2026-12-26\nGrace Ito\nIn my years at the harbour office I sold mooring contracts to eleven yacht clubs, and kept each of them through the flood.";
  const EACH = front("for-each: inbox/*", "Go.");

  test("reaches the same file in another job and a quote from mid-line, and no run that shares only its date or a phrase", async () => {
    setClock("2026-12-26T12:00");
    const files = {
      "jobs/a.md": EACH,
      "jobs/b.md": EACH,
      "inbox/grace.txt": LETTER,
      "inbox/other.txt": "In my years at the harbour office I sold nothing.",
    };
    const { root, harness } = await mocked(files, () => "Fine.");
    for (const job of ["a", "b"]) await harness.run(job);
    const quoting = await harness.ask("Who wrote this: to eleven yacht clubs, and kept each of them through");
    await harness.ask("Who wrote: In my years at the harbour office I sold");
    const { erased, emptied } = await harness.forget("a", "grace.txt");
    expect([erased.length, emptied, await holding(root, "yacht")]).toEqual([2, [quoting.run], []]);
    for (const job of ["a", "b"])
      expect((await harness.results(job)).results).toMatchObject([
        { key: "inbox/other.txt", status: "done" },
      ]);
  });

  test("lists another draft of it, and a report that it could not write again", async () => {
    const files = {
      "jobs/a.md": front(`for-each: inbox/*\n${REPORT}`, "Go."),
      "context/report.md": "{{ problems.size }}",
      "inbox/grace.txt": LETTER,
      "inbox/grace-2.txt": `${LETTER} Thanks.`,
    };
    const { root, harness } = await mocked(files, () => "Fine.");
    const { run } = await harness.run();
    renameSync(join(root, "reports"), join(root, "moved"));
    write(root, { reports: "A file in the folder's place." });
    expect((await harness.forget("a", "grace.txt")).unreached.join("\n")).toMatch(
      /most of its words.*grace-2.txt.*reports\/r.md/s,
    );
    expect((await harness.show(run)).status).toBe("done");
  });

  test("takes no other person whose file had the same name", async () => {
    const { root, harness } = await mocked(
      { "jobs/a.md": EACH, "inbox/CV.txt": LETTER.repeat(2) },
      () => "Fine.",
    );
    const [grace] = (await harness.run()).items;
    write(root, { "inbox/CV.txt": RESUME.repeat(3) });
    const [ada] = (await harness.run()).items;
    await expect(harness.forget("a", "CV.txt")).rejects.toThrow(/several items/);
    await harness.forget("a", ada.run);
    expect((await harness.results()).results).toMatchObject([{ run: grace.run }]);
  });

  test("takes no other row that has stood on the same line", async () => {
    const files = {
      "jobs/a.md": front("for-each: { rows: leads.csv }", "Go."),
      "leads.csv": "name,city\nAda,Lagos\n",
    };
    const { root, harness } = await mocked(files, () => "Fine.");
    const [ada] = (await harness.run()).items;
    write(root, { "leads.csv": "name,city\nBob,Perth\nAda,Lagos\n" });
    const [bob] = (await harness.run()).items;
    await expect(harness.forget("a", "leads.csv:2")).rejects.toThrow(/several items/);
    expect((await harness.forget("a", bob.run)).erased).toEqual([bob.run]);
    expect((await harness.results()).results).toMatchObject([{ run: ada.run }]);
  });

  test("refuses an item that is unknown or at work", async () => {
    const { harness, requests } = await mocked(screening(), () => ({ fault: "hang" }));
    await expect(harness.forget("screen", "ada")).rejects.toThrow(/has no item "ada"/);
    void harness.run();
    await until(() => expect(requests).toHaveLength(1));
    await expect(harness.forget("screen", "ada")).rejects.toThrow(/is at work.*Nothing was erased/);
  });
});

test("prune erases what is old and has ended, and loses no item", async () => {
  let isDown = true;
  const files = {
    "jobs/j.md": front("for-each: inbox/*", "Go."),
    "jobs/gate.md": front("approval: Go?"),
    ...inbox(2),
  };
  const { root, harness } = await mocked(files, (request) =>
    isDown && numberOf(request) === 1 ? { status: 400 } : "Fine.",
  );
  expect((await harness.run("j")).items.map(({ status }) => status)).toEqual(["done", "failed"]);
  const gate = await harness.run("gate");
  expect((await pitwall(root, "prune")).code).toBe(2);
  expect((await pitwall(root, "prune", "--older-than", "30d", "--json")).json).toMatchObject({ runs: 0 });

  setClock(Date.now() + 31 * 24 * 3_600_000);
  const recent = await harness.ask("Item number 9.");
  expect(await harness.prune({ olderThan: 30, dryRun: true })).toMatchObject({ runs: 1, items: 2 });
  expect(await harness.prune({ olderThan: 30 })).toMatchObject({ runs: 1, items: 2 });
  expect(await holding(root, "Item number 0")).toEqual([]);
  expect((await harness.runs()).map(({ run }) => run)).toEqual([recent.run, gate.run]);
  isDown = false;
  expect((await harness.run("j")).items).toMatchObject([{ key: "inbox/1.txt", status: "done" }]);
  expect((await harness.approve(gate.waiting[0].id)).status).toBe("done");
});
