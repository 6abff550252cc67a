// A conversation's ending runs only once, because its run is created in the transaction that closes the turns.

import { realpathSync } from "node:fs";
import { takeOver } from "../control/interrupted.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { readInputs } from "../jobs/read-inputs.ts";
import { messageOf } from "../journal/stops.ts";
import { requireRun } from "../records/results.ts";
import { conversationOf, readInput } from "../records/run-input.ts";
import type { RunResult } from "../records/shown.ts";
import type { StoredRun, Summary } from "../records/summary.ts";
import { inputToday, startRunIn } from "../runs/claims.ts";
import { contextOfRun, execute } from "../runs/execute.ts";
import { resultOf } from "../runs/result-of.ts";
import type { Context, Runtime } from "../runtime/runtime.ts";
import { readBaseline, type Status, setBaseline, unfinishedRuns } from "../store/runs.ts";
import { closeTurns, isAbandoned, NO_ENDING, openTurns } from "../store/turns.ts";
import type { Baseline } from "../tools/git/changes.ts";
import { saidAndDoneIn } from "./read-turn.ts";
import { transcriptOf } from "./transcript.ts";

/** Returns null if there is no `on-end`, if nothing was said since the last ending, or if another process was first. */
export async function endConversation(runtime: Runtime, conversation: string): Promise<RunResult | null> {
  const database = (await runtime.store.openIfAny())?.database;
  const turns = database ? await openTurns(database, conversation) : [];
  const runs = await Promise.all(turns.map(({ run }) => requireRun(database, run)));
  const last = runs.at(-1);
  if (!database || !last) return null;
  const context = await contextOfRun(runtime, last);
  const job = context.today.jobs.get(context.today.conversation.onEnd ?? "");
  const inputs = await Promise.all(runs.map((run) => readInput(database, run)));
  if (!job || inputs.every((input) => input.kind === "ask" && input.isClosing)) {
    await closeTurns(database, turns, NO_ENDING);
    return null;
  }

  const transcript = transcriptOf(await Promise.all(runs.map(({ id }) => saidAndDoneIn(database, id))));
  const values = await readInputs(job, { transcript }, context.workspace);
  if (!values.ok) throw new PitwallError(values.problem);
  const input = {
    kind: "job",
    ...inputToday(context, job.timezone),
    input: values.value,
    conversation,
  } as const;
  const baseline = await baselineFrom(context, runs);
  const grant = await database.transaction(async (sql) => {
    if ((await openTurns(sql, conversation))[0]?.run !== turns[0]?.run) return undefined;
    const started = await startRunIn(sql, context, job.name, input);
    if (baseline) await setBaseline(sql, started.run, baseline);
    await closeTurns(sql, turns, started.run);
    return started;
  });
  if (!grant) return null;
  await execute(context, grant);
  return resultOf(runtime, grant.run);
}

/** Returns a baseline with which the ending's `run.changed` and `Commit` include what the turns changed. */
async function baselineFrom(
  { folder, database, workspace }: Context,
  runs: StoredRun[],
): Promise<Baseline | undefined> {
  const place = { workspace, harness: realpathSync.native(folder) };
  const { changedSince } = await import("../tools/git/changes.ts");
  const earlier: { baseline: Baseline; changed: string[] }[] = [];
  for (const { id, summary } of runs) {
    const baseline = (await readBaseline(database, id)) as Baseline | null;
    // A turn that did not reach its reply never measured its changes.
    if (baseline?.tree)
      earlier.push({ baseline, changed: summary.changed ?? (await changedSince(place, baseline)) });
  }
  if (earlier.length === 0) return undefined;
  return (await import("../tools/git/inherit-changes.ts")).inheritChanges(place, earlier);
}

/**
 * Finishes the endings that were interrupted or have failed, and ends each conversation that is idle or whose chat's
 * process died. `isWanted` chooses among the first kind.
 */
export async function runOwedEndings(
  runtime: Runtime,
  isWanted: (status: Status, conversation: string) => boolean = () => true,
): Promise<void> {
  const { onEnd, idleMinutes = Number.POSITIVE_INFINITY } = (await runtime.harnesses.today()).harness
    .conversation;
  const database = onEnd === undefined ? undefined : (await runtime.store.openIfAny())?.database;
  if (!database || onEnd === undefined) return;
  // The caller asked for something else, so an error here is only reported and stops nothing.
  async function attempt(
    conversation: string,
    run: string,
    end: () => Promise<RunResult | null>,
  ): Promise<void> {
    const text = await end().then(
      (result) =>
        result && [`ran as ${result.run}: ${result.status}.`, result.error].filter(Boolean).join(" "),
      (error) => `could not start. ${messageOf(error)}`,
    );
    runtime.signal.throwIfAborted();
    if (text) runtime.events.notice(`The ending of the conversation ${conversation} ${text}`, run);
  }

  for (const run of await unfinishedRuns<Summary>(database, "job", onEnd)) {
    const conversation = conversationOf(await readInput(database, run));
    const isCutShort = !run.held && (run.status === "running" || run.status === "failed");
    if (conversation !== undefined && isCutShort && isWanted(run.status, conversation))
      await attempt(conversation, run.id, async () => (await (await takeOver(runtime, run))?.()) ?? null);
  }
  const lastTurns = new Map((await openTurns(database)).map((turn) => [turn.conversation, turn]));
  for (const [conversation, turn] of lastTurns) {
    const { held, started, ended } = await requireRun(database, turn.run);
    const isSilent = Date.now() - (ended ?? started) > idleMinutes * 60_000;
    if (!held && (isSilent || isAbandoned(turn)))
      await attempt(conversation, turn.run, () => endConversation(runtime, conversation));
  }
}
