// A run that read a job's table may hold a single cell of an item's row, which is too little for a print to find.

import { textsIn } from "../../harness/templates.ts";
import { recordOf } from "../../records/steps.ts";
import type { StoredRun, Summary } from "../../records/summary.ts";
import type { Context } from "../../runtime/runtime.ts";
import type { Sql } from "../../store/database.ts";
import { readersOf } from "../../store/links.ts";
import { findResult } from "../../store/results.ts";
import { findRun } from "../../store/runs.ts";

/** A shorter text, such as "yes", says nothing of whose it is. */
const SHORTEST = 4;

/**
 * Returns the runs that read a table while it had a row of these runs. The run of another item is a result of its own,
 * so it counts only if it was given a text of that row which no other row has.
 */
export async function tableReaders(context: Context, own: StoredRun[]): Promise<StoredRun[]> {
  const { database } = context;
  const readers: StoredRun[] = [];
  for (const job of new Set(own.map(({ name }) => name))) {
    const runs = own.filter(({ name }) => name === job);
    const since = Math.min(...runs.map(({ started }) => started));
    let telling: string[] | undefined;
    for (const id of await readersOf(database, job)) {
      const run = await findRun<Summary>(database, id);
      if (!run || run.kind === "for-each" || (!run.held && run.ended !== null && run.ended < since)) continue;
      if (run.kind === "item") {
        telling ??= await tellingTexts(context, job, runs);
        if (!(await wasGiven(database, run, telling))) continue;
      }
      readers.push(run);
    }
  }
  return readers;
}

async function tellingTexts(
  { database, resultsOf }: Context,
  job: string,
  runs: StoredRun[],
): Promise<string[]> {
  const values: unknown[] = [];
  for (const { origin, summary } of runs) {
    const { decisions = [], corrections = {} } = (await findResult(database, origin)) ?? {};
    const said = [decisions.map(({ note }) => note), Object.values(corrections).map(({ value }) => value)];
    values.push(summary.subject, summary.output, summary.progress.outputs, said);
  }
  const texts = new Set(textsIn(values).flatMap(linesOf));
  const { rows = [] } = (await (await resultsOf(job))?.read()) ?? {};
  for (const row of rows)
    if (!runs.some(({ id }) => row.includes(id)))
      for (const line of textsIn(row).flatMap(linesOf)) texts.delete(line);
  return [...texts].filter((text) => text.length >= SHORTEST);
}

/** A table escapes these characters, so a text is looked for by the pieces between them. */
function linesOf(text: string): string[] {
  return text.toLowerCase().split(/["|\\\r\n]/);
}

async function wasGiven(sql: Sql, run: StoredRun, texts: string[]): Promise<boolean> {
  const { steps } = await recordOf(sql, run);
  const given = steps.flatMap(({ kind, text }) => (kind === "tool" || kind === "prompt" ? (text ?? "") : []));
  const whole = given.join("\n").toLowerCase();
  return texts.some((text) => whole.includes(text));
}
