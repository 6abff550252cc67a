// A sheet shows one result beside its item's text. A person can decide on the result, or have it scored again.
import type { Scorecard } from "../checks/scorecard.ts";
import { runJob } from "../control/start-job.ts";
import type { Document } from "../documents/document.ts";
import { contentOf } from "../documents/item.ts";
import { notFound, PitwallError, tooLate } from "../harness/pitwall-error.ts";
import { suggest } from "../harness/problems.ts";
import { itemResultOf, requireRun, runOfRow } from "../records/results.ts";
import { readInput, readItem, valuesIn } from "../records/run-input.ts";
import type { RunResult } from "../records/shown.ts";
import { hasStages } from "../records/summary.ts";
import { findJob } from "../runs/find-job.ts";
import { namedRun } from "../runs/result-of.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { choicesOfJob, scorecardsIn, standardOf } from "../stages/verdicts.ts";
import type { Sql } from "../store/database.ts";
import { type Decision, findResult, type Listed, outdatedResults, setDecisions } from "../store/results.ts";
import { entryOf, openTable, type ResultRow } from "../table/table.ts";

const MOST_RESCORED = 1000;

export interface Sheet extends ResultRow {
  job: string;
  /** The item's text, as the models were given it. */
  source: Document | null;
  /** Each stage's scorecard. `most` has the highest level of each criterion. */
  scorecards: { stage: string; card: Scorecard; most: Record<string, number> }[];
  output: unknown;
  followups: string[];
  /** The verdicts that a person may choose from. If the list is empty, any word is allowed. */
  verdicts: string[];
  /** The decisions that people have made, oldest first. */
  decisions: Decision[];
  /** Whether the result of a later run has replaced this one in the job's table. */
  replaced: boolean;
}

export async function sheetOf(runtime: Runtime, id: string): Promise<Sheet> {
  const named = await namedRun(runtime.store, id);
  const { database } = await runtime.store.open();
  if (!hasStages(named)) throw notFound(`Run ${id} is no result of a job.`);
  const own = findJob(await runtime.harnesses.version(database, named.version), named.name);
  const job = (await runtime.harnesses.today()).harness.jobs.get(named.name) ?? own;
  const table = await openTable(database, job);
  const row = await findResult(database, named.origin);
  const stored = row?.run === id ? await runOfRow(database, row) : named;

  const { stages, output, followups } = itemResultOf(stored);
  const item = await readItem(database, stored);
  const content = item && contentOf(item);
  const entry = await entryOf(table, stored, row);
  return {
    ...entry.row,
    ...{ job: job.name, output, followups },
    source: content?.ok ? content.value : null,
    scorecards: scorecardsIn(own, stages).map(([stage, card]) => {
      const owes = own.stages.find(({ name }) => name === stage)?.owes;
      const criteria = owes?.kind === "scorecard" ? owes.rubric.criteria : [];
      const most = Object.fromEntries(criteria.map(({ id, levels }) => [id, levels.at(-1) ?? 0]));
      return { stage, card, most };
    }),
    verdicts: choicesOfJob(job)[0]?.[1] ?? [],
    decisions: entry.decisions,
    replaced: isReplaced(row, id),
  };
}

/** `seen` is how many decisions the person was shown, so that nobody overrules a decision without knowing of it. */
export async function recordDecision(
  runtime: Runtime,
  id: string,
  { seen, ...decision }: Omit<Decision, "at"> & { seen: number },
): Promise<Sheet> {
  const { verdicts } = await sheetOf(runtime, id);
  if (verdicts.length > 0 && !verdicts.includes(decision.verdict))
    throw new PitwallError(
      `"${decision.verdict}" is no verdict of this job. ${suggest(decision.verdict, verdicts)}`,
    );
  await (await runtime.store.open()).database.transaction(async (sql) => {
    const { origin, decisions } = await requireListed(sql, id);
    const last = decisions.at(-1);
    if (last && decisions.length !== seen)
      throw tooLate(`${last.by} has decided on "${last.verdict}" meanwhile, at ${last.at}.`);
    await setDecisions(sql, origin, [...decisions, { ...decision, at: new Date().toISOString() }]);
  });
  return sheetOf(runtime, id);
}

/** Scores these runs' items again from the store. By default it takes the results that an older rubric scored. */
export async function rescore(
  runtime: Runtime,
  name: string,
  given: string[] | undefined,
): Promise<RunResult> {
  const job = findJob((await runtime.harnesses.today()).harness, name);
  const { database } = await runtime.store.open();
  const runs = given ?? (await outdatedResults(database, job.name, standardOf(job), MOST_RESCORED));
  if (!job.forEach || runs[0] === undefined)
    throw new PitwallError(`The job ${job.name} has no item to score again.`);
  for (const id of runs)
    if ((await requireListed(database, id)).job !== job.name)
      throw new PitwallError(`Run ${id} is of another job.`);
  const input = valuesIn(await readInput(database, await requireRun(database, runs[0])));
  return runJob(runtime, job.name, { again: true, rescore: runs, input });
}

/** A run that is later than its item's row is not replaced: it has only not finished yet. */
function isReplaced(row: Listed | undefined, run: string): boolean {
  return !row || row.run > run;
}

async function requireListed(sql: Sql, id: string): Promise<Listed> {
  const row = await findResult(sql, (await requireRun(sql, id)).origin);
  if (row && !isReplaced(row, id)) return row;
  throw tooLate(`Run ${id} is not among the results: its item may have been taken anew.`);
}
