// A blind decision may withdraw a threshold, of which people are told, and lets a report show what it had withheld.
import { writeReportAnew } from "../jobs/write-report.ts";
import { messageOf } from "../journal/stops.ts";
import { requireRun } from "../records/results.ts";
import { announceWithdrawal } from "../runs/notices.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { validSetup, withStore } from "../runtime/setup.ts";
import type { Decision } from "../store/decisions.ts";
import { takersOf } from "../store/run-items.ts";
import { standingsOf } from "../trust/learned.ts";
import { describeWithdrawal } from "../trust/words.ts";

/** Returns `decided`. The decisions are stored already, so a failure here is only reported. */
export async function afterDeciding<T extends { recorded: { run: string; decision: Decision }[] }>(
  runtime: Runtime,
  name: string,
  decided: T,
): Promise<T> {
  const blind = decided.recorded.filter(({ decision }) => decision.blind);
  const job = (await runtime.harnesses.today()).harness.jobs.get(name);
  if (!job?.trust || blind.length === 0) return decided;
  try {
    const context = await withStore(await validSetup(runtime));
    const { database, events } = context;
    for (const { withdrawn } of Object.values(await standingsOf(database, job)).flatMap(
      (each) => each ?? [],
    )) {
      if (!withdrawn || withdrawn.at < (blind[0]?.decision.at ?? "")) continue;
      const text = `The job ${name} is no longer sure of its results. ${describeWithdrawal(withdrawn)}`;
      events.notice(text);
      await database.transaction((sql) => announceWithdrawal(sql, context, name, text, withdrawn.at));
    }
    const takers = new Set<string>();
    for (const { run } of job.report ? blind : [])
      for (const id of await takersOf(database, run)) takers.add(id);
    for (const id of takers) {
      const run = await requireRun(database, id);
      if (run.report && !run.held) await writeReportAnew(context, run);
    }
  } catch (error) {
    runtime.events.notice(`The decision is recorded. ${messageOf(error)}`);
  }
  return decided;
}
