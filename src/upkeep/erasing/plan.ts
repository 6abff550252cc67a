// A plan says which runs are an item's own, which have read the item, and which may only seem to have read it.

import { isDeepStrictEqual } from "node:util";
import { type Item, itemText } from "../../documents/item.ts";
import { PitwallError } from "../../harness/pitwall-error.ts";
import { requireRun } from "../../records/results.ts";
import { readInput, readItem, valuesIn } from "../../records/run-input.ts";
import { recordOf } from "../../records/steps.ts";
import { hasStages, type StoredRun, type Summary } from "../../records/summary.ts";
import { nameOf, runNamed } from "../../rehearsal/past.ts";
import type { Context } from "../../runtime/runtime.ts";
import { ownersOfBlob } from "../../store/blobs.ts";
import type { Sql } from "../../store/database.ts";
import { holdersOf, rulingsOn } from "../../store/erase.ts";
import { runsThatTook } from "../../store/links.ts";
import { takersOf } from "../../store/run-items.ts";
import { findRun, runsOfJob } from "../../store/runs.ts";
import { listVersions, readVersion } from "../../store/versions.ts";
import { NAMED, Prints, printsIn } from "./prints.ts";
import { tableReaders } from "./table-readers.ts";

export interface ErasingPlan {
  own: StoredRun[];
  /** The runs of jobs that took any run in `own` or `readers`. */
  takers: StoredRun[];
  readers: StoredRun[];
  /** The runs of other items that share most of this item's words, and so may be about the same person. */
  alike: StoredRun[];
  /** The runs of other items that have one of this item's files among their own, such as a form that both attached. */
  sharing: StoredRun[];
  /** The runs that hold the item's name or a few of its words, but show no sign of having read it. */
  doubtful: StoredRun[];
  prints: Prints;
}

const NOT_STORED =
  "If it has been erased, only reports and other files can still hold it. Search those by hand.";

export const isCase = (path: string): boolean => path.startsWith("evals/");

/** A row without a key is named by its file and line, where a different row may be tomorrow. */
const isPlace = (key: string): boolean => /\.\w+:\d+$/.test(key);

/** Returns whether `other` has at least half of the prints of `text`. */
function isLike(text: string, other: string): boolean {
  const [own, theirs] = [printsIn(text), new Set(printsIn(other))];
  return (
    text === other || (own.length > 0 && own.filter((print) => theirs.has(print)).length >= own.length / 2)
  );
}

/** A text this short has too few words to show which item it belongs to. */
const isBrief = (text: string): boolean => text.length < 200;

/** Returns the runs of an item and of its other drafts. Throws if the name is a key that unlike items have shared. */
export async function runsNamed(sql: Sql | undefined, job: string, written: string): Promise<StoredRun[]> {
  const runs = sql ? await runsOfJob<Summary>(sql, job.normalize(), 2 ** 31 - 1) : [];
  const byId = runs.find(({ id }) => id === written);
  const newest = [...new Map(runs.toReversed().map((run) => [nameOf(run), run])).values()];
  const named = byId ?? runNamed(newest, written, job, NOT_STORED);
  const key = nameOf(named);
  const same = runs.filter((run) => nameOf(run) === key);
  if (!sql) return same;
  const text = itemText(await readItem(sql, named));
  const own: StoredRun[] = [];
  for (const run of same) {
    const other = itemText(await readItem(sql, run));
    if (run === named || (isPlace(key) ? text === other : isLike(text, other) || (!byId && isBrief(other))))
      own.push(run);
  }
  if (byId || own.length === same.length) return own;
  throw new PitwallError(
    `${key} has been the name of several items. Name the one by its run: ${same.map(({ id }) => id).join(", ")}.`,
  );
}

export async function planOf(context: Context, named: StoredRun[]): Promise<ErasingPlan> {
  const sql = context.database;
  const items = (await Promise.all(named.map((run) => readItem(sql, run)))).flatMap((item) => item ?? []);
  const texts = [...new Set(items.map(itemText))].filter(Boolean);
  const names = items.flatMap(({ key, name }) => (isPlace(key) ? [] : [key, name]));
  const followUps = await takersOfResults(sql, named);
  const prints = new Prints(texts, [...named.map(({ id }) => id), ...names]);
  const plan: ErasingPlan = {
    own: [...named, ...followUps],
    takers: [],
    readers: [],
    alike: [],
    sharing: [],
    doubtful: [],
    prints,
  };

  const others: [StoredRun, Set<string>][] = [];
  const common = await proseOf(sql);
  for (const [id, found] of await holdersOf(sql, (text) => prints.in(text))) {
    const run = plan.own.some((each) => each.id === id) ? undefined : await findRun<Summary>(sql, id);
    if (!run || run.kind === "for-each") continue;
    const text = itemText(await readItem(sql, run));
    // The same text, in another job or under another name, is the same item.
    if (texts.includes(text)) plan.own.push(run);
    else {
      others.push([run, found]);
      common.add(text);
      if (text && texts.some((own) => isLike(own, text))) plan.alike.push(run);
    }
  }
  for (const text of common) prints.dismiss(text);
  for (const [run, found] of others) {
    if (await hasRead(sql, run, found, prints)) plan.readers.push(run);
    else if ([...found].some((print) => print === NAMED || prints.own.has(print))) plan.doubtful.push(run);
  }
  // A picture has no words to search for, but each run that was given the picture owns its blob.
  const files = new Set(items.flatMap(originalsOf));
  for (const hash of files) {
    for (const id of await ownersOfBlob(sql, hash)) {
      if ([...plan.own, ...plan.readers, ...plan.sharing].some((run) => run.id === id)) continue;
      const run = await requireRun(sql, id);
      const theirs = originalsOf(await readItem(sql, run));
      if (!theirs.includes(hash)) plan.readers.push(run);
      else if (items.some((item) => isDeepStrictEqual(originalsOf(item).sort(), theirs.sort())))
        plan.own.push(run);
      else plan.sharing.push(run);
    }
  }
  for (const run of await tableReaders(context, plan.own))
    if (![...plan.own, ...plan.readers].some(({ id }) => id === run.id)) plan.readers.push(run);
  // The run that carried out a decision on a proposal names the proposal's files, which may be named after the item.
  const ids = [...plan.own, ...plan.readers].map((run) => run.id);
  for (const id of await rulingsOn(sql, ids))
    if (!ids.includes(id)) plan.readers.push(await requireRun(sql, id));
  plan.doubtful = plan.doubtful.filter(
    ({ id }) => ![...plan.own, ...plan.readers].some((run) => run.id === id),
  );
  const takers = await Promise.all([...plan.own, ...plan.readers].map(({ id }) => takersOf(sql, id)));
  plan.takers = await Promise.all([...new Set(takers.flat())].map((id) => requireRun(sql, id)));
  return plan;
}

/** Returns the runs that took these runs' results as their items, and those that took theirs in turn. */
async function takersOfResults(sql: Sql, runs: StoredRun[]): Promise<StoredRun[]> {
  const origins = new Set(runs.map(({ origin }) => origin));
  const found: StoredRun[] = [];
  for (const origin of origins)
    for (const id of await runsThatTook(sql, origin)) {
      const run = await requireRun(sql, id);
      origins.add(run.origin);
      found.push(run);
    }
  return found;
}

function originalsOf(item: Item | undefined): string[] {
  return item?.documents.flatMap(({ original }) => original ?? []) ?? [];
}

/** A result counts only if its run was given the item, since a listing or a model may mention the item by chance. */
async function hasRead(sql: Sql, run: StoredRun, found: Set<string>, prints: Prints): Promise<boolean> {
  if (!hasStages(run)) return found.has(NAMED) || prints.areTelling(found);
  if (!prints.areTelling(found)) return false;
  const given = (await recordOf(sql, run)).steps.filter(({ kind }) => kind === "tool" || kind === "prompt");
  const input = valuesIn(await readInput(sql, run));
  return prints.areTelling(
    [JSON.stringify(input), ...given.map(({ text }) => text ?? "")].flatMap((text) => prints.in(text)),
  );
}

/** Returns the text of every file in every stored version of the harness, except the cases. */
async function proseOf(sql: Sql): Promise<Set<string>> {
  const texts = new Set<string>();
  for (const { hash } of await listVersions(sql))
    for (const [path, text] of Object.entries(await readVersion(sql, hash)))
      if (!isCase(path)) texts.add(text);
  return texts;
}
