import { describe, expect, test } from "vitest";
import { write } from "../support/folder.ts";
import { CONFIRMED, job, piped, writing } from "../support/pipeline.ts";
import { needs, SANDBOX } from "../support/programs.ts";

const EDITOR = "tools: [Write]\npermissions: { allow: ['Edit(**)'] }";
const checks = (...entries) => `checks: [${entries.map((entry) => JSON.stringify(entry)).join(", ")}]`;

test("all failures go back to the same agent at once, up to `attempts`", async () => {
  const a = checks({ matches: "/^Dear/" }, { avoid: "/todo/i" }, { headings: ["Terms"] });
  const { harness, told } = await piped(job({ a, b: `attempts: 2\n${a}` }), {
    a: ["Hi. TODO", "Dear Ada\n### 2. TERMS:\nNone."],
  });
  expect(await harness.run()).toMatchObject({ status: "blocked", stage: "b" });
  expect(told("a")[1]).toMatch(/must match.*has "TODO".*"Terms" is missing/s);
  expect(told("b")).toHaveLength(2);
});

test("a pattern that outlasts its `timeout` has not passed", async () => {
  const { harness } = await piped(job({ a: checks({ avoid: "/^(a+)+$/", timeout: 0.05 }) }), {
    a: `${"a".repeat(60)}!`,
  });
  expect((await harness.run()).error).toMatch(/could not run. It was stopped after 0.05 seconds/);
});

test.each([
  ["changed", "tests/a.txt"],
  ["added", "tests/b.txt"],
])("`unchanged` finds a file that was %s, also after a resume", async (_, path) => {
  const { harness } = await piped(
    job({ a: checks({ unchanged: ["tests"] }) }),
    { a: [writing(path, "Weakened."), "Done."] },
    { "tests/a.txt": "Strict." },
    EDITOR,
  );
  const { run, error } = await harness.run();
  expect(error).toContain(`undo your changes: ${path}`);
  expect((await harness.resume(run)).status).toBe("blocked");
  expect((await harness.resume(run, { from: "a" })).status).toBe("done");
});

test("`committed` cannot run outside a repository", async () => {
  const { harness } = await piped(job({ a: checks("committed") }));
  expect((await harness.run()).error).toMatch(/could not run.*no git repository/);
});

describe.skipIf(needs(...SANDBOX))("a command", () => {
  test("has its errors and its other output shown in the order in which it printed them", async () => {
    const command = "for n in $(seq 1 2 39); do echo $n; echo $((n + 1)) >&2; done; false";
    const { harness, told } = await piped(job({ a: checks({ command }) }));
    await harness.run();
    expect(told("a")[1]).toContain(Array.from({ length: 40 }, (_, n) => n + 1).join("\n"));
  });

  test("that fails goes back with its output, and sees what the agent has changed", async () => {
    const { harness, told } = await piped(
      job({ a: checks({ command: "echo {{ run.changed | join: ' ' }}; grep -q good a.txt" }) }),
      { a: [writing("a.txt", "bad"), "Done.", writing("a.txt", "good"), "Done."] },
      {},
      EDITOR,
    );
    expect((await harness.run()).status).toBe("done");
    expect(told("a")[2]).toContain("failed:\na.txt\nExit code 1.");
  });

  test.each([
    ["is missing", { command: "no-such-program" }, "", /could not run.*not found/s],
    ["is missing, as it was before", { command: "no-such-program", baseline: true }, "", /could not run/],
    ["cannot be started", { command: "./a.txt" }, "", /could not run/],
    ["is denied", { command: "echo hi" }, "permissions: { deny: ['Bash(echo *)'] }", /could not run. Denied/],
    ["does not end", { command: "sleep 60", timeout: 0.2 }, "", /stopped after 0.2 seconds/],
    ["never did end", { command: "sleep 60", timeout: 0.2, baseline: true }, "", /stopped after/],
  ])("that %s has not passed", async (_, check, rules, cause) => {
    const text = job({ a: `attempts: 1\n${checks(check)}`, b: "" });
    const { harness } = await piped(text, {}, { "a.txt": "" }, `tools: []\n${rules}`);
    expect(await harness.run()).toMatchObject({
      status: "blocked",
      stage: "a",
      error: expect.stringMatching(cause),
    });
  });

  test("that is `optional` degrades the result if it cannot run, and still blocks if it fails", async () => {
    const { harness } = await piped(
      job({
        a: checks({ command: "no-such-program", optional: true }),
        gate: "approval: Go?",
        b: `attempts: 1\n${checks({ command: "exit 1", optional: true })}`,
      }),
    );
    const { degraded, waiting } = await harness.run();
    expect([degraded, waiting[0].text]).toEqual([true, expect.stringContaining("Degraded: The check at")]);
    expect(await harness.approve(waiting[0].id)).toMatchObject({ status: "blocked", stage: "b" });
  });

  describe("with `baseline`", () => {
    const check = checks({ command: "cat state; grep -q good state", baseline: true });
    const built = (state, build, keys = check) =>
      piped(job({ build: keys, qa: "review: build" }), { build, qa: CONFIRMED }, { state }, EDITOR);

    test("sends an old failure to the reviewer, with both outputs", async () => {
      const { harness, of } = await built("bad then", [writing("state", "bad now"), "Done."]);
      expect((await harness.run()).status).toBe("done");
      expect(of("qa")[0].text).toMatch(/Before:\nbad then.*Now:\nbad now/s);
    });

    test("blocks on what the run broke, however it is resumed", async () => {
      const { harness } = await built("good", [writing("state", "bad"), "Done."], `attempts: 1\n${check}`);
      const { run, status } = await harness.run();
      const later = [await harness.resume(run), await harness.resume(run, { from: "build" })];
      expect([status, ...later.map((result) => result.status)]).toEqual(["blocked", "blocked", "blocked"]);
    });

    test("reports no old failure that a later attempt has mended", async () => {
      const keys = `${check.slice(0, -1)}, { matches: /Mended/ }]`;
      const { harness, of } = await built("bad", ["Done.", writing("state", "good"), "Mended."], keys);
      expect((await harness.run()).status).toBe("done");
      expect(of("qa")[0].text).not.toContain("failed before");
    });

    test("keeps an old failure as a follow-up where no review follows", async () => {
      const { harness, root } = await piped(job({ build: check }));
      write(root, { state: "bad" });
      expect((await harness.run()).followups).toEqual([expect.stringContaining("failed before this run")]);
    });
  });
});
