// The scripted demo tests the example and the runtime here, and measures no model.
import { join } from "node:path";
import { expect, test } from "vitest";
import { write } from "../support/folder.ts";
import { example } from "./example.ts";

test("once the closed messages are decided, each model settles its share and one message waits for a person", async () => {
  const { harness, root, read } = await example("complaints");
  write(root, { "jobs/sort.md": read("jobs/sort.md").replace("check: 10%", "check: 0%") });
  expect([(await harness.check()).problems, (await harness.run()).waiting.length]).toEqual([[], 4]);
  await harness.decide("sort", { from: join(root, "decided.csv"), blind: true });
  expect((await harness.run("sort", { again: true })).waiting.map(({ key }) => key)).toEqual(["M-146"]);
  const { results } = await harness.results("sort", { sure: true });
  const count = (name) => results.filter(({ verdictBy }) => verdictBy.stage === name).length;
  expect([count("quick"), count("careful")]).toEqual([24, 21]);
});
