// A job is run, killed, cancelled, scored again, edited and resumed in a seeded order. Its table must stay whole.
import { expect, test } from "vitest";
import { recordDecision } from "../../src/results/decide-shown.ts";
import { rescore } from "../../src/results/rescore.ts";
import { sheetOf } from "../../src/results/sheet.ts";
import { scored, screening, seeded } from "../evals/support.ts";
import { rounds } from "../serve/support.ts";
import { startPitwall } from "../support/cli.ts";
import { write } from "../support/folder.ts";
import { mocked, RESUME } from "../support/harness.ts";

const STEPS = 14;
const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 3) }, (_, seed) => seed + 1);

async function world(seed) {
  const random = seeded(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (list) => list[below(list.length)];
  const [listed, decided, finished] = [new Map(), new Map(), new Set()];
  let [texts, mishap] = [0, undefined];

  const { root, harness } = await mocked(screening(), async (_, number) => {
    await look();
    return mishap && mishap.after-- <= 0 ? mishap.strike() : scored(number % 2 === 0);
  });
  const { runtime } = rounds(root);
  const table = async () => (await harness.results("screen", { limit: 500 })).results;
  const newest = async () => (await harness.runs({ limit: 1 }))[0];
  const items = new Map();
  const itemOf = async (run) =>
    items.get(run) ??
    items.set(run, /Version \d+/.exec((await sheetOf(runtime, run)).source.text)[0]).get(run);

  /** This also runs at each call of the model, so it sees the table in the middle of a run. */
  async function look() {
    const [wereFinished, wereDecided] = [[...finished], [...decided]];
    const rows = new Map();
    for (const row of await table()) {
      const item = await itemOf(row.run);
      expect(rows.has(item), `${item} has two rows`).toBe(false);
      rows.set(item, row);
      if (row.status === "done") finished.add(item);
    }
    for (const item of wereFinished) expect(rows.get(item)?.total, item).toEqual(expect.any(Number));
    for (const [item, note] of wereDecided) expect(rows.get(item)?.decision?.note, item).toBe(note);
    return rows;
  }

  function save(name) {
    listed.set(name, `Version ${++texts}`);
    write(root, { [`inbox/${name}.txt`]: `${RESUME}Version ${texts}.` });
  }

  const MISHAPS = {
    nothing: undefined,
    outage: () => ({ status: 400 }),
    async cancel() {
      mishap = undefined;
      const run = (await harness.runs({ status: "running" }))[0]?.run;
      await harness.cancel(run);
      return scored(true);
    },
  };
  const risking = (work) => () => {
    const strike = pick(Object.values(MISHAPS));
    mishap = strike && { after: below(3), strike };
    return work();
  };
  const done = async () => (await table()).filter(({ status }) => status === "done");

  const steps = {
    add: () => save(`new-${texts}`),
    editItem: () => save(pick([...listed.keys()])),
    editHarness: () => write(root, screening(`Score it, ${below(1000)}.`)),
    run: risking(() => harness.run()),
    again: risking(() => harness.run("screen", { again: true })),
    rescore: risking(async () => {
      const runs = (await done()).filter(() => random() < 0.7).map(({ run }) => run);
      if (runs.length > 0) await rescore(runtime, "screen", runs);
    }),
    resume: risking(async () => {
      const runs = await harness.runs();
      if (runs.length > 0) await harness.resume(pick(runs).run);
    }),
    async kill() {
      const { child, ended } = startPitwall(root, ["run", ...pick([[], ["--again"]])]);
      mishap = {
        after: below(4),
        strike: () => (child.kill("SIGKILL") ? { fault: "hang" } : { status: 400 }),
      };
      await ended;
    },
    async cancel() {
      const run = await newest();
      if (run && run.status !== "done") await harness.cancel(run.run);
    },
    async decide() {
      const row = pick(await done());
      if (!row) return;
      const { decisions } = await sheetOf(runtime, row.run);
      const note = `Note ${below(1e6)}`;
      await recordDecision(runtime, row.run, { verdict: "maybe", note, by: "Bo", seen: decisions.length });
      decided.set(await itemOf(row.run), note);
    },
  };
  for (const name of "abcd") save(name);

  async function step(name = pick([...Object.keys(steps), "kill", "run"])) {
    await steps[name]();
    mishap = undefined;
    await look();
  }
  return { step, look, listed, root };
}

test.each(SEEDS)("after any sequence and one more run, each item has one result (seed %i)", async (seed) => {
  const { step, look, listed, root } = await world(seed);
  for (let count = 0; count < STEPS; count++) await step();
  await startPitwall(root, ["run"]).ended;
  const rows = await look();
  for (const [name, item] of listed)
    expect(rows.get(item), item).toMatchObject({
      key: `inbox/${name}.txt`,
      status: "done",
      superseded: false,
    });
});
