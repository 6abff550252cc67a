import { realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { xlsxOf } from "../../src/table/formats/xlsx.ts";
import { RUN_BY } from "../../src/tools/shell/environment.ts";
import { pitwall } from "../support/cli.ts";
import { write } from "../support/folder.ts";
import { byKey, read, resumes, sheetIn } from "./support.ts";

const [BOB, ADA] = ["inbox/a-bob.txt", "inbox/b-ada.txt"];

async function scored() {
  const { root, harness } = await resumes();
  await harness.run();
  function from(content, options = {}, name = "in.csv") {
    write(root, { [name]: content });
    return harness.decide("screen", { from: join(root, name), by: "Kim", ...options });
  }
  /** Exports a workbook, and returns a function that gives it back with some cells changed. */
  async function exported() {
    await harness.results("screen", { to: join(root, "out.xlsx") });
    const rows = await sheetIn(root, "out.xlsx", "Results");
    const columns = Object.keys(rows[0]).map((heading) => ({ heading }));
    return async (changes, options) => {
      const cells = rows.map((row) =>
        Object.values({ ...row, ...changes[row.key] }).map((value) => ({ value })),
      );
      return from(await xlsxOf([{ name: "Results", columns, rows: cells }]), options, "in.xlsx");
    };
  }
  return { root, harness, from, exported };
}

test("one decision is recorded once, by any of the item's names, and never by an agent's command", async () => {
  const { root, harness } = await scored();
  const options = { note: "Call him.", by: "Kim", values: { ownership: 3 } };
  expect((await harness.decide("screen", "a-bob", "Shortlist", options)).recorded).toMatchObject([
    { key: BOB, decision: { verdict: "shortlist", ...options } },
  ]);
  expect(await harness.decide("screen", BOB, "shortlist")).toEqual({ recorded: [], unchanged: 1 });
  await expect(harness.decide("screen", BOB, "shortlst")).rejects.toThrow('Did you mean "shortlist"?');
  await expect(harness.decide("screen", "inbox/bob.txt", "pass")).rejects.toThrow(`The nearest is ${BOB}.`);
  vi.stubEnv(RUN_BY, realpathSync.native(root));
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(harness.decide("screen", BOB, "pass")).rejects.toThrow("A person must.");
  await expect(harness.decide("screen", { from: "in.csv" })).rejects.toThrow("A person must.");
  await expect(harness.agreement("screen", { fit: true })).rejects.toThrow("A person must.");
});

test("a table gives blind decisions with the person's own values, as a spreadsheet saves it", async () => {
  const { harness, from } = await scored();
  const table =
    "\uFEFFItem;Decision;Proof of results;ownership\r\na-bob.txt;Pass ;1;\r\nb-ada;maybe;3,0;5\r\nc-empty;;;\r\n";
  expect((await from(table, { blind: true })).recorded.length).toBe(2);
  expect(await byKey(harness, "decision")).toMatchObject({
    [BOB]: { verdict: "pass", blind: true, values: { "proof-of-results": 1 } },
    [ADA]: { verdict: "maybe", blind: true, values: { "proof-of-results": 3, ownership: 5 } },
  });
  expect(await from(table, { blind: true })).toEqual({ recorded: [], unchanged: 2 });
});

test("each wrong row is named, and nothing is recorded", async () => {
  const { harness, from } = await scored();
  const rows = [
    "a-bob,pass,,",
    "nobody,pass,,",
    "b-ada,hire,,",
    "b-ada,pass,4,",
    "a-bob,maybe,,",
    "c-empty,,,Ask again",
  ];
  await expect(from(`item,decision,ownership,note\n${rows.join("\n")}`)).rejects.toThrow(
    /row 3: .*"nobody".*\n.*row 4: "hire".*\n.*row 5: .*1, 3, 5.*\n.*row 6: Row 2 .*\n.*row 7: .*no decision.*\nNothing was recorded/,
  );
  await expect(from("name,verdict\na-bob,pass\n")).rejects.toThrow('needs the columns "item" and "decision"');
  expect(Object.values(await byKey(harness, "decision"))).toEqual([null, null, null]);
});

test("an exported workbook goes back with only what the person changed", async () => {
  const { root, harness, exported } = await scored();
  await harness.decide("screen", ADA, "maybe", { note: "First thought.", by: "Lee" });
  await harness.decide("screen", ADA, "shortlist", { note: "On reflection.", by: "Lee" });
  const giveBack = await exported();
  expect(await harness.decide("screen", { from: join(root, "out.xlsx"), blind: true })).toEqual({
    recorded: [],
    unchanged: 1,
  });
  const changes = { [BOB]: { decision: "pass", Ownership: 1 } };
  const { recorded } = await giveBack(changes);
  expect(recorded.map(({ key, decision }) => [key, decision.values])).toEqual([[BOB, { ownership: 1 }]]);
  expect((await giveBack(changes)).recorded).toEqual([]);
  expect((await giveBack({ [ADA]: { decision: "pass" } })).recorded[0].decision).toMatchObject({
    verdict: "pass",
    note: "",
  });
  await expect(giveBack({ [BOB]: { key: ADA, decision: "pass" } })).rejects.toThrow(
    "Were only some columns sorted?",
  );
});

test("an old export neither undoes nor overrules what a colleague has decided since", async () => {
  const { harness, exported } = await scored();
  await harness.decide("screen", ADA, "maybe", { by: "Kim" });
  const giveBack = await exported();
  for (const item of [ADA, BOB]) await harness.decide("screen", item, "shortlist", { by: "Lee" });
  expect((await giveBack({})).recorded).toEqual([]);
  await expect(giveBack({ [BOB]: { decision: "pass" } })).rejects.toThrow(
    'Lee has decided on "shortlist" since',
  );
});

test("the commands print the table, write it, and take it back", async () => {
  const { root } = await scored();
  const written = await pitwall(root, "results", "screen", "--to", "out.csv", "--verdict", "maybe");
  expect(written.stdout).toContain("Wrote 1 result to ");
  write(root, { "out.csv": read(root, "out.csv").replace(",6,1,5,,", ",6,1,5,pass,") });
  expect((await pitwall(root, "decide", "screen", "--from", "out.csv")).stdout).toBe(
    `Recorded "pass" for ${BOB}.\n`,
  );
  expect((await pitwall(root, "results")).stdout).toMatch(
    /a-bob.txt +maybe +6 +1 +5 +pass\n.*c-empty.pdf: .*empty/s,
  );
  expect((await pitwall(root, "decide", "screen", "a-bob")).code).toBe(2);
});
