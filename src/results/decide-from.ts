// Reads many decisions from a table: one that a person has made, or one that Pitwall wrote and a person has filled in.

import { PitwallError } from "../harness/pitwall-error.ts";
import { runOfRow } from "../records/results.ts";
import type { Summary } from "../records/summary.ts";
import { currentUser } from "../runtime/person.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { asConcluded } from "../stages/cascade.ts";
import type { Sql } from "../store/database.ts";
import type { Decision } from "../store/decisions.ts";
import { findResult, type Listed } from "../store/results.ts";
import { findRun } from "../store/runs.ts";
import { choiceAmong, valuesOf } from "../table/columns.ts";
import { notesOf } from "../table/flat.ts";
import type { Table } from "../table/open-table.ts";
import { afterDeciding } from "./after-deciding.ts";
import {
  type Decided,
  record,
  type Said,
  saidOf,
  type Target,
  tableToDecide,
  targetFinder,
} from "./decide.ts";
import { type Cells, cellReader, readSheet } from "./decision-rows.ts";

const MOST_SHOWN = 20;

export interface DecisionsFrom {
  /** The path of a CSV, xlsx or JSON Lines file, with the columns `item` and `decision`. */
  from: string;
  blind?: boolean;
  by?: string;
}

/** Records all of the table's decisions or, if a row is wrong, none. */
export async function decideFrom(
  runtime: Runtime,
  job: string,
  { from, blind, by = currentUser() }: DecisionsFrom,
): Promise<Decided> {
  const table = await tableToDecide(runtime, job);
  const sheet = await readSheet(from);
  const cellsOf = cellReader(table, sheet, from);
  const find = await targetFinder(table);
  const problems = new Map<number, string>();
  async function forRow(line: number, work: () => Promise<void>): Promise<void> {
    await work().catch((error) => {
      if (!(error instanceof PitwallError)) throw error;
      problems.set(line, error.message);
    });
  }

  const wanted = new Map<string, { line: number; target: Target; said: Said; cells: Cells }>();
  for (const row of sheet.rows)
    await forRow(row.line, async () => {
      if (row.fault) throw new PitwallError(row.fault.problem);
      const cells = cellsOf(row);
      if (cells.decision === "" && cells.note !== "")
        throw new PitwallError("It has a note, and no decision. Fill one in.");
      if (cells.decision === "") return;
      if (cells.item === "" && cells.run === "")
        throw new PitwallError("It has a decision, and names no item.");
      const target = await targetOf(cells, find);
      const own = await ownValues(table, cells, target);
      const said = saidOf(table, { verdict: cells.decision, note: cells.note, by, blind }, own);
      const earlier = wanted.get(target.origin);
      if (earlier && JSON.stringify(earlier.said) !== JSON.stringify(said))
        throw new PitwallError(`Row ${earlier.line} says something else of ${target.key}. Keep one of them.`);
      wanted.set(target.origin, { line: row.line, target, said, cells });
    });

  const decided = await table.database.transaction(
    async (sql) => {
      const fresh: [Target, Said][] = [];
      for (const { line, target, said, cells } of wanted.values())
        await forRow(line, async () => {
          const news = await newsIn(sql, target, said, cells);
          if (news) fresh.push([target, news]);
        });
      if (problems.size > 0) throw refusal(from, problems);
      const { recorded } = await record(sql, fresh);
      return { recorded, unchanged: wanted.size - recorded.length };
    },
    { durable: true },
  );
  return afterDeciding(runtime, table.job.name, decided);
}

/** The run tells two versions of one file apart. If it has been pruned since, the item's key still finds the row. */
async function targetOf({ item, run }: Cells, find: (written: string) => Promise<Target>): Promise<Target> {
  if (run === "" || item === "") return find(run || item);
  const byRun = await find(run).catch(() => undefined);
  if (!byRun) return find(item);
  // A spreadsheet may have turned a key such as 007 into a number, so a key that finds nothing is no conflict.
  const byKey = await find(item).catch(() => byRun);
  if (byKey.key !== byRun.key)
    throw new PitwallError(
      `Its run is that of ${byRun.key}, and not of ${item}. Were only some columns sorted?`,
    );
  return byRun;
}

/** A table that Pitwall wrote comes with the model's values. Of those, only one that was changed is the person's own. */
async function ownValues(
  { database, job }: Table,
  cells: Cells,
  { origin }: Target,
): Promise<Cells["values"]> {
  if (cells.run === "" || !cells.showsOutcome || cells.values.length === 0) return cells.values;
  const listed = await findResult(database, origin);
  const named = listed?.run === cells.run ? undefined : await findRun<Summary>(database, cells.run);
  const run = named ?? (await runOfRow(database, listed as Listed));
  const answers = { stages: asConcluded(job, run.summary.progress.outputs), output: null, cells: {} };
  const models = valuesOf(
    cells.values.map(([column]) => column),
    answers,
  );
  return cells.values.filter(([{ name }, text]) => choiceAmong([models[name]], text) === undefined);
}

/** A table that Pitwall wrote also comes with the decisions of that time. Returns what the person has added, if anything. */
async function newsIn(
  sql: Sql,
  { origin }: Target,
  said: Said,
  { decidedBy }: Cells,
): Promise<Said | undefined> {
  const decisions = (await findResult(sql, origin))?.decisions ?? [];
  const plain = (text: string): string => text.replace(/\s+/g, " ").trim();
  const isOldNote = decisions.some(
    (_, at) => plain(notesOf(decisions.slice(0, at + 1))) === plain(said.note),
  );
  const news = isOldNote ? { ...said, note: "" } : said;
  const last = decisions.at(-1);
  if (!last || decidedBy === undefined) return news;
  const wasExported = ({ by, verdict }: Decision): boolean => by === decidedBy && verdict === said.verdict;
  // This also keeps `blind` from being claimed for a decision that was only carried along.
  const isUntouched = news.note === "" && !news.values && decisions.some(wasExported);
  if (isUntouched && (wasExported(last) || last.by !== said.by)) return undefined;
  if (last.by === decidedBy || last.by === said.by || last.verdict === said.verdict) return news;
  throw new PitwallError(
    `${last.by} has decided on "${last.verdict}" since this table was written. To overrule that, export the table again.`,
  );
}

function refusal(file: string, problems: Map<number, string>): PitwallError {
  const lines = [...problems]
    .sort(([a], [b]) => a - b)
    .map(([line, text]) => `${file}, row ${line}: ${text}`);
  const more = lines.length > MOST_SHOWN ? [`And ${lines.length - MOST_SHOWN} more.`] : [];
  return new PitwallError([...lines.slice(0, MOST_SHOWN), ...more, "Nothing was recorded."].join("\n"));
}
