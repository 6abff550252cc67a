import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { ProgressDisplay } from "../../src/cli/progress.ts";
import { runJob } from "../../src/control/start-job.ts";
import { openRuntime } from "../../src/library/open-runtime.ts";
import { pitwall } from "../support/cli.ts";
import { folder } from "../support/folder.ts";
import { front, inbox, mocked } from "../support/harness.ts";
import { needs } from "../support/programs.ts";
import { atTerminal, DOWN } from "../support/terminal.ts";

test("a first run takes the items that fit its time, and the next start adds the rest to the same report", async () => {
  const job = front(
    "for-each: inbox/*\nconcurrency: 4\nreport: { template: report.md, to: reports/all.md }",
    "Read it.",
  );
  const files = {
    ...inbox(4),
    "jobs/read.md": job,
    "report.md": "{{ items.size }} done, {{ remaining }} left",
  };
  const { root } = await mocked(files, () => ({ text: "Read.", pace: 5 }));
  const runtime = openRuntime(root, {});
  const first = await runJob(runtime, undefined, { seconds: 0.001 }).finally(() => runtime.close());
  const report = () => readFileSync(join(root, "reports/all.md"), "utf8").trim();
  expect([first.status, report()]).toEqual(["done", "1 done, 3 left"]);
  const shown = await pitwall(root, "show", first.run);
  expect(shown.stdout).toContain(`To go on: pitwall resume ${first.run}`);

  const { json } = await pitwall(root, "-C", root, "first-run", "--json");
  expect([json.run, report(), readdirSync(join(root, "reports"))]).toEqual([
    first.run,
    "4 done, 0 left",
    ["all.md"],
  ]);
});

test("the next start goes on with the same run although an item of the first was blocked", async () => {
  const files = {
    ...inbox(3),
    "inbox/0.pdf": "This is no PDF.",
    "jobs/read.md": front(
      "for-each: inbox/*\nreport: { template: report.md, to: reports/all.md }",
      "Read it.",
    ),
    "report.md": "{{ items.size }} taken, {{ remaining }} left",
  };
  const { root } = await mocked(files, () => ({ text: "Read." }));
  const runtime = openRuntime(root, {});
  const first = await runJob(runtime, undefined, { seconds: 0.001 }).finally(() => runtime.close());
  expect([first.status, first.remaining]).toEqual(["blocked", 3]);

  const { json } = await pitwall(root, "-C", root, "first-run", "--json");
  expect([json.run, json.items.length, json.remaining]).toEqual([first.run, 4, 0]);
  expect(readdirSync(join(root, "reports"))).toEqual(["all.md"]);
});

test("each result comes with the time that is left", ({ onTestFinished }) => {
  vi.useFakeTimers();
  const written = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => {
    vi.useRealTimers();
    written.mockRestore();
  });
  const progress = new ProgressDisplay();
  progress.on({ type: "items", run: "r", total: 4 });
  vi.advanceTimersByTime(120_000);
  progress.on({ type: "item", run: "r", item: { run: "i", key: "a.txt", status: "done", output: "Fine." } });
  progress.stop();
  expect(written.mock.calls.join()).toContain("[1/4] a.txt  Fine.  (about 6 minutes left)");
});

test.skipIf(needs("script"))("with no key, today's models are offered", async () => {
  const root = folder();
  const terminal = atTerminal(root, "init");
  await terminal.type("Which model", "\r");
  await terminal.type("Your Anthropic key", "\r");
  await terminal.type("claude-haiku-5-5", `${DOWN}\r`);
  expect(await terminal.ended).toBe(0);
  expect(readFileSync(join(root, "HARNESS.md"), "utf8")).toContain("model: anthropic/claude-opus-5-5");
});
