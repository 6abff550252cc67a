// The scripted demos test the cases and the runtime here, and measure no model.
import { describe, expect, test } from "vitest";
import { pitwall } from "../support/cli.ts";
import { folder } from "../support/folder.ts";
import { needs, SANDBOX } from "../support/programs.ts";
import { commitAll } from "../tools/repositories.ts";

async function started(name) {
  const root = folder();
  await pitwall(root, "init", name, "--model", "script/demo.yaml");
  commitAll(root);
  return (...args) => pitwall(root, "-C", name, ...args, "--json").then(({ json }) => json);
}

describe.skipIf(needs("git", "python3", ...SANDBOX))("the cases that an example ships", () => {
  test.each(["resume-screener", "invoices", "ticket-triage", "research", "delivery", "assistant"])(
    "pass with the demo of %s",
    async (name) => {
      const { output, error } = await (await started(name))("eval", "--repeats", "1");
      expect([error, output?.cases.flatMap(({ problems }) => problems), output?.passRate.value]).toEqual([
        null,
        [],
        1,
      ]);
    },
  );

  test("fail on the bug-fixer's rung 7, until its proposal is accepted", async () => {
    const run = await started("bug-fixer");
    const rate = async () => (await run("eval", "--repeats", "1")).output.passRate.value;
    const { proposal } = (await run("optimize", "ask")).output;
    expect(await rate()).toBe(0);
    await run("approve", proposal);
    expect(await rate()).toBe(1);
  });
});
