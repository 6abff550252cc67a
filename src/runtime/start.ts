// The verb that runs a job.

import { success } from "../documents/document.ts";
import type { Job } from "../harness/harness.ts";
import { readInputs } from "../jobs/read-inputs.ts";
import type { Grant } from "../store/lease.ts";
import { itemsOf, type RunKind, readInput, type Status, unfinishedRuns } from "../store/runs.ts";
import { startRun, takeUp } from "./claims.ts";
import { type Choices, type Context, choicesOf, quietly, validToday } from "./context.ts";
import { dateIn } from "./date.ts";
import { execute } from "./execute.ts";
import { findJob } from "./find-job.ts";
import { runForEach } from "./for-each.ts";
import type { RunResult } from "./interface.ts";
import { PitwallError } from "./pitwall-error.ts";
import { reportPath } from "./reports.ts";
import { requireRun, resultOf } from "./results.ts";
import type { Runtime } from "./runtime.ts";
import { settle } from "./settle.ts";
import type { RunInput, StoredRun, Summary } from "./stored.ts";
import { agentsBelow, agentsOf } from "./world.ts";

export type Request = Pick<RunInput, "again" | "input" | "rescore" | "settling" | "seconds">;

export async function run(runtime: Runtime, name: string | undefined, request: Request): Promise<RunResult> {
  const choices = choicesOf(runtime, await validToday(runtime));
  const job = findJob(choices.today, name);
  const input = await prepare(choices, job, request);
  const context = { ...choices, ...(await runtime.store()) };
  return carryOut(context, job, await startRun(context, kindOf(job), job.name, input), input);
}

export function kindOf(job: Job): RunKind {
  return job.forEach ? "for-each" : "job";
}

/** What can be known to be wrong is refused here, before any item is taken. */
export async function prepare(choices: Choices, job: Job, request: Request): Promise<RunInput> {
  const { again = false, input: given = {}, rescore, settling, seconds } = request;
  const date = dateIn(job.timezone);
  for (const agent of agentsBelow(choices.today, agentsOf(job))) choices.modelsFor(agent);
  const values = rescore ? success(given) : await readInputs(job, given, choices.workspace);
  if (!values.ok) throw new PitwallError(values.problem);
  if (job.report)
    await reportPath(choices, job.report, { date, job: job.name, run: { id: "run" }, input: values.value });
  return { overrides: choices.overrides, date, again, input: values.value, rescore, settling, seconds };
}

/** Takes a job's new run as far as it goes. */
export async function carryOut(
  context: Context,
  job: Job,
  grant: Grant,
  input: RunInput,
): Promise<RunResult> {
  if (job.forEach) {
    const earlier = input.again ? [] : await leftOver(context, "item", job, ["running", "failed"]);
    await runForEach(context, grant, earlier);
    await settleEarlier(context, job, await requireRun(context.database, grant.run), input);
  } else {
    await execute(context, grant);
  }
  return resultOf(context.runtime, grant.run);
}

/** The job's runs in this workspace that have one of these statuses, and that no process is at work on. */
async function leftOver(
  { database, overrides }: Context,
  kind: RunKind,
  job: Job,
  statuses: Status[],
): Promise<StoredRun[]> {
  const runs: StoredRun[] = [];
  for (const run of await unfinishedRuns<Summary>(database, kind, job.name)) {
    if (run.held || !statuses.includes(run.status)) continue;
    if ((await readInput<RunInput>(database, run)).overrides.workspace === overrides.workspace)
      runs.push(run);
  }
  return runs;
}

/** Earlier runs of the job whose items this one may have ended, or that died before their reports were whole. */
async function settleEarlier(
  context: Context,
  job: Job,
  own: StoredRun,
  { again, rescore }: RunInput,
): Promise<void> {
  const { database } = context;
  for (const run of await leftOver(context, "for-each", job, ["running", "failed", "blocked", "waiting"])) {
    if (run.id === own.id) continue;
    const items = await itemsOf(database, run.id);
    const hasMoved = run.status === "running" || items.every(({ status }) => status !== run.status);
    if (items.length > 0 && hasMoved) {
      // What a run with --again had left is not new, so only another such run takes it.
      await settle(
        quietly(context),
        run.id,
        own.summary.remaining === 0 &&
          !rescore &&
          (again || !(await readInput<RunInput>(database, run)).again),
      );
    } else if (run.status === "running") {
      const grant = await takeUp(context, run);
      const error = "It was interrupted before it took an item.";
      if (grant) await context.leases.hold(grant).release({ status: "failed", error, summary: run.summary });
    }
  }
}
