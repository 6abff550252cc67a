// The verb `forget` erases one item's own runs, and the record of every other run that has read the item.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { PitwallError } from "../../harness/pitwall-error.ts";
import { isItemsError, settle } from "../../items/settle.ts";
import { sourceOf } from "../../items/source-of.ts";
import { editedReports } from "../../jobs/edited-reports.ts";
import { writeReportAnew } from "../../jobs/write-report.ts";
import { messageOf } from "../../journal/stops.ts";
import { requireRun } from "../../records/results.ts";
import { conversationOf, type RunInput, readInput } from "../../records/run-input.ts";
import { newSummary, type StoredRun } from "../../records/summary.ts";
import { nameOf } from "../../rehearsal/past.ts";
import { requirePerson } from "../../runtime/person.ts";
import type { Context, Runtime } from "../../runtime/runtime.ts";
import { anySetup, withStore } from "../../runtime/setup.ts";
import { cancelRun } from "../../store/cancellations.ts";
import type { Sql } from "../../store/database.ts";
import { reportersOfDuplicates } from "../../store/duplicates.ts";
import { clearError, emptyRun, eraseRun, rewriteVersion } from "../../store/erase.ts";
import { exportsOf } from "../../store/exports.ts";
import { itemIdsOf } from "../../store/run-items.ts";
import { findRun } from "../../store/runs.ts";
import { listVersions, readVersion } from "../../store/versions.ts";
import { compareResults } from "../../table/compare.ts";
import { eraseCopies, isErasingOwed, lastingCopies, oweErasing } from "./copies.ts";
import { type ErasingPlan, isCase, planOf, runsNamed } from "./plan.ts";
import { NAMED } from "./prints.ts";

const EMPTIED = "Its record was erased, since it held an item that has been forgotten.";
const OUTSIDE =
  "What was sent to a model's provider, a server or a collector of traces; reports that were sent on; messages and drafts in a mailbox or in drafts/; backups and git history.";

export interface Forgotten {
  item: string;
  /** The item's own runs. */
  erased: string[];
  /** The runs that had read the item. Each is left as an empty, cancelled run. */
  emptied: string[];
  /** The places where the item may still be. */
  unreached: string[];
}

const idsOf = (runs: { id: string }[]): string[] => runs.map(({ id }) => id);

export async function forget(
  runtime: Runtime,
  job: string,
  item: string,
  isDry: boolean,
): Promise<Forgotten> {
  requirePerson(runtime.folder, "start forget");
  const sql = (await runtime.store.openIfAny())?.database;
  const isOwed = !isDry && !!sql && (await isErasingOwed(sql));
  // If an earlier `forget` was cut short, the item's runs are gone but the copies still have to be erased.
  const named = await runsNamed(sql, job, item).catch((error) => {
    if (isOwed && error.code === "missing") return [];
    throw error;
  });
  const context = await withStore(await anySetup(runtime));
  const { database } = context;
  if (!named[0])
    return { item, erased: [], emptied: [], unreached: [...(await eraseCopies(context)), OUTSIDE] };
  const plan = await planOf(context, named);
  const naming = await reportsNaming(context, plan);
  const unreached = await unreachedBy(context, plan, naming);
  if (isDry) unreached.push(...lastingCopies(context));
  else {
    await database.transaction((sql) => carryOut(sql, plan), { durable: true });
    for (const taker of plan.takers) unreached.push(...(await bringUpToDate(context, taker)));
    for (const run of naming) unreached.push(...(await writeAgain(context, run)));
    unreached.push(...(await eraseCopies(context)));
  }
  return {
    item: nameOf(named[0]),
    erased: idsOf(plan.own),
    emptied: idsOf(plan.readers),
    unreached: [...unreached, OUTSIDE],
  };
}

function speaksOf({ prints }: ErasingPlan, [path, text]: [string, string]): boolean {
  const found = prints.in(`${path}\n${text}`);
  return found.includes(NAMED) || prints.areTelling(found);
}

async function carryOut(sql: Sql, plan: ErasingPlan): Promise<void> {
  const { own, takers, readers } = plan;
  for (const id of idsOf([...own, ...takers, ...readers]))
    if ((await findRun(sql, id))?.held)
      throw new PitwallError(
        `Run ${id} is at work, and has the item. Nothing was erased. Wait for it, or cancel it.`,
      );
  for (const { id } of own) await eraseRun(sql, id);
  for (const { id, error } of takers) {
    // This error quotes the first item that has an error, so it is cleared here and worked out again later.
    if (isItemsError(error)) await clearError(sql, id);
    if ((await itemIdsOf(sql, id)).length === 0) await cancelRun(sql, id, "Its items have been forgotten.");
  }
  for (const run of readers) {
    const before = await readInput(sql, run);
    const input: RunInput = {
      kind: "erased",
      overrides: before.overrides,
      date: before.date,
      conversation: conversationOf(before),
    };
    const summary = { ...newSummary(), subject: run.summary.subject, spend: run.summary.spend };
    await emptyRun(sql, run.id, { input, summary, error: EMPTIED });
  }
  for (const { hash } of await listVersions(sql)) {
    const files = Object.entries(await readVersion(sql, hash));
    const kept = files.filter((file) => !(isCase(file[0]) && speaksOf(plan, file)));
    if (kept.length < files.length) await rewriteVersion(sql, hash, Object.fromEntries(kept));
  }
  await oweErasing(sql);
}

/** Updates a job's run and its report. Returns a sentence about the report if it could not be written again. */
async function bringUpToDate(context: Context, taker: StoredRun): Promise<string[]> {
  if (taker.status !== "done") await settle({ ...context, notifies: false }, taker.id);
  return writeAgain(context, taker);
}

/** Returns the other runs whose reports may name the item, as the duplicate of one of theirs. Only Pitwall's own reports do. */
async function reportsNaming(context: Context, { own, takers }: ErasingPlan): Promise<StoredRun[]> {
  const { database, today } = context;
  const runs = new Map<string, StoredRun>();
  for (const { name, origin } of own) {
    const job = today.jobs.get(name);
    if (job?.report && !job.report.template) await compareResults(database, job);
    for (const id of await reportersOfDuplicates(database, origin))
      if (!idsOf(takers).includes(id) && (await editedReports(context, id)))
        runs.set(id, await requireRun(database, id));
  }
  return [...runs.values()];
}

function writeAgain(context: Context, taker: StoredRun): Promise<string[]> {
  return writeReportAnew(context, taker).then(
    () => [],
    (error) => [`The file ${taker.report}. ${messageOf(error)}`],
  );
}

async function unreachedBy(context: Context, plan: ErasingPlan, naming: StoredRun[]): Promise<string[]> {
  const { database, workspace, today } = context;
  const { own, readers, takers, alike, sharing, doubtful } = plan;
  const paths = [...own, ...readers].flatMap(({ summary, report }) => [
    ...Object.values(summary.progress.artifacts).map(({ path }) => path),
    report,
  ]);
  // A report that also has other items is written again without this one, so it need not be listed.
  for (const { id, report } of [...takers, ...naming]) {
    const edited = await editedReports(context, id);
    if (edited) paths.push(...edited);
    else if ((await itemIdsOf(database, id)).every((item) => idsOf(own).includes(item))) paths.push(report);
  }
  const exported: string[] = [];
  for (const job of new Set(own.map(({ name }) => name)))
    exported.push(...(await exportsOf(database, job)).keys());
  const originals = own.map(({ name, summary }) => {
    const [job, key] = [today.jobs.get(name), summary.subject?.key];
    return key && ((job && sourceOf(job)?.files?.of(key)) ?? key);
  });
  const present = (list: (string | null | undefined)[]): string[] =>
    [...new Set(list)].flatMap((path) => (path && existsSync(join(workspace, path)) ? path : []));
  const listed = (what: string, runs: StoredRun[]): string[] =>
    runs.length > 0
      ? [
          `${what}: ${runs.map((run) => (run.summary.subject ? `${nameOf(run)} (${run.id})` : run.id)).join(", ")}.`,
        ]
      : [];
  return [
    ...present(originals).map((path) => `The item itself, in ${path}. It will not be taken again.`),
    ...present(paths).map((path) => `The file ${path}.`),
    ...exported.filter(existsSync).map((file) => `The exported table ${file}.`),
    ...Object.entries(today.files)
      .filter((file) => speaksOf(plan, file))
      .map(
        ([path]) =>
          `The harness's file ${path}. Delete or edit it before the next run, which may store it again.`,
      ),
    ...listed("Other items with most of its words, which you may want to forget too", alike),
    ...listed(
      "Other items that have one of its files, which stays in the store until you forget them too",
      sharing,
    ),
    ...listed("Runs with its name or a few of its words, and no sign of having read it", doubtful),
  ];
}
