import { readInput } from "../records/run-input.ts";
import type { StoredRun } from "../records/summary.ts";
import type { Context } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import { markNew, oweRun, takeNew } from "../store/links.ts";
import type { Status } from "../store/runs.ts";

/** A run that waits for a person has not ended. One item that is blocked or has failed does not hide the others. */
const ENDINGS: Status[] = ["done", "blocked", "failed"];

/** Owes a run to each job that runs `after` this run's job. Call it inside the transaction that stops the run. */
export async function oweFollowers(
  sql: Sql,
  { today }: Context,
  run: StoredRun,
  status: Status,
): Promise<void> {
  const followers = [...today.jobs.values()].filter(({ after }) => after?.job === run.name);
  if (followers.length === 0) return;
  if (run.kind === "item" && status === "done") return markNew(sql, run.id);
  const hasNews =
    run.kind === "for-each"
      ? ENDINGS.includes(status) && (await takeNew(sql, run.id))
      : run.kind === "job" && status === "done";
  if (!hasNews) return;
  const { overrides } = await readInput(sql, run);
  for (const { name } of followers) await oweRun(sql, name, run.name, { after: run.id, overrides });
}
