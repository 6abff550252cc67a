import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/store/open-store.ts";
import { until } from "../serve/support.ts";
import { pitwall } from "../support/cli.ts";
import { newDatabase } from "../support/database.ts";
import { folder, write } from "../support/folder.ts";
import { briefing, front, inbox, numberOf, open } from "../support/harness.ts";
import { writing } from "../support/pipeline.ts";
import { needsPostgres, startPostgres } from "../support/postgres.ts";
import { wire } from "../support/wire.ts";
import { crewOf, effectsIn, faultsOf, paying, trouble } from "./crew.ts";

const each = (keys = "") => ({
  "jobs/j.md": front(`for-each: inbox/*\nconcurrency: 4\n${keys}`, "Read it."),
});

describe.skipIf(needsPostgres())("workers", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  /** A request's `who` is its worker's name, or "here". */
  async function team(files, handler, settings = (text) => text) {
    const database = newDatabase(postgres.url);
    const { url, requests } = await wire("openai-compatible", (request, number) =>
      handler(
        Object.assign(request, { who: request.headers.authorization.slice(7), at: Date.now() }),
        number,
      ),
    );
    const effects = join(folder({ effects: "" }), "effects");
    const harnessFile = settings(briefing(`${url}\n    key: \${WHO}`, `tools: []\ndatabase: \${DATABASE}`));
    const root = folder({ "HARNESS.md": harnessFile, ".env": `DATABASE=${database}\nWHO=here`, ...files });
    function hire(who, ...flags) {
      const crew = crewOf(database, { WHO: who, EFFECTS: effects });
      onTestFinished(crew.dismiss);
      return crew.hire(...flags);
    }
    return { root, database, requests, effects, hire, harness: await open(root) };
  }

  test("a job follows items that a worker did, and a worker with no checkout reads the results", async () => {
    const follower = front("after: j\nfor-each: { results: j }\nreads: [results:j]", "Follow up.");
    const { root, hire, requests } = await team(
      { ...each(), ...inbox(3), "jobs/k.md": follower },
      () => "Done.",
    );
    await hire("ann");
    const harness = await open(root);
    await harness.run();
    expect((await harness.runs()).map(({ name, status }) => `${name} ${status}`)).toEqual([
      "k done",
      "j done",
    ]);
    expect(requests.map(({ who }) => who)).toEqual(Array(6).fill("ann"));
    expect(requests.at(-1).text).toContain("inbox/0.txt,");
  });

  test("without a checkout share a job's items, within its concurrency, and its run writes the report", async () => {
    let [atOnce, most] = [0, 0];
    const report = 'report: { template: context/r.md, to: "r.md" }';
    const files = {
      ...each(report),
      "context/r.md": "{{ items.size }} and {{ problems.size }}",
      ...inbox(24),
    };
    const { root, requests, hire, harness } = await team(files, async () => {
      most = Math.max(most, ++atOnce);
      await sleep(250);
      atOnce--;
      return "Read.";
    });
    await Promise.all(["a", "b"].map((who) => hire(who, "--concurrency", "3")));
    expect((await harness.run()).status).toBe("done");
    expect([requests.length, [...new Set(requests.map(({ who }) => who))].sort()]).toEqual([24, ["a", "b"]]);
    expect([most, readFileSync(join(root, "r.md"), "utf8").trim()]).toEqual([4, "24 and 0"]);
  });

  test("keep one budget and one rate between them, and what the budget has no room for stays new", async () => {
    const rated = (text) => text.replace("    key:", "    rate: 120\n    key:");
    const { requests, hire, harness } = await team(
      { ...each("budget: { turns: 6 }"), ...inbox(20) },
      () => "Read.",
      rated,
    );
    await Promise.all(["a", "b"].map((who) => hire(who, "--concurrency", "2")));
    const began = Date.now();
    const { status, error, remaining } = await harness.run();
    expect([status, error, requests.length]).toEqual(["blocked", expect.stringContaining("turns: 6"), 6]);
    expect(remaining).toBeGreaterThanOrEqual(10);
    // No machine is so slow that it makes a wait shorter.
    expect(requests[5].at - began).toBeGreaterThanOrEqual(5 * 500);
  });

  test("all leave a provider alone that has told one of them to wait", async () => {
    const throttled = { status: 429, headers: { "retry-after": "600" } };
    const { requests, hire, harness } = await team({ ...each(), ...inbox(4) }, () => throttled);
    await harness.ask("Hello.");
    await hire("a");
    expect([(await harness.run()).status, requests.length]).toEqual(["failed", 1]);
  });

  test("are not held by a run that waits", async () => {
    const { hire, harness } = await team({ ...each("approval: Go?"), ...inbox(3) }, () => "");
    const { health } = await hire("a", "--concurrency", "1", "--port", "0");
    const { run, waiting } = await harness.run();
    await until(async () => expect(await (await fetch(health)).json()).toEqual({ status: "ok", items: 0 }));
    for (const { id } of waiting) await harness.approve(id);
    expect([waiting.length, (await harness.show(run)).status]).toEqual([3, "done"]);
  });

  test("finish what they have on SIGTERM and say so to a probe; with none left, the run does the rest", async () => {
    let release;
    const held = new Promise((resolve) => {
      release = () => resolve("Read.");
    });
    const { requests, hire, harness } = await team({ ...each(), ...inbox(3) }, ({ who }) =>
      who === "a" ? held : "Read.",
    );
    const { child, ended, health } = await hire("a", "--concurrency", "1", "--port", "0");
    const running = harness.run();
    await until(() => expect(requests).toHaveLength(1));
    child.kill("SIGTERM");
    await until(async () => expect((await fetch(health)).status).toBe(503));
    release();
    expect([(await ended)[0], (await running).status]).toEqual([0, "done"]);
    expect(requests.map(({ who }) => who)).toEqual(["a", "here", "here"]);
  });

  test("without a workspace get no job that names files, and write none", async () => {
    const files = {
      ...each(),
      "jobs/w.md": front("for-each: inbox/*\nwrites: out.md", "Write it."),
      ...inbox(1),
    };
    const allowing = (text) => text.replace("tools: []", "tools: [Write]\npermissions: { allow: [Edit] }");
    const { root, requests, hire, harness } = await team(
      files,
      ({ turn }) => (turn === 0 ? writing("out.md", "Text.") : "Done."),
      allowing,
    );
    await hire("a");
    await harness.run("j");
    expect(requests[1].messages.at(-1).text).toContain("--workspace");
    await harness.run("w");
    write(root, { "out.md": "" });
    await hire("b", "--workspace", root);
    await harness.run("w", { again: true });
    expect(requests.map(({ who }) => who)).toEqual(["a", "a", "here", "here", "b", "b"]);
    expect(readFileSync(join(root, "out.md"), "utf8")).toBe("Text.");
  });

  test("one that wakes after losing its run records nothing, and begins no step", async () => {
    let sleeper;
    const { requests, effects, hire, harness } = await team(paying(1, 1), ({ who }) => {
      if (who === "a") sleeper.child.kill("SIGSTOP");
      return `Read by ${who}.`;
    });
    sleeper = await hire("a", "--lease", "3", "--port", "0");
    const running = harness.run();
    await until(() => expect(requests).toHaveLength(1));
    await hire("b");
    const [{ run }] = (await running).items;
    const before = await harness.show(run);
    sleeper.child.kill("SIGCONT");
    await until(async () => expect((await (await fetch(sleeper.health)).json()).items).toBe(0));
    expect([await harness.show(run), before.stages.read, effectsIn(effects)]).toEqual([
      before,
      "Read by b.",
      ["0"],
    ]);
  });

  test("lose no item and repeat no effect while they are killed and paused, and Postgres is restarted", async () => {
    const { requests, effects, hire, harness } = await team(paying(150, 12), () => sleep(50, "Read."));
    const hireOne = () => hire("any", "--lease", "5", "--concurrency", "3");
    const workers = await Promise.all([1, 2, 3, 4].map(hireOne));
    const progress = () => requests.length;
    const [result] = await Promise.all([
      harness.run(),
      trouble({ workers, hire: hireOne, postgres, progress, marks: [30], pauseSeconds: 14 }),
    ]);
    expect(faultsOf(result, effectsIn(effects), 150)).toEqual([]);
    expect(result.items.filter(({ status }) => status === "done").length).toBeGreaterThanOrEqual(144);
    expect(new Set(requests.map(numberOf)).size).toBe(150);
  }, 120_000);

  test("one that lacks the key gives its items back, and says so", async () => {
    const { requests, hire, harness } = await team({ ...each(), ...inbox(3) }, () => "Read.");
    const { log, health } = await hire("", "--port", "0");
    expect([(await harness.run()).status, requests.length, (await fetch(health)).status]).toEqual([
      "done",
      3,
      503,
    ]);
    expect(log()).toContain("WHO is not set");
  });

  test("give up on an item whose record cannot be written, after three tries", async () => {
    const { database, requests, hire, harness } = await team({ ...each(), ...inbox(1) }, () => "Read.");
    await hire("a");
    const store = await openStore(database);
    await store.query(`ALTER TABLE entries ADD CHECK (path <> 'j/turn')`).finally(() => store.close());
    expect([(await harness.run()).error, requests.length]).toEqual([
      expect.stringContaining("cannot be used"),
      3,
    ]);
  });

  test("need Postgres", async () => {
    const root = folder({ "HARNESS.md": briefing("http://127.0.0.1:1") });
    expect(await pitwall(root, "worker")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("database: postgres"),
    });
  });
});
