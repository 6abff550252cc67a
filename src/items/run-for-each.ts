// This file defines the run of a job with items. That run's state is the ledger and the items' own runs.

import { setMaxListeners } from "node:events";
import { serverOf } from "../harness/tool-names.ts";
import { reportWhileRunning } from "../jobs/write-report.ts";
import type { Scope } from "../journal/scope.ts";
import { itemResultOf, requireRun } from "../records/results.ts";
import type { StoredRun } from "../records/summary.ts";
import { agentsBelow, agentsOf } from "../runs/cast.ts";
import { execute } from "../runs/execute.ts";
import { jobOfRun } from "../runs/find-job.ts";
import { pooledMeter } from "../runs/job-meter.ts";
import { serverTools } from "../runs/tools.ts";
import type { Kind, RunContext } from "../runtime/runtime.ts";
import type { Grant } from "../store/lease.ts";
import { setSummary } from "../store/runs.ts";
import { claimUnfinished } from "./claim-item.ts";
import { firstFew } from "./first-few.ts";
import { inParallel } from "./in-parallel.ts";
import { type Claim, findNew } from "./new-items.ts";
import { sumUp } from "./settle.ts";
import type { ItemSource } from "./source.ts";

/** `unfinished` are the runs of items that are resumed before any new item is taken. `given` replaces the job's source. */
export function forEachKind(unfinished: StoredRun[], given?: ItemSource): Kind<"for-each"> {
  return { body: (scope, context) => runForEach(scope, context, unfinished, given), finish: sumUp };
}

async function runForEach(
  scope: Scope,
  context: RunContext<"for-each">,
  unfinished: StoredRun[],
  given: ItemSource | undefined,
): Promise<void> {
  const { signal } = scope;
  const { database, events, harness, lease, run, input } = context;
  const job = jobOfRun(harness, run);
  // A dead server or a misspelt rule would stop every item, so this check stops the run before it takes any.
  const shared = Object.keys(harness.servers).filter(
    (name) => ![...harness.optionalServers, ...harness.privateServers].includes(name),
  );
  const servers = agentsBelow(harness, agentsOf(job)).flatMap(
    ({ tools }) => tools?.flatMap((name) => serverOf(name) ?? []) ?? shared,
  );
  for (const server of new Set(servers)) await serverTools(context, harness, server, signal);

  const isFirstAttempt = run.summary.remaining === undefined;
  const fresh = run.summary.remaining === 0 ? [] : await findNew(scope, context, job, given);
  const resumed = unfinished.map(
    (item): Claim =>
      () =>
        claimUnfinished(context, item),
  );
  tellOutdated(context, unfinished);
  events.tell({ type: "items", run: run.id, total: resumed.length + fresh.length });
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
    events.tell({ type: "item", run: run.id, item: itemResultOf(await requireRun(database, item)) });
    report.soon();
  }
  async function here(item: Grant): Promise<void> {
    await execute(context, item, { meter, signal });
    await ended(item.run);
  }
  const dispatch = database.dialect === "postgres" && !job.exclusive && (await import("./dispatch.ts"));
  const runner = dispatch
    ? new dispatch.Dispatch(context, { job, run: run.id, signal, here, ended })
    : { room: async () => {}, carry: here, finish: async () => {} };
  const faults: unknown[] = [];
  const limit = isFirstAttempt && input.seconds ? timeLimit(input.seconds) : undefined;
  try {
    // Under a time limit items run one at a time. Otherwise all would start before the first showed how long one takes.
    await inParallel([...resumed, ...counted], limit ? 1 : job.concurrency, async (claim) => {
      if (limit && !limit.fitsAnother()) return;
      await runner.room();
      signal.throwIfAborted();
      // Items that the budget has no room for stay new, for the next run.
      await meter.requireRoom();
      const item = await claim().catch((error) => void faults.push(error));
      if (item) await runner.carry(item);
    });
  } finally {
    await runner.finish().finally(report.stop);
  }
  if (faults.length > 0) throw faults[0];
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

function tellOutdated({ events, run }: RunContext, unfinished: StoredRun[]): void {
  const keys = unfinished
    .filter(({ version, status }) => version !== run.version && status !== "blocked")
    .map(({ summary }) => summary.subject?.key);
  if (keys.length === 0) return;
  const text = `Begun before the harness was changed, and finished under its earlier version: ${firstFew(keys)}. For today's, add --again.`;
  events.notice(text, run.id);
}
