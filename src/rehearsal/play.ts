// A scene is played through the same code as a real run, and its recorded answers stand in for a person.
import { NO_SPEND } from "../agent/meter.ts";
import { itemResultOf, requireRun } from "../records/results.ts";
import { recordOf } from "../records/steps.ts";
import type { StoredRun } from "../records/summary.ts";
import { startRun, takeUp } from "../runs/claims.ts";
import { execute } from "../runs/execute.ts";
import type { Context } from "../runtime/runtime.ts";
import { readBlob, saveBlob } from "../store/blobs.ts";
import type { Sql } from "../store/database.ts";
import { type Asked, answerQuestion, openQuestions } from "../store/questions.ts";
import type { PersonsReply, Rehearsal, Scene } from "./rehearsal.ts";

/**
 * `context` must be a rehearsal's context, and `real` is the store that has the item's files. Returns the run as it
 * stopped, which may be waiting for a person.
 */
export async function play(
  context: Context,
  real: Sql,
  { task, date, answers }: Scene,
  signal: AbortSignal,
): Promise<StoredRun> {
  const { database, overrides, today } = context;
  const common = { overrides, date };
  const first = await ("job" in task
    ? startRun(context, task.job, {
        ...common,
        ...(task.item ? { kind: "item", item: task.item } : { kind: "job" }),
        input: task.input,
      })
    : startRun(context, task.agent ?? today.defaultAgent.name, {
        ...common,
        kind: "ask",
        prompt: task.prompt,
        isRouted: task.agent === undefined,
      }));
  if ("job" in task && today.jobs.get(task.job)?.stages.some(({ seesPages }) => seesPages))
    for (const { original } of task.item?.documents ?? []) {
      const bytes = original && (await readBlob(real, original));
      if (bytes) await database.transaction((sql) => saveBlob(sql, first.run, bytes));
    }
  const replies = [...answers];
  for (let grant = first; ; ) {
    await execute(context, grant, { signal });
    signal.throwIfAborted();
    const run = await requireRun(database, grant.run);
    const [asked] = run.status === "waiting" ? await openQuestions(database, run.id) : [];
    if (!asked) return run;
    const reply = fitted(replies.shift(), asked);
    const answer = reply && { ...reply, by: "the case", at: new Date().toISOString() };
    const again =
      answer && (await answerQuestion(database, asked.id, answer)) && (await takeUp(context, run));
    if (!again)
      return { ...run, error: `No entry of "answers" fits this ${asked.kind}: ${asked.text.slice(0, 200)}` };
    grant = again;
  }
}

export async function rehearsalOf(
  { database }: Context,
  run: StoredRun,
  isTraced: boolean,
): Promise<Omit<Rehearsal, "refused" | "ms">> {
  const { status, error, output, stages, disputed, degraded } = itemResultOf(run);
  const steps = isTraced ? (await recordOf(database, run)).steps : undefined;
  const trace = steps?.flatMap(({ kind, status: ended, input, text }) =>
    text && (kind !== "other" || ended !== "done") ? { kind, input, text } : [],
  );
  const {
    spend,
    progress: { judged },
  } = run.summary;
  return {
    status,
    error,
    output,
    stages,
    judged,
    disputed,
    degraded,
    problems: [],
    spend,
    judging: NO_SPEND,
    trace,
  };
}

function fitted(reply: PersonsReply | undefined, { kind, stages = [] }: Asked): PersonsReply | undefined {
  if (reply?.to !== undefined && !stages.includes(reply.to)) return undefined;
  return reply?.decision === (kind === "question" ? "approved" : "answered") ? undefined : reply;
}
