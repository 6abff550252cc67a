// The trend that `monitor` reports is made from the outputs of its own earlier runs.

import { requireRun } from "../records/results.ts";
import type { Summary } from "../records/summary.ts";
import { LOOKED_AT, sceneOfRun } from "../rehearsal/past.ts";
import { findJob } from "../runs/find-job.ts";
import type { Kind } from "../runtime/runtime.ts";
import { doneRuns, runsOfJob } from "../store/runs.ts";
import { type MonitorReport, monitor, type Point, type Sampled } from "./monitor.ts";
import { shuffled } from "./statistics.ts";

const POINTS = 60;

export const runMonitor: Kind<"monitor">["body"] = async (scope, context) => {
  const { database, events, harness, run, input } = context;
  const job = findJob(harness, run.name);
  const size = input.request.sample;
  const { looks, ids, ...counts } = await scope.step("sample", { effect: "none" }, async () => {
    const now = Date.now();
    const looks = await doneRuns<Summary>(database, "monitor", job.name, POINTS);
    const since = looks[0] ? Date.parse((looks[0].summary.output as Point).at) : 0;
    const ended = (await runsOfJob<Summary>(database, job.name, LOOKED_AT)).filter(
      ({ status, ended }) =>
        ["done", "blocked", "failed"].includes(status) && ended !== null && since < ended && ended <= now,
    );
    const done = ended.flatMap(({ id, status }) => (status === "done" ? id : []));
    return {
      at: new Date(now).toISOString(),
      ended: ended.length,
      unfinished: ended.length - done.length,
      ids: shuffled(done, run.id).slice(0, size).sort(),
      looks: looks.map(({ id }) => id).reverse(),
    };
  });
  const earlier: Point[] = [];
  for (const id of looks) {
    const {
      change: _change,
      trend: _trend,
      ...point
    } = (await requireRun(database, id)).summary.output as MonitorReport;
    earlier.push(point);
  }
  const sample: Sampled[] = [];
  for (const id of ids) {
    const real = await requireRun(database, id);
    const { subject, spend, output } = real.summary;
    const scene = await sceneOfRun(context, real);
    sample.push({
      run: id,
      key: subject?.key ?? null,
      version: real.version,
      models: spend.models,
      output,
      scene,
    });
  }
  let done = 0;
  const progress = (label: string): void =>
    events.tell({ type: "rehearsal", run: run.id, done: ++done, total: ids.length, label });
  return monitor(scope, { ...counts, setting: context, job, sample, earlier, progress });
};
