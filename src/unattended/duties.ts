// A duty is a schedule, a watch, or a run that is owed after another job's. It fires in the transaction that creates
// its run, so only one process can fire it.

import { carryOut, kindOf, prepare, startJobIn } from "../control/start-job.ts";
import { measuringInput } from "../evals/measure.ts";
import type { Job } from "../harness/harness.ts";
import { clockOf, type Schedule } from "../harness/schedule.ts";
import { hasNewItem } from "../items/new-items.ts";
import { withdrawOutdated } from "../items/withdraw.ts";
import type { RunInput } from "../records/run-input.ts";
import type { RunResult } from "../records/shown.ts";
import { startRunIn } from "../runs/claims.ts";
import { execute } from "../runs/execute.ts";
import { announceMiss } from "../runs/notices.ts";
import { resultOf } from "../runs/result-of.ts";
import type { Context } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import type { Grant } from "../store/lease.ts";
import { type OwedRun, takeOwed } from "../store/links.ts";
import { readNote, writeNote } from "../store/notes.ts";
import { exclusiveRun, lastStart, type RunKind, unfinishedRuns } from "../store/runs.ts";

export interface Duty {
  job: Job;
  kind: RunKind;
  /** A watch has neither a schedule nor anything `owed`. */
  schedule?: Schedule;
  owed?: OwedRun;
}

/** A schedule, with the time at which it last fired or was first seen. */
interface Fired extends Schedule {
  at: number;
}

export function dutiesOf({ today }: Pick<Context, "today">): Duty[] {
  return [...today.jobs.values()].flatMap((job): Duty[] => [
    ...(job.schedule ? [{ job, kind: kindOf(job), schedule: job.schedule }] : []),
    ...(job.watch ? [{ job, kind: kindOf(job) }] : []),
    ...(job.monitor.schedule ? [{ job, kind: "monitor" as const, schedule: job.monitor.schedule }] : []),
  ]);
}

const noteOf = ({ job, kind }: Duty): string => `${kind === "monitor" ? kind : "schedule"} ${job.name}`;

async function firedOf(sql: Sql, duty: Duty): Promise<number | undefined> {
  const fired = await readNote<Fired>(sql, noteOf(duty));
  return fired?.cron === duty.schedule?.cron && fired?.timezone === duty.schedule?.timezone
    ? fired?.at
    : undefined;
}

/** Makes a new or changed schedule count from now, so that it does not fire for times in the past. */
export async function adopt({ database }: Context, duty: Duty): Promise<void> {
  if (!duty.schedule || (await firedOf(database, duty)) !== undefined) return;
  await database.transaction(async (sql) => {
    if ((await firedOf(sql, duty)) === undefined)
      await writeNote(sql, noteOf(duty), { ...duty.schedule, at: Date.now() });
  });
}

/** Returns the earliest due time that has not fired. A schedule never seen before counts from the job's last run. */
async function owedSince(sql: Sql, duty: Duty, schedule: Schedule): Promise<number | undefined> {
  const since = (await firedOf(sql, duty)) ?? (await lastStart(sql, duty.kind, duty.job.name));
  if (since === undefined) return 0;
  const next = (await clockOf(schedule)).nextRun(new Date(since))?.getTime();
  return next !== undefined && next <= Date.now() ? next : undefined;
}

export type Firing =
  | { kind: "idle" }
  /** The job is still running, so the duty stays due. */
  | { kind: "busy" }
  | { kind: "fired"; carryOut(): Promise<RunResult> };

/** Throws if the duty's run cannot start, in which case the duty stays due. */
export async function fire(context: Context, duty: Duty): Promise<Firing> {
  const { database } = context;
  const { job, kind, schedule, owed } = duty;
  const isAtWork = async (sql: Sql): Promise<boolean> =>
    (await unfinishedRuns(sql, kind, job.name)).some(({ held }) => held) ||
    (kind !== "monitor" && job.exclusive && (await exclusiveRun(sql, context.workspace)) !== undefined);
  const due = schedule && (await owedSince(database, duty, schedule));
  if (schedule && due === undefined) return { kind: "idle" };
  if (await isAtWork(database)) return { kind: "busy" };
  await withdrawOutdated(context, job);
  if (!schedule && !owed && !(await hasNewItem(context, job))) return { kind: "idle" };
  try {
    const input =
      kind === "monitor"
        ? measuringInput(context, { kind, request: { sample: job.monitor.sample } })
        : await prepare(context, job, { settling: "always", ...(owed && { after: owed.after }) });
    const grant = await database.transaction(async (sql): Promise<Grant | undefined> => {
      if (await isAtWork(sql)) return undefined;
      if (schedule && (await owedSince(sql, duty, schedule)) === undefined) return undefined;
      if (schedule) await writeNote(sql, noteOf(duty), { ...schedule, at: Date.now() });
      if (owed && !(await takeOwed(sql, owed))) return undefined;
      return isOfJob(input)
        ? startJobIn(sql, context, job, input)
        : startRunIn(sql, context, job.name, input);
    });
    if (!grant) return { kind: "busy" };
    return {
      kind: "fired",
      carryOut: () =>
        isOfJob(input)
          ? carryOut(context, job, grant, input)
          : execute(context, grant).then(() => resultOf(context, grant.run)),
    };
  } catch (error) {
    await database.transaction((sql) =>
      announceMiss(sql, context, job.name, `${due ?? owed?.note ?? context.today.version}`),
    );
    throw error;
  }
}

function isOfJob(input: RunInput): input is RunInput<"job" | "for-each"> {
  return input.kind === "job" || input.kind === "for-each";
}
