// The evidence is a job's blind decisions, each beside what today's stages said of its item.
import type { Job } from "../harness/harness.ts";
import { basisOf, judgingStages } from "../stages/cascade.ts";
import type { Sql } from "../store/database.ts";
import type { Decision } from "../store/decisions.ts";
import { hashOf } from "../store/ids.ts";
import { type DecidedRow, decidedRows, type Opinion } from "../store/opinions.ts";
import type { DatedCase, Standing } from "./standing.ts";

export interface Checked {
  row: DecidedRow;
  /** The newest of the row's blind decisions. */
  decision: Decision;
}

/** A judge is one model at one stage, with one wording of all that it is told. */
export interface Judge {
  id: string;
  /** Its stage's place among the job's judging stages. */
  place: number;
  model: string;
}

export type Standings = Record<string, Standing | undefined>;

/** Oldest first. The decisions of one table share a time, and are shuffled so that its sorting cannot look like a trend. */
export async function blindDecisions(sql: Sql, job: string): Promise<Checked[]> {
  const checked = (await decidedRows(sql, job)).flatMap((row) => {
    const decision = row.decisions.findLast(({ blind }) => blind);
    return decision ? { row, decision, order: decision.at + hashOf(row.origin) } : [];
  });
  return checked.sort((a, b) => (a.order < b.order ? -1 : 1));
}

/** Returns the judges of today's harness that have judged any of these rows, those of the first stage first. */
export function judgesIn(job: Job, rows: Pick<DecidedRow, "opinions">[]): Judge[] {
  const opinions = new Map(rows.flatMap((row) => Object.entries(row.opinions)));
  return judgingStages(job).flatMap((stage, place) =>
    [...opinions].flatMap(([id, { basis, model }]) =>
      basis === basisOf(job, stage) ? { id, place, model } : [],
    ),
  );
}

export function reaches(standings: Standings, judge: string, confidence: number | null): boolean {
  const threshold = standings[judge]?.threshold ?? null;
  return threshold !== null && confidence !== null && confidence >= threshold;
}

/** A later stage of a cascade is measured only on the items of which the `earlier` judges are not sure. */
export function casesOf(
  judge: Judge,
  checked: Checked[],
  earlier: Judge[],
  standings: Standings,
): DatedCase[] {
  return checked.flatMap(({ row: { opinions }, decision }) => {
    const { confidence = null, verdict, isFitted }: Partial<Opinion> = opinions[judge.id] ?? {};
    const isSettled = earlier.some(({ id }) => reaches(standings, id, opinions[id]?.confidence ?? null));
    if (confidence === null || isFitted || isSettled) return [];
    return { confidence, matches: verdict === decision.verdict, at: decision.at };
  });
}
