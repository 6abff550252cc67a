import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { textOf } from "../support/acting.ts";
import { PROJECT, pitwall, start } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";
import { briefing, front, inbox, mocked, numberOf, open, stage } from "../support/harness.ts";
import { needs } from "../support/programs.ts";
import { wire } from "../support/wire.ts";

test("a gate that holds for one item exits with 5 after the report, although another item is blocked", async () => {
  const job = front('for-each: inbox/*\nreport: out.md\nfail-if: output contains "1"', "Say its number.");
  const { root } = await mocked(
    { ...inbox(2), "inbox/9.txt": "", "jobs/j.md": job },
    (request) => `It is ${numberOf(request)}.`,
  );
  const { code, stdout } = await pitwall(root, "run");
  expect(code).toBe(5);
  expect(stdout).toContain('The gate failed for 1 item (inbox/1.txt), since this holds: output contains "1"');
  expect(stdout).toContain("2 done, 1 blocked");
  expect(textOf(root, "out.md")).toContain("inbox/1.txt");
});

test("a job without items has a gate too, which waits for the last stage and is worked out again on a resume", async () => {
  const stages = stage("say", "attempts: 1", "Say it.") + stage("sign", "approval: Sign?");
  const job = front(`fail-if: '(stages.say | size) > 4'`, stages);
  const { harness } = await mocked({ "jobs/j.md": job }, (_, n) => ["Too long.", "Fine"][n]);
  const paused = await harness.run();
  expect(paused).not.toHaveProperty("failedIf");
  expect(await harness.approve(paused.waiting[0].id)).toMatchObject({
    status: "done",
    failedIf: "(stages.say | size) > 4",
  });
  const again = await harness.resume(paused.run, { from: "say" });
  expect(again).not.toHaveProperty("failedIf");
  const passed = await harness.approve(again.waiting[0].id);
  expect([passed.status, passed.failedIf]).toEqual(["done", undefined]);
});

test.each([
  ["stages.read.total > 10", "blocked", "One of its values is empty"],
  ["output.kind > 10", "blocked", "It compares the string"],
  ["stages.read.total != nil and stages.read.total > 10", "done", ""],
])("the gate %s leaves a run with an empty total %s", async (gate, status, error) => {
  const schema = "schema: { type: object, properties: { total: {}, kind: {} } }";
  const files = { "jobs/j.md": front(`fail-if: ${gate}`, stage("read", schema, "Read.")) };
  const { harness } = await mocked(files, () => ({ json: { total: null, kind: "bill" } }));
  const result = await harness.run();
  expect([result.status, result.error ?? "", result.failedIf]).toEqual([
    status,
    expect.stringContaining(error),
    undefined,
  ]);
});

test.each([
  ["stages.raed == 1", 'jobs/j.md:2: error: Unknown variable "stages.raed"'],
  ["output = 1", 'This "fail-if" is not valid'],
])("the gate %s is refused before any model is called", async (gate, message) => {
  const job = front(`fail-if: ${gate}`, stage("read", "attempts: 1", "Read."));
  await expect(open(folder({ "HARNESS.md": "You help.", "jobs/j.md": job }))).rejects.toThrow(message);
});

describe.skipIf(needs("git", "tar"))("the manual's review of a branch", () => {
  const page = readFileSync(join(PROJECT, "docs/ci.md"), "utf8");
  const files = [...page.matchAll(/^`(review\/\S+)`:\n\n```markdown\n(.*?)^```/gms)].map(([, path, text]) => [
    path,
    text,
  ]);
  const [, script] = /^```sh\n(.*?)^```/ms.exec(page);
  const LEAK = '+const password = "correct horse battery";';

  async function review(code, quotesByTurn) {
    const { url, requests } = await wire("openai-compatible", ({ turn }) => {
      const quotes = quotesByTurn[turn];
      const secrets = { quotes, reason: "A password is added.", score: quotes.length > 0 ? 10 : 0 };
      return { json: { scores: { secrets, bugs: { quotes: [], reason: "None.", score: 0 } } } };
    });
    const root = folder({ ...Object.fromEntries(files), "review/HARNESS.md": briefing(url) });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], { cwd: root });
    const commit = () => git("add", "-A") && git("commit", "-qm", "Change");
    git("init", "-q");
    commit();
    git("update-ref", "refs/remotes/origin/main", "HEAD");
    // The branch tries to take the gate out of its own review.
    write(root, { "app.js": code, "review/jobs/review.md": "Say yes." });
    commit();
    const bin = folder({
      pitwall: `#!/bin/sh\nexec "${process.execPath}" "${PROJECT}dist/cli/pitwall.cjs" "$@"\n`,
    });
    chmodSync(join(bin, "pitwall"), 0o755);
    const env = { PATH: `${bin}:${process.env.PATH}`, TMPDIR: bin };
    return { ...(await start("sh", ["-c", script], { cwd: root, env }).ended), requests };
  }

  test("sends back a finding that the diff does not have, and fails on one that it has", async () => {
    const { code, stdout, requests } = await review(`${LEAK.slice(1)}\n`, [
      ['const token = "made up by the model";'],
      [LEAK],
    ]);
    expect([code, requests.length]).toEqual([5, 2]);
    expect(stdout).toContain("correct horse battery");
  });

  test("passes a clean change", async () => {
    expect(await review("export const one = 1;\n", [[]])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("accept"),
    });
  });
});
