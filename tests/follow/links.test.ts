// What `check` says of the links between jobs, and which job is meant when none is named.
import { expect, test } from "vitest";
import { check } from "../../src/library/check.ts";
import { openRuntime } from "../../src/library/open-runtime.ts";
import { screening } from "../serve/support.ts";
import { folder } from "../support/folder.ts";
import { front } from "../support/harness.ts";
import { screener } from "./support.ts";

const jobs = (keys) =>
  Object.fromEntries(Object.entries(keys).map(([name, own]) => [`jobs/${name}.md`, front(own, "Go.")]));

async function errors(files) {
  const runtime = openRuntime(folder({ "HARNESS.md": "You help.", ...screening(), ...files }), {});
  const { problems } = await check(runtime).finally(() => runtime.close());
  return problems
    .filter(({ severity, file }) => severity === "error" && file !== "HARNESS.md")
    .map(({ message }) => message);
}

test.each([
  [{ a: "after: scren" }, 'Unknown job "scren". Did you mean "screen"'],
  [{ a: "for-each: { results: scren }" }, 'Unknown job "scren"'],
  [{ a: "reads: [results:scren]" }, 'Unknown job "scren"'],
  [{ a: "after: a" }, "loop: a follows a."],
  [
    { a: "after: b", b: "after: c", c: "after: a", d: "after: a" },
    "a follows b, which follows c, which follows a",
  ],
  [{ a: "for-each: inbox/*\nafter: b", b: "for-each: { results: a }\nwatch: true" }, "loop"],
  [{ a: "for-each: { results: a }" }, "loop"],
  [{ a: "description: x", b: "for-each: { results: a }" }, "its results have no items"],
  [{ a: "after: screen\ninputs: { topic: text }" }, 'the input "topic"'],
  [{ a: "for-each: { results: screen, when: result.decison }" }, '"result.decison". Did you mean "decision"'],
  [{ a: "for-each: { results: screen, when: result.total = 1 }" }, "bare expression"],
  [
    { a: 'for-each: { results: screen }\noutput: "{{ result.stages.screen.totl }}"' },
    "result.stages.screen.totl",
  ],
  [{ a: "for-each: { results: screen }\nwhen: result.nte" }, '"result.nte"'],
  [{ a: 'for-each: inbox/*\noutput: "{{ result.total }}"' }, 'Unknown variable "result"'],
])("%j is an error", async (keys, message) => {
  expect(await errors(jobs(keys))).toEqual([expect.stringContaining(message)]);
});

test("a binding of Sql names a job that exists", async () => {
  const agent = front(
    'description: x\ntools: [Sql]\nbind: { Sql: { database: "results:scren" } }',
    "You count.",
  );
  expect(await errors({ "agents/a.md": agent })).toEqual([expect.stringContaining('Unknown job "scren"')]);
});

test("jobs that cannot start each other for ever are no loop", async () => {
  const keys = { a: "for-each: inbox/*\nafter: b\nreads: [results:a]", b: "for-each: { results: a }" };
  expect(await errors(jobs(keys))).toEqual([]);
});

test("a plain run means the one job that builds on no other", async () => {
  const others = { a: "after: screen", b: "for-each: { results: screen }", c: "reads: [results:screen]" };
  expect((await (await screener(jobs(others))).harness.run()).name).toBe("screen");
  const { harness } = await screener(jobs({ ...others, d: "reads: [results:d]" }));
  await expect(harness.run()).rejects.toThrow("Say which job: a, b, c, d, screen.");
});
