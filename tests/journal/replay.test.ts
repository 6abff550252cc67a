import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cancelRun } from "../../src/store/cancellations.ts";
import { readEntries } from "../../src/store/entries.ts";
import { newRun, newStore } from "./support.ts";

const none = { effect: "none" };
const question = (text) => ({ kind: "question", text });

test("a step's key is its path, and a finished child is not entered again", async () => {
  const run = await newRun();
  let entered = 0;
  const body = async (scope) => {
    await scope.child("build", async () => entered++);
    return scope.child("build", async (build) => {
      entered++;
      await build.step("turn", none, () => 1);
      await build.step("turn", none, () => 2);
      return build.all("calls", [async () => 0, (branch) => branch.step("a/b", none, () => new Date(0))]);
    });
  };
  const first = await run.play(body);
  expect(first.value).toEqual([0, "1970-01-01T00:00:00.000Z"]);
  expect(await run.play(body)).toEqual(first);
  expect(entered).toBe(2);
  const steps = (await readEntries(run.database, { run: run.id, revision: 1 })).filter(
    (e) => e.type === "result",
  );
  expect(steps.map(({ path }) => path)).toEqual(["build:2/turn", "build:2/turn:2", "build:2/calls/1/a%2Fb"]);
});

test("the failure that ended a run is tried again, and one that was caught is replayed", async () => {
  const run = await newRun();
  const tries = { caught: 0, last: 0 };
  const fail = (name) => () => {
    if (++tries[name] === 1) throw new Error(`${name} broke`);
    return "fine";
  };
  const body = async (scope) => [
    await scope
      .child("sub", (sub) => sub.step("caught", none, fail("caught")))
      .catch((error) => error.message),
    await scope.child("empty", () => Promise.reject(new Error("at once"))).catch((error) => error.message),
    await scope.step("last", none, fail("last")),
  ];
  expect(await run.play(body)).toMatchObject({ status: "failed", error: "last broke" });
  expect(await run.play(body)).toMatchObject({ status: "done", value: ["caught broke", "at once", "fine"] });
  expect(tries).toEqual({ caught: 1, last: 2 });
});

test.each([
  ["repeatable", { status: "done" }, 2],
  ["once", { status: "blocked", error: expect.stringContaining("unknown whether it took effect") }, 1],
])("a %s step that was cut off in the middle", async (effect, ending, times) => {
  const run = await newRun();
  const keys = [];
  const body = (scope, lease) =>
    scope.step("pay", { effect }, ({ idempotencyKey, signal }) => {
      if (keys.push(idempotencyKey) === 1) lease.abort(new Error("stopped"));
      signal.throwIfAborted();
    });
  await run.play(body);
  expect(await run.play(body)).toMatchObject(ending);
  expect(keys).toEqual(Array(times).fill(`${run.id}/1/pay`));
});

test.each([
  ["name", (scope) => scope.step("b", { effect: "none", input: 1 }, () => 0), "the step there was a"],
  ["input", (scope) => scope.step("a", { effect: "none", input: 2 }, () => 0), "its input has changed"],
  ["kind", (scope) => scope.child("a", async () => 0), "another kind"],
])(
  "a step whose %s differs from the record stops the run, though the code catches it",
  async (_, changed, reason) => {
    const run = await newRun();
    await run.play((scope) => scope.step("a", { effect: "none", input: 1 }, () => 0));
    let acted = false;
    const ending = await run.play(async (scope) => {
      await changed(scope).catch(() => {});
      await scope.step("next", none, () => (acted = true)).catch(() => {});
    });
    expect(ending).toMatchObject({ status: "blocked", error: expect.stringContaining(reason) });
    expect(acted).toBe(false);
  },
);

test("two steps at once in one scope are refused", async () => {
  const run = await newRun();
  const ending = await run.play((scope) =>
    Promise.all([scope.step("a", none, tick), scope.step("b", none, tick)]),
  );
  expect(ending).toMatchObject({ status: "blocked", error: expect.stringContaining("b began before") });
});

test("no catch swallows a pause, siblings finish, and the first answer wins", async () => {
  const run = await newRun();
  const seen = [];
  const asking = (text) => (branch) => branch.ask("q", question(text)).catch(() => seen.push("caught"));
  const slow = (branch) =>
    branch.step("slow", { effect: "once" }, () => tick().then(() => seen.push("slow")));
  const body = (scope) => scope.all("both", [asking("left?"), asking("right?"), slow]);
  expect((await run.play(body)).status).toBe("waiting");
  expect([await run.answer("right?", "R"), await run.answer("right?", "late")]).toEqual([true, false]);
  expect((await run.play(body)).status).toBe("waiting");
  await run.answer("left?", "L");
  expect(await run.play(body)).toMatchObject({ status: "done", value: ["L", "R", 1] });
  expect(seen).toEqual(["slow"]);
  expect(await run.questions()).toHaveLength(2);
});

test("an answer that comes while the writer is still at work is not missed", async () => {
  const run = await newRun();
  const answerer = (branch) =>
    branch.step("meanwhile", none, () => tick().then(() => run.answer("now?", "yes")));
  const ending = await run.play((scope) =>
    scope.all("both", [(branch) => branch.ask("q", question("now?")), answerer]),
  );
  expect(ending).toMatchObject({ status: "done", value: ["yes", true] });
});

test("after a cancellation no effect begins, and no answer is taken", async () => {
  const run = await newRun();
  let paid = false;
  const work = async (branch) => {
    await branch.step("look", none, () => tick().then(() => cancelRun(run.database, run.id, "")));
    await branch.step("pay", { effect: "once" }, () => (paid = true));
  };
  const ending = await run.play((scope) =>
    scope.all("both", [(branch) => branch.ask("q", question("q?")), work]),
  );
  expect([ending.status, paid, await run.answer("q?", "yes")]).toEqual(["cancelled", false, false]);
});

const program = fc.letrec((tie) => ({
  node: fc.oneof(
    { maxDepth: 3 },
    fc.record({
      step: fc.constantFrom("none", "repeatable", "once"),
      name: fc.constantFrom("a", "b"),
      ticks: fc.nat(3),
    }),
    fc.record({ child: fc.array(tie("node"), { maxLength: 3 }) }),
    fc.record({ all: fc.array(fc.array(tie("node"), { maxLength: 3 }), { maxLength: 3 }) }),
  ),
})).node;

test("any program, stopped anywhere, ends with each step's own value and repeats no once step", async () => {
  const store = await newStore();
  const property = fc.asyncProperty(
    fc.array(program, { minLength: 1 }),
    fc.array(fc.nat(12)),
    async (nodes, stops) => {
      const run = await newRun(store);
      const acts = new Map();
      const wrong = [];
      async function play(scope, list, label, boundary) {
        for (const [index, node] of list.entries()) {
          const id = `${label}.${index}`;
          if (node.child) await scope.child("child", (inner) => play(inner, node.child, id, boundary));
          if (node.all)
            await scope.all(
              "all",
              node.all.map((each, n) => (inner) => play(inner, each, `${id}/${n}`, boundary)),
            );
          if (!node.step) continue;
          const act = async ({ signal }) => {
            if (node.step === "once") acts.set(id, (acts.get(id) ?? 0) + 1);
            for (let n = 0; n < node.ticks; n++) await tick();
            boundary();
            signal.throwIfAborted();
            return id;
          };
          const value = await scope.step(node.name, { effect: node.step }, act).catch((error) => {
            if (!/unknown whether/.test(error.message)) throw error;
            return id;
          });
          if (value !== id) wrong.push([id, value]);
          boundary();
        }
      }
      let ending;
      for (let left of [...stops, -1]) {
        ending = await run.play((scope, lease) =>
          play(scope, nodes, "", () => left-- === 0 && lease.abort(new Error("stop"))),
        );
      }
      expect(ending.status).toBe("done");
      expect(wrong).toEqual([]);
      expect([...acts.values()].filter((times) => times > 1)).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 100 });
});
