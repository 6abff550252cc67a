// A row of a job's table is worked out from its item's run, and from what the store keeps beside that.
import { aboutOf } from "../records/about.ts";
import { headingOf, produceOf } from "../records/results.ts";
import type { RunResult } from "../records/shown.ts";
import type { StoredRun } from "../records/summary.ts";
import { storedAsShown } from "../records/withheld.ts";
import { asConcluded, judgingStages, verdictConfidence } from "../stages/cascade.ts";
import type { VerdictBy } from "../stages/judgement.ts";
import { verdictBy } from "../stages/judgement.ts";
import { chosenIn, scorecardsIn, standardOf } from "../stages/verdicts.ts";
import type { Correction, Decision } from "../store/decisions.ts";
import { duplicateKeys } from "../store/duplicates.ts";
import { findResult, isSuperseded, type Listed } from "../store/results.ts";
import { valuesOf } from "./columns.ts";
import { correctionsOf } from "./corrections.ts";
import { ambiguousIn } from "./evidence.ts";
import { nameIn } from "./names.ts";
import type { Table } from "./open-table.ts";

/** If each of thousands of like items listed all the others, the table would grow with the square of their number. */
const MOST_DUPLICATES = 20;

export interface ResultRow
  extends Pick<
    RunResult,
    | "run"
    | "key"
    | "status"
    | "error"
    | "started"
    | "disputed"
    | "findings"
    | "degraded"
    | "gaps"
    | "fallback"
    | "models"
    | "withheld"
  > {
  /** The item's key, without the folder that all the job's files are in. In a job without items, it is the run's inputs. */
  name: string | null;
  /** The value of the first field in `choices`. */
  verdict: string | null;
  /** The total and the `scores` come from the first scorecard. */
  total: number | null;
  scores: Record<string, number>;
  /** The probability of the verdict, or null if the model gave no probabilities and there were no votes. */
  confidence: number | null;
  /** Whether the confidence reaches the threshold that the job has learned by now. It is null in a job without `trust`. */
  sure: boolean | null;
  /** The stage and the model that gave the verdict, and the person who approved it because it was not sure. */
  verdictBy: VerdictBy | null;
  /** Each field that has a fixed set of values, by a path such as "triage.priority". */
  choices: Record<string, string>;
  /** The value in each of the table's columns, by the column's name. It is null where this result has none. */
  values: Record<string, unknown>;
  /** People's own values that differ from the model's, by a path such as "total" or "lines.0.amount". */
  corrections: Record<string, Correction>;
  /** The values whose spelling in the item has two meanings, by a path such as "issued" or "lines.0.amount". */
  ambiguous: string[];
  /** The keys of up to 20 other items that have the same `same`, or nearly the same words. */
  duplicates: string[];
  /** Whether the rubric, the schema or the job's knowledge has changed since this result was made. */
  outdated: boolean;
  /** Whether a later item has the same key, as when a file was edited after it had been scored. */
  superseded: boolean;
  /** The newest decision that a person has made on this result. */
  decision: Decision | null;
  /** How many decisions have been made on it. */
  timesDecided: number;
}

/** A row, with what only some of its readers need. */
export interface Entry {
  row: ResultRow;
  /** The decisions that people have made, oldest first. */
  decisions: Decision[];
  /** The stages' outputs, which hold the evidence. A run that is not done has none here. */
  stages: Record<string, unknown>;
}

/** `listed` is the row of the run's item. That row may name a later run, or have been erased. */
export async function entryOf(table: Table, whole: StoredRun, listed: Listed | undefined): Promise<Entry> {
  const stored = storedAsShown(whole);
  const { database, job, columns } = table;
  const { run, key, status, error, started, fallback, models, withheld } = headingOf(stored);
  const { disputed, findings, degraded, gaps, ...produce } = produceOf(stored.summary);
  const isDone = status === "done";
  const [stages, output] = isDone ? [asConcluded(job, produce.stages), produce.output] : [{}, null];
  const card = scorecardsIn(job, stages)[0]?.[1];
  const choices = isDone ? chosenIn(job, stages) : {};
  // The stored verdict and total are those by which the table is filtered and sorted.
  const own = isDone && listed?.run === run && listed.doneIn > 0 ? listed : undefined;
  const superseded = !!listed && key !== null && (await isSuperseded(database, listed));
  const decisions = listed?.decisions ?? [];
  const { subject } = stored.summary;
  const values = valuesOf(columns, { stages, output, cells: subject?.fields ?? {} });
  const row: ResultRow = {
    ...{ run, key, status, error, started, disputed, findings, degraded, gaps, fallback, models, withheld },
    name: subject ? nameIn(job, subject) : await aboutOf(database, stored),
    verdict: own ? own.verdict : Object.values(choices)[0] || null,
    total: own ? own.total : (card?.total ?? null),
    scores: Object.fromEntries(Object.entries(card?.scores ?? {}).map(([id, { score }]) => [id, score])),
    confidence: verdictConfidence(job, stages[judgingStages(job)[0]?.name ?? ""]),
    sure: own ? table.isSure(own) : null,
    verdictBy: isDone ? verdictBy(job, stored.summary.progress) : null,
    choices,
    values,
    corrections: isDone ? correctionsOf(columns, values, listed?.corrections ?? {}) : {},
    ambiguous: ambiguousIn(columns, stages),
    duplicates:
      listed && !superseded && !withheld ? await duplicateKeys(database, listed, MOST_DUPLICATES) : [],
    outdated: !!own && own.standard !== standardOf(job),
    superseded,
    decision: decisions.at(-1) ?? null,
    timesDecided: decisions.length,
  };
  return { row, decisions, stages };
}

/** Returns the keys of the duplicates of the item whose first run was `origin`. */
export async function duplicatesOf({ database }: Table, origin: string): Promise<string[]> {
  const listed = await findResult(database, origin);
  return listed && !(await isSuperseded(database, listed))
    ? duplicateKeys(database, listed, MOST_DUPLICATES)
    : [];
}
