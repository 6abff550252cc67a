// What was written against a release keeps working, and what it stored opens. scripts/freeze-release.mjs keeps each.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { PROJECT, pitwall } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";
import { open } from "../support/harness.ts";
import { surface } from "./surface.ts";

const RELEASES = join(PROJECT, "tests/release");

describe.each(readdirSync(RELEASES).filter((name) => /^\d/.test(name)))("release %s", (version) => {
  const unpacked = () => folder(unzipSync(readFileSync(join(RELEASES, version, "folders.zip"))));

  test("has each of its types, flags and routes still", async () => {
    const today = new Set(await surface());
    const promised = readFileSync(join(RELEASES, version, "surface.txt"), "utf8")
      .trim()
      .split("\n");
    expect([...today].filter((line) => line.endsWith(": any"))).toEqual([]);
    expect(promised.filter((line) => !today.has(line))).toEqual([]);
  });

  test("its store shows each run as it did, and those that waited or were interrupted go on", async () => {
    const top = unpacked();
    const root = join(top, "used");
    const shown = JSON.parse(readFileSync(join(top, "shown.json"), "utf8"));
    // No recorded call may be made again.
    write(root, { "replies.yaml": "- when: Nothing has this\n  replies: [{ text: No. }]\n" });
    const harness = await open(root);
    for (const before of shown) expect(await harness.show(before.run)).toMatchObject(before);
    const [job] = shown;
    expect(job.items.map(({ status }) => status)).toEqual(["done", "running", "waiting"]);

    await pitwall(root, "approve", job.waiting[0].id);
    expect((await pitwall(root, "resume", job.run, "--json")).json.status).toBe("done");
    expect(readFileSync(join(root, "sent.txt"), "utf8")).toBe("done.txt\ninterrupted.txt\nwaiting.txt\n");
    expect((await harness.run()).items).toEqual([]);
    expect((await harness.results()).results).toMatchObject(
      Array(3).fill({ verdict: "shortlist", total: 5 }),
    );
  });

  test.skipIf(version === "0.1.0")(
    "its decisions and corrections stand, and its blind check still waits",
    async () => {
      const top = unpacked();
      const harness = await open(join(top, "decided"));
      const { results } = await harness.results();
      expect(results).toMatchObject(JSON.parse(readFileSync(join(top, "results.json"), "utf8")));
      expect(results.flatMap(({ corrections }) => corrections.results?.value ?? [])).toEqual([1]);
      const [check, ...others] = await harness.inbox();
      expect([check.key, others]).toEqual(["inbox/withheld.txt", []]);
      await harness.answer(check.id, "shortlist");
      const { output } = await harness.agreement("screen");
      // A release that asks models in other words needs a rehearsal before these count again.
      expect(output.decided + output.outdated).toBe(3);
    },
  );

  test("its examples load, and those over items run", async () => {
    const examples = join(unpacked(), "examples");
    for (const name of readdirSync(examples)) {
      const harness = await open(join(examples, name), { model: "script/demo.yaml" });
      expect(
        (await harness.check()).problems.filter(({ severity }) => severity === "error"),
        name,
      ).toEqual([]);
      if (["resume-screener", "ticket-triage"].includes(name))
        expect((await harness.run()).status, name).toBe("done");
    }
  });
});
