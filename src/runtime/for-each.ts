// The run of a job with items. Its state is the ledger, and its items' own runs.
import { setMaxListeners } from "node:events";
import { serverOf } from "../harness/tool-names.ts";
import { replay } from "../journal/replay.ts";
import type { Scope } from "../journal/scope.ts";
import type { Grant, Lease } from "../store/lease.ts";
import { readInput, setSummary } from "../store/runs.ts";
import { revise, takeUp } from "./claims.ts";
import type { Context } from "./context.ts";
import { execute, holding, jobOf } from "./execute.ts";
import { inParallel } from "./in-parallel.ts";
import { type Claim, findNew } from "./new-items.ts";
import { reportWhileRunning } from "./reports.ts";
import { itemResultOf, requireRun } from "./results.ts";
import { sumUp } from "./settle.ts";
import { pooledMeter } from "./shared-limits.ts";
import type { RunInput, StoredRun } from "./stored.ts";
import { serverTools } from "./toolbox.ts";
import { agentsBelow, agentsOf } from "./world.ts";

/** `unfinished` are runs of items to go on with, before any new item is taken. */
export async function runForEach(context: Context, grant: Grant, unfinished: StoredRun[]): Promise<void> {
  const { runtime, database } = context;
  const run = await requireRun(database, grant.run);
  const input = await readInput<RunInput>(database, run);

  async function body(scope: Scope, lease: Lease): Promise<void> {
    const { signal } = scope;
    const harness = await runtime.version(database, run.version);
    const job = jobOf(harness, run.name);
    // A dead server or a misspelt rule would stop each item alike, so it stops the run before any is taken.
    const servers = agentsBelow(harness, agentsOf(job)).flatMap(
      ({ tools }) => tools?.flatMap((name) => serverOf(name) ?? []) ?? Object.keys(harness.servers),
    );
    for (const server of new Set(servers)) await serverTools(context, harness, server, signal);

    const isFirstGo = run.summary.remaining === undefined;
    const fresh =
      run.summary.remaining === 0 ? [] : await findNew(context, harness, job, { run, input }, scope);
    const resumed = unfinished.map(
      (item): Claim =>
        () =>
          item.status === "blocked" ? revise(context, item) : takeUp(context, item, run.id),
    );
    tellOutdated(context, run, unfinished);
    runtime.tell({ type: "items", run: run.id, total: resumed.length + fresh.length });
    run.summary.remaining = fresh.length;
    const counted = fresh.map(
      (claim): Claim =>
        async () => {
          const item = await claim();
          run.summary.remaining = (run.summary.remaining ?? 1) - 1;
          return item;
        },
    );

    setMaxListeners(0, signal);
    const meter = pooledMeter(database, job, run);
    const report = reportWhileRunning(context, run, (summary) =>
      lease.write((sql) => setSummary(sql, run.id, summary)),
    );
    async function ended(item: string): Promise<void> {
      runtime.tell({ type: "item", run: run.id, item: itemResultOf(await requireRun(database, item)) });
      report.soon();
    }
    async function here(item: Grant): Promise<void> {
      await execute(context, item, { meter, signal });
      await ended(item.run);
    }
    const crew =
      database.dialect === "postgres" && !job.exclusive
        ? new (await import("./workers/dispatch.ts")).Dispatch(context, {
            job,
            run: run.id,
            signal,
            here,
            ended,
          })
        : { room: async () => {}, carry: here, finish: async () => {} };
    const faults: unknown[] = [];
    const sample = isFirstGo && input.seconds ? timeLimit(input.seconds) : undefined;
    try {
      // Items side by side would all be begun before the first had shown how long one takes.
      await inParallel([...resumed, ...counted], sample ? 1 : job.concurrency, async (claim) => {
        if (sample && !sample.fitsAnother()) return;
        await crew.room();
        signal.throwIfAborted();
        // Items that the budget has no room for stay new, for the next run.
        await meter.requireRoom();
        const item = await claim().catch((error) => void faults.push(error));
        if (item) await crew.carry(item);
      });
    } finally {
      await crew.finish().finally(report.stop);
    }
    if (faults.length > 0) throw faults[0];
  }

  await holding(context, grant, runtime.signal, (lease) =>
    replay(
      lease,
      (scope) => body(scope, lease),
      (ending) => sumUp(context, run, ending),
    ),
  );
}

/** The first item always fits. A later one fits if, at the pace so far, most of it would be done in time. */
function timeLimit(seconds: number): { fitsAnother(): boolean } {
  const started = Date.now();
  let taken = 0;
  return {
    fitsAnother() {
      const spent = Date.now() - started;
      const fits = taken === 0 || spent + spent / taken / 2 <= seconds * 1000;
      if (fits) taken++;
      return fits;
    },
  };
}

function tellOutdated({ runtime }: Context, run: StoredRun, unfinished: StoredRun[]): void {
  const keys = unfinished
    .filter(({ version, status }) => version !== run.version && status !== "blocked")
    .map(({ summary }) => summary.subject?.key);
  if (keys.length === 0) return;
  const text = `Begun before the harness was changed, and finished under its earlier version: ${keys.slice(0, 5).join(", ")}${keys.length > 5 ? ", and more" : ""}. For today's, add --again.`;
  runtime.notice(text, run.id);
}
