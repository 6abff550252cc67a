// `run --due` does one round of what a server does all the time. It is meant for cron and CI.

import { interruptedRuns, takeOver } from "../control/interrupted.ts";
import { runOwedEndings } from "../conversations/endings.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { messageOf } from "../journal/stops.ts";
import type { RunResult } from "../records/shown.ts";
import { remind } from "../runs/notices.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { validSetup, withStore } from "../runtime/setup.ts";
import { readNote, writeNote } from "../store/notes.ts";
import { hasRuns } from "../store/runs.ts";
import { dutiesOf, fire } from "./duties.ts";
import { runFollowers } from "./followers.ts";

const BEGUN = "begun";

export interface DueResult {
  runs: RunResult[];
  /** The jobs that were due but could not start. They stay due. */
  problems: { job: string; error: string }[];
}

export async function runDue(runtime: Runtime, mayCreate: boolean): Promise<DueResult> {
  const setup = await validSetup(runtime);
  // A store that merely exists is not enough, because other commands such as `doctor` create an empty one.
  const sql = (await runtime.store.openIfAny())?.database;
  const isInUse = sql && ((await readNote(sql, BEGUN)) || (await hasRuns(sql)));
  if (!mayCreate && !isInUse)
    throw new PitwallError(
      "This harness has no store with runs in it, so each item would be taken again. If it has been lost, put it back. If this is the first run, add --new.",
    );
  const context = await withStore(setup);
  await writeNote(context.database, BEGUN, true);
  const result: DueResult = { runs: [], problems: [] };
  async function attempt(job: string, work: () => Promise<RunResult | undefined>): Promise<void> {
    if (runtime.signal.aborted) return;
    await work().then(
      (run) => run && result.runs.push(run),
      (error) => result.problems.push({ job, error: messageOf(error) }),
    );
  }

  await runOwedEndings(runtime);
  for (const run of await interruptedRuns(context))
    await attempt(run.name, async () => (await takeOver(runtime, run))?.());
  for (const duty of dutiesOf(context)) {
    await attempt(duty.job.name, async () => {
      const firing = await fire(context, duty);
      if (firing.kind === "busy")
        runtime.events.notice(`The job ${duty.job.name} is still at work, so it was not started again.`);
      return firing.kind === "fired" ? firing.carryOut() : undefined;
    });
  }
  const followed = await runFollowers(runtime);
  result.runs.push(...followed.runs);
  result.problems.push(...followed.problems);
  await remind(context);
  return result;
}
