// One transaction gives an item its run, its entry in the ledger and its blobs.

import { failure } from "../documents/document.ts";
import { contentOf, type Item, itemOfOne } from "../documents/item.ts";
import type { JournalEntry } from "../journal/record.ts";
import { requireRun } from "../records/results.ts";
import { type RunInput, readItem } from "../records/run-input.ts";
import { newSummary, type StoredRun, type Summary } from "../records/summary.ts";
import { claimWorkspace, revise, takeUpIn } from "../runs/claims.ts";
import type { Context, RunContext } from "../runtime/runtime.ts";
import { ownBlob, saveBlob } from "../store/blobs.ts";
import { cancelRun, isCancelling, liftCancellation } from "../store/cancellations.ts";
import type { Sql } from "../store/database.ts";
import { readEntries } from "../store/entries.ts";
import type { Grant } from "../store/lease.ts";
import { Cancelled } from "../store/lease.ts";
import { enterItem, runOfItem, strikeItem } from "../store/ledger.ts";
import { noteTaking } from "../store/links.ts";
import { readQuestions } from "../store/questions.ts";
import { enterResult } from "../store/results.ts";
import { addItem } from "../store/run-items.ts";
import { findRun, type Run } from "../store/runs.ts";
import { withhold } from "../store/withheld.ts";
import { accessFor } from "./access.ts";
import type { Candidate, ReadItem } from "./source.ts";
import { sourceOf } from "./source-of.ts";

/**
 * Creates the item's run under the job's run. Returns undefined if another process claimed the item first. `replacing`
 * is the run that the ledger had for the item when it was found.
 */
export async function claimItem(
  context: RunContext<"for-each">,
  candidate: Candidate,
  replacing: string | undefined,
): Promise<Grant | undefined> {
  const { database, leases, run } = context;
  const { name, version } = run;
  const { overrides, date, settling } = context.input;
  // Reading a document is slow, so this first checks that no other process has claimed the item.
  if ((await runOfItem(database, name, candidate.identity))?.run !== replacing) return undefined;
  const read = await candidate.read();
  const { identity, item, input: values = context.input.input } = read;
  // A file that has been renamed, deleted or partly overwritten since it was found is left to the next listing.
  if (identity !== candidate.identity && (settling || !contentOf(item).ok)) {
    context.events.notice(
      `${item.key} changed or went after it was found, so it is left for the next run.`,
      run.id,
    );
    return undefined;
  }
  const input: RunInput = { kind: "item", overrides, date, input: values, item };
  // A new item concerns no other run, so only its own key is locked. A repeated claim finds the item taken.
  const isNew = replacing === undefined && !context.today.jobs.get(name)?.exclusive;
  const options = { within: isNew ? [`item ${name} ${identity}`] : undefined, repeatable: true };
  return database.transaction(async (sql) => {
    await refuseIfCancelled(sql, run.id);
    const earlier = (await runOfItem(sql, name, identity))?.run;
    const before = earlier === undefined ? undefined : await findRun(sql, earlier);
    if (earlier && (earlier !== replacing || before?.held)) return undefined;
    if (earlier) await cancelRun(sql, earlier, "A later run took this item anew.");
    const made = { kind: "item", name, version, input, summary: newSummary(item) } as const;
    const grant = await leases.create(sql, made, before?.origin);
    await claimWorkspace(sql, context, { id: grant.run, kind: "item", name });
    await enter(sql, { id: grant.run, name }, read);
    await enterResult(sql, {
      run: grant.run,
      origin: before?.origin ?? grant.run,
      job: name,
      item: item.key,
    });
    // The draw comes before any verdict, so it cannot depend on one.
    if (!before && Math.random() < (context.today.jobs.get(name)?.trust?.check ?? 0))
      await withhold(sql, grant.run);
    await addItem(sql, run.id, grant.run);
    return grant;
  }, options);
}

/** Without this, an item that is claimed just after its job's run was cancelled would seem cancelled by itself. */
async function refuseIfCancelled(sql: Sql, run: string): Promise<void> {
  if (await isCancelling(sql, run)) throw new Cancelled();
}

/** Takes an unfinished item's run for the job's run. Returns undefined if another process was quicker. */
export function claimUnfinished(context: RunContext, item: StoredRun): Promise<Grant | undefined> {
  if (item.status === "blocked") return reviseRereading(context, item);
  return context.database.transaction(async (sql) => {
    await refuseIfCancelled(sql, context.run.id);
    if (
      item.status === "cancelled" &&
      ((await findRun(sql, item.id))?.held || !(await liftCancellation(sql, item.id)))
    )
      return undefined;
    const grant = await takeUpIn(sql, context, item);
    if (grant) await addItem(sql, context.run.id, item.id);
    return grant;
  });
}

/** A caller who gives an item that the job has taken already gets its result, and it is not worked on twice. */
export async function claimTaken(context: RunContext, id: string): Promise<Grant | undefined> {
  const { database, events, run } = context;
  const item = await findRun<Summary>(database, id);
  if (!item) return void events.notice("That item has been erased. To take it anew, add --again.", run.id);
  if (item.status === "failed" || item.status === "running") {
    const grant = await claimUnfinished(context, item);
    if (grant) return grant;
  }
  await database.transaction((sql) => addItem(sql, run.id, id));
  events.notice(
    `${item.summary.subject?.key} was taken earlier, by run ${id}. To take it anew, add --again.`,
    run.id,
  );
  return undefined;
}

/**
 * Takes an item that was cut off when its job's run was cancelled. It starts afresh on today's harness, unless that
 * would repeat an effect or lose a person's answer. In that case its own run goes on from where it stopped.
 */
export async function claimCutOff(
  context: RunContext<"for-each">,
  candidate: Candidate,
  earlier: string,
): Promise<Grant | undefined> {
  const { database } = context;
  const item = await requireRun(database, earlier);
  for (let revision = 1; revision <= item.revision; revision++) {
    const key = { run: earlier, revision };
    const entries = await readEntries<JournalEntry>(database, key);
    const hasActed = entries.some((entry) => entry.type === "intent" && !entry.data.isRepeatable);
    if (hasActed || (await readQuestions(database, key)).some(({ answer }) => answer))
      return claimUnfinished(context, item);
  }
  return claimItem(context, candidate, earlier);
}

/** Works like `revise`, but reads an unreadable item again, since a person may have replaced its file. */
export async function reviseRereading(
  context: Context,
  run: StoredRun,
  from?: string,
): Promise<Grant | undefined> {
  const [item, job] = [await readItem(context.database, run), context.today.jobs.get(run.name)];
  const source = item && !contentOf(item).ok && job && sourceOf(job);
  const found = source
    ? await accessFor(context, source)
        .then(source.find)
        .catch(() => [])
    : [];
  const read = await found.find(({ key }) => key === item?.key)?.read();
  return revise(context, run, from, read && ((sql) => enterAgain(sql, run, read)));
}

async function enterAgain(sql: Sql, run: StoredRun, read: ReadItem): Promise<Item> {
  const other = (await runOfItem(sql, run.name, read.identity))?.run ?? run.id;
  if (other !== run.id)
    return itemOfOne(read.item, failure(`As it is now, run ${other} has taken it. Cancel this run.`));
  await strikeItem(sql, run.id);
  await enter(sql, run, read);
  return read.item;
}

/** An item that is scored again from the store brings no bytes, and shares the blobs of its earlier run. */
async function enter(
  sql: Sql,
  run: Pick<Run, "id" | "name">,
  { identity, item, originals }: ReadItem,
): Promise<void> {
  await enterItem(sql, run.name, identity, run.id);
  if (item.result) await noteTaking(sql, run.id, item.result.origin);
  if (originals) for (const bytes of originals) await saveBlob(sql, run.id, bytes);
  else for (const { original } of item.documents) if (original) await ownBlob(sql, run.id, original);
}
