// Tables, names and harness files, as people and their programs really save them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FolderSource } from "../../src/harness/folder-source.ts";
import { lookalikeOf } from "../../src/policy/lookalike.ts";
import { folder, write } from "../support/folder.ts";
import { front, mocked, stage } from "../support/harness.ts";

async function run(keys, body, files, prepare) {
  const { root, harness, requests } = await mocked({ "jobs/sort.md": front(keys, body), ...files }, () => ({
    text: "Done.",
  }));
  prepare?.(root);
  return { ...(await harness.run("sort")), asked: requests.map(({ text }) => text).join("\n") };
}
const ROWS = "for-each: { rows: t.csv, key: ticket_id }";

test("a column is found in another spelling, by templates and conditions alike", async () => {
  const body = stage("reply", 'when: item.fields.plan == "gold"', "Dear {{ item.fields.customer }}.");
  const { asked } = await run(ROWS, body, {
    "t.csv": ",Ticket ID,Customer,PLAN,x,x\n0,1,Ada,gold,,\n1,2,Li,free,,\n",
  });
  expect(asked.match(/Dear \w+/g)).toEqual(["Dear Ada"]);
});

test("two columns of one name stop the job only if it uses them", async () => {
  const { error } = await run(ROWS, "{{ item.fields.x }}", { "t.csv": "ticket_id,x,x\n1,a,b\n" });
  expect(error).toMatch(/"x".*two columns/);
});

test("a row with a stray comma is blocked alone", async () => {
  const { items } = await run(ROWS, "Sort it.", { "t.csv": "ticket_id,note\n1,ok\n2,late, again\n3,ok\n" });
  expect(items.map(({ key, status }) => `${key} ${status}`).sort()).toEqual([
    "1 done",
    "3 done",
    "t.csv:3 blocked",
  ]);
});

test("a folder with no pattern says what to write", async () => {
  const { error } = await run("for-each: ats/", "Sort it.", { "ats/ada/cv.txt": "Ada" });
  expect(error).toContain("write ats/*");
});

test.runIf(process.platform === "linux")("a file whose name is Latin-1 is read", async () => {
  const { items } = await run("for-each: inbox/*", "Sort it.", { "inbox/.keep": "" }, (root) =>
    writeFileSync(
      Buffer.concat([Buffer.from(root), Buffer.from("/inbox/José.txt", "latin1")]),
      "Sold boats.",
    ),
  );
  expect(items).toMatchObject([{ key: "inbox/José.txt", status: "done" }]);
});

test("no-break spaces in a job read as plain ones", async () => {
  const keys = "description:\u00a0Sorts\u00a0them\u00a0\nfor-each:\u00a0inbox/*";
  const { items } = await run(keys, stage("first", "when: true").replace(" ", "\u00a0"), {
    "inbox/a.txt": "Ada",
  });
  expect(items).toMatchObject([{ status: "done", stages: { first: "Done." } }]);
});

test("a name that is typed plainly finds the one file that looks like it", () => {
  const root = folder({ "Ada’s/9.05\u202fAM.txt": "", "a–b": "", "a—b": "" });
  expect(lookalikeOf(join(root, "Ada's/9.05 AM.txt"))).toBe(join(root, "Ada’s/9.05\u202fAM.txt"));
  expect(lookalikeOf(join(root, "a-b"))).toBe(join(root, "a-b"));
});

test("a file that is being saved in place is not read while it is empty", async () => {
  const root = folder({ "HARNESS.md": "" });
  const read = new FolderSource(root, new Set()).read("HARNESS.md");
  write(root, { "HARNESS.md": "Rules." });
  expect((await read).value).toBe("Rules.");
});

test("a save that a read missed still counts as a change after the file is looked at again", async () => {
  const root = folder({ "HARNESS.md": "Half" });
  const source = new FolderSource(root, new Set());
  await source.read("HARNESS.md");
  write(root, { "HARNESS.md": "Half, and the rest." });
  source.stat("HARNESS.md");
  expect(source.hasChanged()).toBe(true);
});
