// Each row of results keeps what every judge has said of its item, so that people's decisions can be held against that.
import { type Sql, textsOf } from "./database.ts";
import { type Decision, sayingsIn } from "./decisions.ts";
import { stampEvidence } from "./links.ts";

/** What one model said at one stage, before any review. It is part of the store's format. */
export interface Opinion {
  /** A hash of all that the model was told, apart from the item. */
  basis: string;
  model: string;
  verdict: string | null;
  confidence: number | null;
  /** The verdict with which that run ended, which a review or a later stage may have changed. */
  outcome: string | null;
  /** A correction had been fitted to this item's decision before this was said, so it proves nothing. */
  isFitted?: true;
  /** A person has calibrated the job on this answer. */
  isCalibrated?: true;
}

export interface DecidedRow {
  origin: string;
  run: string;
  standard: string;
  verdict: string;
  decisions: Decision[];
  /** Whether a correction has been fitted to its decision. */
  isFitted: boolean;
  /** What each judge has said of the item, by the judge's id. */
  opinions: Record<string, Opinion>;
}

/** A judge's first opinion is the one that is kept, or scoring only its mistakes again would flatter it. */
export async function addOpinions(sql: Sql, origin: string, given: DecidedRow["opinions"]): Promise<void> {
  const [row] = await sql.query<{ job: string; decision: string; opinions: string; fitted: number }>(
    "SELECT job, decision, opinions, fitted FROM results WHERE origin = ?",
    origin,
  );
  if (!row) return;
  const opinions: DecidedRow["opinions"] = JSON.parse(row.opinions);
  // A rule that was written to put this item right earns nothing by doing so. To leave the item out would flatter the
  // rule just as much, since it was picked for being wrong. So it goes on counting with the verdict that it had.
  const outcome = Object.values(opinions).find(({ isCalibrated }) => isCalibrated)?.outcome;
  for (const [judge, opinion] of Object.entries(given))
    opinions[judge] ??= {
      ...opinion,
      ...(outcome !== undefined && { verdict: outcome, outcome }),
      ...(row.fitted === 1 && { isFitted: true }),
    };
  await sql.query("UPDATE results SET opinions = ? WHERE origin = ?", JSON.stringify(opinions), origin);
  if (row.decision !== "") await stampEvidence(sql, row.job);
}

export async function decidedRows(sql: Sql, job: string): Promise<DecidedRow[]> {
  const rows = await sql.query<Record<Exclude<keyof DecidedRow, "isFitted">, string> & { fitted: number }>(
    "SELECT origin, run, standard, verdict, decisions, opinions, fitted FROM results WHERE job = ? AND decision > ''",
    job,
  );
  return rows.map(({ fitted, ...row }) => ({
    ...row,
    isFitted: fitted === 1,
    decisions: sayingsIn(row.decisions).decisions,
    opinions: JSON.parse(row.opinions),
  }));
}

/** Returns the opinions of the job's newest results, newest first. */
export async function latestOpinions(
  sql: Sql,
  job: string,
  limit: number,
): Promise<Pick<DecidedRow, "opinions">[]> {
  const statement = "SELECT opinions FROM results WHERE job = ? AND done_in > 0 ORDER BY run DESC LIMIT ?";
  return (await textsOf(sql, statement, job, limit)).map((text) => ({ opinions: JSON.parse(text) }));
}

/** Counts the results that this judge has given and that may be shown. With `least`, only those so confident. */
export async function countJudged(sql: Sql, job: string, judge: string, least?: number): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    `SELECT COUNT(*) AS count FROM results
     WHERE job = ? AND judge = ? AND done_in > 0 AND withheld = 0 AND COALESCE(confidence, -1) >= ?`,
    ...[job, judge, least ?? -1],
  );
  return row?.count ?? 0;
}

/** Notes that a correction has been fitted to these rows' decisions. */
export async function markFitted(sql: Sql, origins: string[]): Promise<void> {
  for (const origin of origins) await sql.query("UPDATE results SET fitted = 1 WHERE origin = ?", origin);
}

/** Notes that a person is calibrating the job on this row's result. */
export async function markCalibrated(sql: Sql, origin: string): Promise<void> {
  const statement = "SELECT judge, opinions FROM results WHERE origin = ?";
  for (const row of await sql.query<{ judge: string; opinions: string }>(statement, origin)) {
    const opinions: DecidedRow["opinions"] = JSON.parse(row.opinions);
    const disputed = opinions[row.judge] ?? Object.values(opinions).at(-1);
    if (disputed) disputed.isCalibrated = true;
    await sql.query("UPDATE results SET opinions = ? WHERE origin = ?", JSON.stringify(opinions), origin);
  }
}
