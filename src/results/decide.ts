// The verb `decide` records what a person has decided: on one result, or on many from a table.

import { posix } from "node:path";
import { notFound, PitwallError, tooLate } from "../harness/pitwall-error.ts";
import { nearest, suggest } from "../harness/problems.ts";
import { firstFew } from "../items/first-few.ts";
import { findJob } from "../runs/find-job.ts";
import { currentUser, requirePerson } from "../runtime/person.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import { addSaying, type Decision, type Saying } from "../store/decisions.ts";
import { currentKeys, findResult, type Listed } from "../store/results.ts";
import { findRun } from "../store/runs.ts";
import { type Column, choiceAmong, verdictChoices } from "../table/columns.ts";
import { openTable, type Table } from "../table/open-table.ts";
import { afterDeciding } from "./after-deciding.ts";

const LONGEST_VERDICT = 100;

export interface Decided {
  /** The decisions that are new. `key` is null for the run of a job without items. */
  recorded: { key: string | null; run: string; decision: Decision }[];
  /** How many said what had been decided already, and were not recorded again. */
  unchanged: number;
}

export interface DecisionOptions {
  note?: string;
  /** The default is the system's user name. */
  by?: string;
  /** The person did not know the model's verdict, and the item was not picked for its outcome. */
  blind?: boolean;
  /** The person's own value for a criterion or a choice, by the column's name. */
  values?: Record<string, string | number | boolean>;
}

/** Names a row of the table. */
export interface Target {
  key: string | null;
  origin: string;
  /** How many decisions the person was shown, so that nobody overrules a decision without knowing of it. */
  seen?: number;
}

/** What a person has said of a result. If its verdict is empty, it only corrects values. */
export type Said = Omit<Saying, "at">;

export async function decideOne(
  runtime: Runtime,
  name: string,
  item: string,
  verdict: string,
  options: DecisionOptions & Pick<Target, "seen">,
): Promise<Decided> {
  const table = await tableToDecide(runtime, name);
  const { note = "", by = currentUser(), blind, values = {} } = options;
  const judged = table.columns.filter(({ choices }) => choices);
  const own = Object.entries(values).map(([name, value]): [Column, string] => {
    const column = judged.find((each) => each.name === name);
    if (column) return [column, String(value)];
    const names = judged.map((each) => each.name);
    throw new PitwallError(`"${name}" is no criterion or choice of this job. ${suggest(name, names)}`);
  });
  const said = saidOf(table, { verdict, note, by, blind }, own);
  const target = { ...(await (await targetFinder(table))(item)), seen: options.seen };
  const decided = await table.database.transaction((sql) => record(sql, [[target, said]]), { durable: true });
  return afterDeciding(runtime, table.job.name, decided);
}

export async function tableToDecide(runtime: Runtime, name: string): Promise<Table> {
  requirePerson(runtime.folder, "decide on a result");
  const job = findJob((await runtime.harnesses.today()).harness, name);
  const store = await runtime.store.openIfAny();
  if (!store) throw notFound(`The job ${job.name} has no results yet. Run it first.`);
  return openTable(store.database, job);
}

/** Checks what a person wrote, and spells it as the job does, since a spreadsheet may have changed its case. */
export function saidOf(
  { job }: Table,
  { verdict, note, by, blind }: Pick<Said, "verdict" | "note" | "by"> & { blind?: boolean },
  values: [Column, string][],
): Said {
  const [written, verdicts] = [verdict.trim(), verdictChoices(job)];
  const known = verdicts.length > 0 ? choiceAmong(verdicts, written) : written;
  if (known === undefined)
    throw new PitwallError(`"${written}" is no verdict of this job. ${suggest(written, verdicts)}`);
  if (known === "" || known.length > LONGEST_VERDICT)
    throw new PitwallError(
      `A decision is a word or a few, of at most ${LONGEST_VERDICT} characters. Put the rest in its note.`,
    );
  const own = values.map(([{ name, title, choices = [] }, text]) => {
    const value = choiceAmong(choices, text);
    if (value === undefined)
      throw new PitwallError(`"${title}" must be one of ${choices.join(", ")}, and not "${text}".`);
    return [name, value];
  });
  return {
    verdict: known,
    note: note.trim(),
    by,
    ...(blind && { blind }),
    ...(own.length > 0 && { values: Object.fromEntries(own) }),
  };
}

/** The finder takes an item's key, the name of its file with or without the extension, or the id of one of its runs. */
export async function targetFinder({ database, job }: Table): Promise<(written: string) => Promise<Target>> {
  const all = await currentKeys(database, job.name);
  const byKey = new Map(all.map((target) => [target.key.normalize(), target]));
  const byName = new Map<string, Target[]>();
  for (const [key, target] of byKey)
    for (const name of new Set([posix.basename(key), posix.parse(key).name]))
      if (!byName.get(name)?.push(target)) byName.set(name, [target]);
  let hasSuggested = false;
  return async (written) => {
    const name = written.normalize().trim();
    const exact = byKey.get(name) ?? byKey.get(name.replaceAll("\\", "/").replace(/^\.\//, ""));
    if (exact) return exact;
    const run = await findRun<{ subject?: { key: string } }>(database, name);
    if (run && (await findResult(database, run.origin))?.job === job.name)
      return { key: run.summary.subject?.key ?? null, origin: run.origin };
    const [only, ...others] = byName.get(name) ?? [];
    if (only && others.length === 0) return only;
    if (only)
      throw new PitwallError(
        `Say which item "${written}" is: ${firstFew([only, ...others].map(({ key }) => key))}.`,
      );
    // Looking for the nearest key is slow in a long table, so only the first of many wrong names gets it.
    const [first] = hasSuggested ? [] : nearest(name, byKey.keys());
    hasSuggested = true;
    throw notFound(
      `The job ${job.name} has no result for "${written}".${first ? ` The nearest is ${first}.` : ""}`,
    );
  };
}

/** Every decision and every correction is written here. Call this in a transaction. */
export async function record(sql: Sql, all: [Target, Said][]): Promise<Decided> {
  const decided: Decided = { recorded: [], unchanged: 0 };
  const at = new Date().toISOString();
  for (const [{ key, origin, seen }, given] of all) {
    const row = await findResult(sql, origin);
    if (!row) throw notFound(`The result for ${key ?? origin} has just been erased. Nothing was recorded.`);
    const { blind: _, ...sighted } = given;
    const said = row.decisions.some(({ checked }) => checked) ? sighted : given;
    const last = row.decisions.at(-1);
    // Someone who was shown a colleague's decision, and makes the same one, has agreed with it. That is worth keeping.
    if (addsNothing(said, row) && (seen === undefined || last?.by === said.by)) {
      decided.unchanged++;
      continue;
    }
    if (last && seen !== undefined && seen !== row.decisions.length) {
      const which = all.length > 1 ? ` for ${key ?? row.run}` : "";
      throw tooLate(`${last.by} has decided on "${last.verdict}"${which} meanwhile. Nothing was recorded.`);
    }
    if (row.withheld && said.verdict === "")
      throw new PitwallError(`${key} waits for a blind check. Decide on it before you correct a value.`);
    const decision: Decision = { ...said, at, ...(row.withheld && { blind: true, checked: true }) };
    await addSaying(sql, row, decision);
    decided.recorded.push({ key, run: row.run, decision });
  }
  return decided;
}

function addsNothing(
  { verdict, note, blind, values = {} }: Said,
  { decisions, corrections }: Listed,
): boolean {
  const last = decisions.at(-1);
  return (
    verdict === last?.verdict &&
    (note === "" || note === last.note) &&
    (!blind || !!last.blind) &&
    Object.entries(values).every(([name, value]) => corrections[name]?.value === value)
  );
}
