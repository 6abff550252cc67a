// A trend shows how a job has done day by day, and when its harness or its model changed.
import type { Point } from "../evals/monitor.ts";
import { mean } from "../evals/statistics.ts";
import { itemResultOf } from "../records/results.ts";
import type { StoredRun, Summary } from "../records/summary.ts";
import { dateIn } from "../runs/date.ts";
import { findJob } from "../runs/find-job.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { asConcluded } from "../stages/cascade.ts";
import { scorecardsIn } from "../stages/verdicts.ts";
import { listedRuns } from "../store/results.ts";
import { doneRuns, shownRunsOfJob } from "../store/runs.ts";

const LOOKED_AT = 5000;
const LOOKS = 200;

export interface Day {
  /** The date as YYYY-MM-DD, in the job's time zone. */
  date: string;
  runs: number;
  /** The share of runs that were done, and neither disputed nor degraded. */
  clean: number;
  /** This field and those below are means per run, except the median `seconds`. Each is null if there is no data. */
  total: number | null;
  /** The quality that `monitor` found in that day's runs, from 0 to 1. */
  quality: number | null;
  tokens: number | null;
  usd: number | null;
  seconds: number | null;
}

export interface Trend {
  days: Day[];
  changes: { date: string; kind: "harness" | "model"; to: string }[];
}

export async function trendOf(runtime: Runtime, name: string): Promise<Trend> {
  const job = findJob((await runtime.harnesses.today()).harness, name);
  const { database } = await runtime.store.open();
  const runs = (await shownRunsOfJob<Summary>(database, job.name, LOOKED_AT))
    .filter(({ status }) => ["done", "blocked", "failed"].includes(status))
    .reverse();
  const looks = (await doneRuns<Summary>(database, "monitor", job.name, LOOKS)).map(
    ({ summary }) => summary.output as Point,
  );
  const judged = new Map(looks.flatMap((look) => look.judged).map(({ run, quality }) => [run, quality]));
  // Each item counts once, on the day of its current result, however often it has been scored.
  const current = new Set(await listedRuns(database, job.name, LOOKED_AT));
  const byDate = new Map<string, StoredRun[]>();
  const changes = new Map<string, Trend["changes"][number]>();
  const last = { harness: "", model: "" };
  for (const run of runs) {
    const date = dateIn(job.timezone, new Date(run.started));
    const own = byDate.get(date) ?? [];
    if (current.has(run.id)) own.push(run);
    if (own.length > 0) byDate.set(date, own);
    // Only the first model that answered is compared, so that a skipped stage does not look like a change of model.
    for (const [kind, to] of [
      ["harness", run.version],
      ["model", run.summary.spend.models[0]],
    ] as const) {
      if (to && last[kind] && to !== last[kind]) changes.set(`${date} ${kind} ${to}`, { date, kind, to });
      last[kind] = to ?? last[kind];
    }
  }
  const days = [...byDate].map(([date, own]): Day => {
    const results = own.map(itemResultOf);
    const done = results.filter(({ status }) => status === "done");
    const times = own
      .map(({ started, ended }) => ((ended ?? started) - started) / 1000)
      .sort((a, b) => a - b);
    return {
      date,
      runs: own.length,
      clean: done.filter(({ disputed, degraded }) => !disputed && !degraded).length / own.length,
      total: meanIfAny(
        done.flatMap(({ stages }) => scorecardsIn(job, asConcluded(job, stages))[0]?.[1].total ?? []),
      ),
      quality: meanIfAny(own.flatMap(({ id }) => judged.get(id) ?? [])),
      tokens: meanIfAny(results.map(({ usage }) => usage.input + usage.output)),
      usd: meanIfAny(results.flatMap(({ usage, unpriced }) => (unpriced.length > 0 ? [] : usage.usd))),
      seconds: times[Math.floor(times.length / 2)] ?? null,
    };
  });
  return { days, changes: [...changes.values()] };
}

function meanIfAny(values: number[]): number | null {
  return values.length > 0 ? mean(values) : null;
}
