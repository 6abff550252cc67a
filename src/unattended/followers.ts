// A follower is a job with `after`. Its run is owed from when the other job's run ends, and any process may start it.

import { interruptedRuns, takeOver } from "../control/interrupted.ts";
import { kindOf } from "../control/start-job.ts";
import { messageOf } from "../journal/stops.ts";
import { readInput } from "../records/run-input.ts";
import type { RunResult } from "../records/shown.ts";
import type { Context, Runtime } from "../runtime/runtime.ts";
import { validSetup, withStore } from "../runtime/setup.ts";
import { type OwedRun, owedRuns } from "../store/links.ts";
import { type Duty, fire } from "./duties.ts";

type Work = () => Promise<RunResult>;

type Follower = Duty & { owed: OwedRun };

interface Outcomes {
  runs: RunResult[];
  problems: { job: string; error: string }[];
}

/** Returns each follower that is owed a run in this process's workspace, with the oldest such run. */
export async function followersOwed({
  database,
  today,
  overrides,
}: Pick<Context, "database" | "today" | "overrides">): Promise<Follower[]> {
  const found: Follower[] = [];
  for (const job of today.jobs.values()) {
    const owed = (job.after ? await owedRuns(database, job.name, job.after.job) : []).find(
      (each) => overrides.workspace === undefined || each.overrides.workspace === overrides.workspace,
    );
    if (owed) found.push({ job, kind: kindOf(job), owed });
  }
  return found;
}

/** Returns the run's work, or undefined if the job is busy or another process was quicker. Throws if it cannot start. */
export async function startFollower(runtime: Runtime, follower: Follower): Promise<Work | undefined> {
  const { job, owed } = follower;
  const context = await withStore(await validSetup(runtime, owed.overrides));
  const firing = await fire(context, follower);
  if (firing.kind !== "fired") return undefined;
  runtime.events.notice(`The job ${job.name} runs now, after ${job.after?.job}.`, owed.after);
  return firing.carryOut;
}

/** Carries out the followers' runs that were interrupted or are owed, and then those that follow them in turn. */
export async function runFollowers(runtime: Runtime): Promise<Outcomes> {
  const outcomes: Outcomes = { runs: [], problems: [] };
  const context = await withStore(await validSetup(runtime));
  async function attempt(job: string, start: () => Promise<Work | undefined>): Promise<void> {
    if (runtime.signal.aborted || outcomes.problems.some((problem) => problem.job === job)) return;
    try {
      const work = await start();
      if (work) outcomes.runs.push(await work());
    } catch (error) {
      outcomes.problems.push({ job, error: messageOf(error) });
    }
  }

  for (const run of await interruptedRuns(context)) {
    const input = await readInput(context.database, run);
    if ("after" in input && input.after) await attempt(run.name, () => takeOver(runtime, run));
  }
  for (let before = -1; before < outcomes.runs.length; ) {
    before = outcomes.runs.length;
    for (const follower of await followersOwed(context))
      await attempt(follower.job.name, () => startFollower(runtime, follower));
  }
  return outcomes;
}

/** Runs the followers at the end of a verb, whose own result says nothing of them, and tells the person what came of each. */
export async function followUp(runtime: Runtime): Promise<void> {
  if (runtime.signal.aborted) return;
  // The verb has done its own work, even if the harness has errors now. So nothing here may throw.
  const { runs, problems } = await runFollowers(runtime).catch((error): Outcomes => {
    runtime.events.notice(`The jobs with "after" could not be started. ${messageOf(error)}`);
    return { runs: [], problems: [] };
  });
  for (const { run, name, status, error, report } of runs) {
    const where = report ? `Its report is ${report}.` : `To see it: pitwall show ${run}`;
    runtime.events.notice([`Run ${run} of ${name}: ${status}.`, error, where].filter(Boolean).join(" "), run);
  }
  for (const { job, error } of problems)
    runtime.events.notice(`The job ${job} could not start, and stays due. ${error}`);
}
