// A process gets a run's lease in one of three ways: it starts the run, resumes it, or begins a new revision of it.
import type { Item } from "../documents/item.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { type RunInput, readInput } from "../records/run-input.ts";
import { hasStages, newSummary, type StoredRun } from "../records/summary.ts";
import type { Context, Setup } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import type { Grant } from "../store/lease.ts";
import { enterResult } from "../store/results.ts";
import { exclusiveRun, type RunKind, setExclusive } from "../store/runs.ts";
import { saveVersion } from "../store/versions.ts";
import { dateIn } from "./date.ts";

/** `name` is the job, the agent or the proposal that the run is about. */
export function startRun(context: Context, name: string, input: RunInput<RunKind>): Promise<Grant> {
  return context.database.transaction((sql) => startRunIn(sql, context, name, input));
}

export async function startRunIn(
  sql: Sql,
  context: Context,
  name: string,
  input: RunInput<RunKind>,
): Promise<Grant> {
  const { today, leases } = context;
  const { kind } = input;
  await saveVersion(sql, today);
  const { version } = today;
  const grant = await leases.create(sql, { kind, name, version, input, summary: newSummary() });
  await claimWorkspace(sql, context, { id: grant.run, kind, name });
  if (kind === "job") await enterResult(sql, { run: grant.run, origin: grant.run, job: name, item: "" });
  return grant;
}

/** Reserves the workspace for an exclusive job. If another run has it, this throws and so undoes the transaction. */
export async function claimWorkspace(
  sql: Sql,
  { today, workspace }: Pick<Setup, "today" | "workspace">,
  { id, kind, name }: Pick<StoredRun, "id" | "kind" | "name">,
): Promise<void> {
  if (!hasStages({ kind }) || !today.jobs.get(name)?.exclusive) return;
  const other = await exclusiveRun(sql, workspace, id);
  if (other) {
    const state =
      other.status === "waiting" ? "is waiting for a person" : other.held ? "is at work" : "was interrupted";
    throw new PitwallError(
      `The job ${name} is exclusive, and run ${other.id} in this workspace ${state}. Bring that run to its end, or cancel it.`,
    );
  }
  await setExclusive(sql, id, workspace);
}

/** Takes a run's lease to resume it. Returns undefined if another process has the run, or its status has changed. */
export function takeUp(context: Context, run: StoredRun): Promise<Grant | undefined> {
  return context.database.transaction((sql) => takeUpIn(sql, context, run));
}

export async function takeUpIn(sql: Sql, context: Context, run: StoredRun): Promise<Grant | undefined> {
  const grant = await context.leases.take(sql, run.id, [run.status]);
  if (grant) await claimWorkspace(sql, context, run);
  return grant;
}

/**
 * Starts a new revision of a run, on today's harness, from where it stopped or from an earlier stage.
 * `replaceItem` gives an item's run another item to work on, and runs in the same transaction.
 */
export async function revise(
  { today, database, leases, overrides, workspace }: Context,
  run: StoredRun,
  from?: string,
  replaceItem?: (sql: Sql) => Promise<Item>,
): Promise<Grant | undefined> {
  const before = await readInput(database, run);
  return database.transaction(async (sql) => {
    const item = await replaceItem?.(sql);
    const carried = item ? { ...newSummary(item), spend: run.summary.spend } : structuredClone(run.summary);
    if (from !== undefined) {
      carried.progress.stage = from;
      // Going back to a stage accepts the files as they are now. The commands' results from before the run are kept.
      for (const key of Object.keys(carried.progress.before))
        if (key.startsWith("unchanged")) delete carried.progress.before[key];
    }
    await saveVersion(sql, today);
    const input = { ...before, ...(item && { item }), overrides, carried };
    const grant = await leases.take(sql, run.id, [run.status], { version: today.version, input });
    if (grant) await claimWorkspace(sql, { today, workspace }, run);
    return grant;
  });
}

/** Returns what the input of every kind of run starts with. */
export function inputToday({ overrides }: Setup, timeZone?: string): Pick<RunInput, "overrides" | "date"> {
  return { overrides, date: dateIn(timeZone) };
}
