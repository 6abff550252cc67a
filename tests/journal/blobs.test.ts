import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect, test } from "vitest";
import { openRuntime } from "../../src/library/open-runtime.ts";
import { rescore } from "../../src/results/rescore.ts";
import { openStore, storeFile } from "../../src/store/open-store.ts";
import { front, mocked } from "../support/harness.ts";
import { picture } from "../support/picture.ts";
import { calling } from "../support/pipeline.ts";

const JOB = { "jobs/j.md": front("for-each: inbox/*", "Read {{ item.documents[0].name }}.") };
/** The store keeps these bytes as they are, with the BOM and the CRLF that the text loses. */
const SAVED = Buffer.from("\uFEFFAda Okafor\r\nClosed 120% of quota.\r\n");

/** Each blob's bytes, with the runs that own it. */
async function blobsOf(root) {
  const env = existsSync(join(root, ".env")) ? parseEnv(readFileSync(join(root, ".env"), "utf8")) : {};
  const database = await openStore(env.PITWALL_DATABASE ?? storeFile(root));
  const blobs = await database.query("SELECT hash, bytes FROM blobs");
  const owners = await database.query("SELECT hash, run FROM blob_owners ORDER BY run");
  await database.close();
  expect(owners.filter((owner) => !blobs.some(({ hash }) => hash === owner.hash))).toEqual([]);
  return blobs.map(({ hash, bytes }) => [
    Buffer.from(bytes),
    owners.flatMap((own) => (own.hash === hash ? own.run : [])),
  ]);
}

test("an item's original is kept once for all its runs, until the last of them is pruned", async () => {
  const { root, harness, requests } = await mocked({ ...JOB, "inbox/ada.txt": SAVED }, () => "Read.");
  const [first] = (await harness.run()).items;
  expect(requests[0].text).toContain("Read ada.txt.");
  rmSync(join(root, "inbox/ada.txt"));
  const runtime = openRuntime(root, {});
  const [second] = (await rescore(runtime, "j", [first.run]).finally(runtime.close)).items;
  expect(await blobsOf(root)).toEqual([[SAVED, [first.run, second.run]]]);
  await harness.prune({ olderThan: 0 });
  expect(await blobsOf(root)).toEqual([]);
});

test("forgetting an item that is a picture empties the run that looked at it, and leaves other blobs", async () => {
  const { root, harness } = await mocked(
    { ...JOB, "inbox/ada.txt": SAVED, "inbox/me.png": picture(), "copy.png": picture() },
    ({ turn, text }) =>
      text.includes("Look.") && turn === 0 ? calling("Read", { file_path: "copy.png" }) : "Read.",
    "tools: [Read]",
  );
  const [ada, photo] = (await harness.run()).items;
  const looked = await harness.ask("Look.");
  expect(await blobsOf(root)).toContainEqual([picture(), [photo.run, looked.run]]);
  expect(await harness.forget("j", "me.png")).toMatchObject({ erased: [photo.run], emptied: [looked.run] });
  expect(await blobsOf(root)).toEqual([[SAVED, [ada.run]]]);
  expect((await harness.show(looked.run)).status).toBe("cancelled");
});

test("empty files are not taken for one item", async () => {
  const { harness } = await mocked({ ...JOB, "inbox/alice.pdf": "", "inbox/bob.pdf": "" }, () => "Read.");
  const [alice] = (await harness.run()).items;
  expect(await harness.forget("j", "alice.pdf")).toMatchObject({ erased: [alice.run], emptied: [] });
});
