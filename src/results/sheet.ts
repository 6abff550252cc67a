// A sheet shows one result beside its item's text.

import type { Proven } from "../checks/fields/prove.ts";
import { type Scorecard, totalled } from "../checks/scorecard.ts";
import type { Document } from "../documents/document.ts";
import { contentOf } from "../documents/item.ts";
import type { Job } from "../harness/harness.ts";
import { notFound } from "../harness/pitwall-error.ts";
import { itemResultOf, runOfRow } from "../records/results.ts";
import { readItem } from "../records/run-input.ts";
import { hasStages } from "../records/summary.ts";
import { storedAsShown } from "../records/withheld.ts";
import { findJob } from "../runs/find-job.ts";
import { namedRun } from "../runs/result-of.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { asConcluded, judgingStages } from "../stages/cascade.ts";
import { scorecardsIn } from "../stages/verdicts.ts";
import type { Decision } from "../store/decisions.ts";
import { findResult } from "../store/results.ts";
import { type Column, isVerdict, verdictChoices } from "../table/columns.ts";
import { evidenceIn, pathOf } from "../table/evidence.ts";
import { openTable, type Table } from "../table/open-table.ts";
import { entryOf, type ResultRow } from "../table/table.ts";
import { isReplaced } from "./listed.ts";
import { isRemovable } from "./remove-unreadable.ts";

export interface StageCard {
  stage: string;
  card: Scorecard;
  /** The highest level of each criterion. */
  most: Record<string, number>;
  /** What the rubric makes of the scores with people's corrections in their places, if there are any. */
  corrected: Pick<Scorecard, "total" | "verdict"> | null;
}

export interface Sheet extends ResultRow {
  job: string;
  /** The item's text, as the models were given it. */
  source: Document | null;
  scorecards: StageCard[];
  /** The columns of `values`. The one with `isVerdict` repeats the result's verdict. */
  columns: (Column & { isVerdict: boolean })[];
  /** The quote for each field's value, by a path such as "total" or "lines.0.amount". */
  evidence: Record<string, Proven["evidence"]>;
  output: unknown;
  followups: string[];
  /** The verdicts that a person may choose from. If the list is empty, any word is allowed. */
  verdicts: string[];
  /** The decisions that people have made, oldest first. */
  decisions: Decision[];
  /** Whether the result of a later run has replaced this one in the job's table. */
  replaced: boolean;
  /** The run that the item's row names now, or null if it has no row. */
  current: string | null;
  /** Whether this is a file that could not be read, and may be taken out of the table. */
  removable: boolean;
}

export async function sheetOf(runtime: Runtime, id: string): Promise<Sheet> {
  const found = await namedRun(runtime.store, id);
  const { database } = await runtime.store.open();
  if (!hasStages(found)) throw notFound(`Run ${id} is no result of a job.`);
  const own = findJob(await runtime.harnesses.version(database, found.version), found.name);
  const job = (await runtime.harnesses.today()).harness.jobs.get(found.name) ?? own;
  const table = await openTable(database, job);
  const row = await findResult(database, found.origin);
  const stored = storedAsShown(row?.run === id ? await runOfRow(database, row) : found);

  const { stages, output, followups } = itemResultOf(stored);
  const item = await readItem(database, stored);
  const content = item && contentOf(item);
  const entry = await entryOf(table, stored, row);
  return {
    ...entry.row,
    ...{ job: job.name, output, followups },
    source: content?.ok ? content.value : null,
    scorecards: cardsOf(own, stages, table, entry.row),
    columns: table.columns.map((column) => ({ ...column, isVerdict: isVerdict(job, column) })),
    evidence: Object.fromEntries(
      evidenceIn(table.columns, entry.stages).flatMap((each) =>
        each.column.source === "field" ? each.quotes.map((quote) => [pathOf(each), quote]) : [],
      ),
    ),
    verdicts: verdictChoices(job),
    decisions: entry.decisions,
    replaced: isReplaced(row, id),
    current: row?.run ?? null,
    removable: row?.run === id && isRemovable(job, row, stored.status, item),
  };
}

/** `own` is the job as it was when the result was made. */
function cardsOf(
  own: Job,
  stages: Record<string, unknown>,
  { columns }: Table,
  { corrections }: ResultRow,
): StageCard[] {
  const later = judgingStages(own)
    .slice(1)
    .map(({ name }) => name);
  return scorecardsIn(own, asConcluded(own, stages)).flatMap(([stage, card]) => {
    if (later.includes(stage)) return [];
    const owes = own.stages.find(({ name }) => name === stage)?.owes;
    if (owes?.kind !== "scorecard") return [];
    const most = Object.fromEntries(owes.rubric.criteria.map(({ id, levels }) => [id, levels.at(-1) ?? 0]));
    const changed = columns.flatMap(({ name, key, source, stage: of }) => {
      const [given, score] = [card.scores[key], corrections[name]?.value];
      const isChanged = source === "criterion" && of === stage && given && typeof score === "number";
      return isChanged ? [[key, { ...given, score }] as const] : [];
    });
    const { total, verdict } = totalled(owes.rubric, { ...card.scores, ...Object.fromEntries(changed) }, {});
    return { stage, card, most, corrected: changed.length > 0 ? { total, verdict } : null };
  });
}
