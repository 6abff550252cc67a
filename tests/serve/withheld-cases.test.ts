import { expect, test } from "vitest";
import { ROUTES } from "../../src/server/app.ts";
import { front } from "../support/harness.ts";
import { job, scored, screening } from "../trust/support.ts";
import { served } from "./support.ts";

/** The model's reason, and what a failed case says of its verdict. */
const SECRET = /reason of the model|verdict is \\"call/;

test("no route shows an eval of an item that waits for a blind check, whether it ran before the draw or after", async () => {
  const { root, harness } = await screening(
    1,
    {
      "jobs/screen.md": job("{ check: 100% }"),
      "evals/screen/drawn.md": front("item: inbox/0.txt\nexpect: { screen.verdict: pass }"),
      "evals/screen/other.md": front("text: This is the letter of applicant 7."),
    },
    () => scored(2, { 2: 0.9, 0: 0.1 }),
  );
  const evaluate = async (name) => (await harness.eval("screen", { cases: [name], repeats: 1 })).run;
  const before = await evaluate("drawn");
  await harness.run();
  const [after, other] = [await evaluate("drawn"), await evaluate("other")];
  const { api } = await served(root);
  async function leaks() {
    const found = new Set();
    for (const { method, path } of ROUTES)
      if (method === "get" ? path !== "/events" : path.startsWith("/runs/"))
        for (const run of [before, after]) {
          const own = path.replace(/\{(run|id)\}/, run).replace("{job}", "screen");
          if (SECRET.test((await api(method.toUpperCase(), own)).text)) found.add(own);
        }
    return [...found];
  }
  expect(await leaks()).toEqual([]);
  const { status, json } = await api("GET", `/runs/${after}`);
  expect([status, json.error]).toEqual([409, expect.stringContaining("a case for inbox/0.txt")]);
  expect((await api("GET", `/runs/${other}`)).json.output.passRate.value).toBe(1);

  await harness.decide("screen", "0", "pass");
  expect(await leaks()).toEqual(expect.arrayContaining([`/runs/${before}`, `/runs/${after}`]));
});
