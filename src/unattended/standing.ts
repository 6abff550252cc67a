// How a job stands: when it runs next, what keeps it from starting, and what it last did.
import type { Job } from "../harness/harness.ts";
import { clockOf } from "../harness/schedule.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { countItems } from "../store/run-items.ts";
import { newestRun, type Status } from "../store/runs.ts";
import { type Miss, missesOf } from "./misses.ts";

export interface JobStanding {
  /** The next time of its schedule. */
  next: string | null;
  misses: Miss[];
  last: { run: string; status: Status; started: string; foundNothing: boolean } | null;
  /** The newest run that has a report. */
  report: { run: string; path: string; started: string } | null;
}

export async function standingOf(runtime: Runtime, job: Job): Promise<JobStanding> {
  const { database } = await runtime.store.open();
  const [last, reported] = [
    await newestRun(database, job.name),
    await newestRun(database, job.name, "report"),
  ];
  const timeOf = ({ started }: { started: number }): string => new Date(started).toISOString();
  const foundNothing =
    last?.kind === "for-each" && last.status === "done" && (await countItems(database, last.id)).count === 0;
  return {
    next: (job.schedule && (await clockOf(job.schedule)).nextRun()?.toISOString()) ?? null,
    misses: (await missesOf(runtime)).filter((miss) => miss.job === job.name),
    last: last ? { run: last.id, status: last.status, started: timeOf(last), foundNothing } : null,
    report: reported?.report ? { run: reported.id, path: reported.report, started: timeOf(reported) } : null,
  };
}
