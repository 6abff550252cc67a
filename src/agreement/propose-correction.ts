// From people's own scores or verdicts to a proposal: a correction for the model's lean, or new bands.
import type { Scorecard } from "../checks/scorecard.ts";
import { pairedDifference } from "../evals/statistics.ts";
import type { Job, Owed, Rubric, Stage } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { runOfRow } from "../records/results.ts";
import { proposerFor } from "../runs/proposer-for.ts";
import type { RunContext } from "../runtime/runtime.ts";
import { asConcluded, basisOf, judgingStages } from "../stages/cascade.ts";
import type { Sql } from "../store/database.ts";
import { hashOf } from "../store/ids.ts";
import { markFitted } from "../store/opinions.ts";
import { selectResults } from "../store/results.ts";
import { columnsOf } from "../table/columns.ts";
import {
  type Corrections,
  fitBands,
  fitFavour,
  fitRegrade,
  type Gain,
  gainOfBands,
  gainOfScores,
  type Scored,
  type Totalled,
} from "./fit.ts";
import { withSettings } from "./with-settings.ts";

const FEWEST = 5;
/** A blind decision that is used here can no longer vouch for a threshold, so the rest are left for that. */
const MOST_BLIND = 30;
const MOST = 200;
/** A gain must be one that chance would give at most this often. */
const BY_CHANCE = 0.1;

interface Example {
  origin: string;
  model: string;
  isBlind: boolean;
  scored: Scored;
  totalled: Totalled | undefined;
}

interface Fitted {
  what: "scores" | "verdicts";
  origins: string[];
  gain: Gain;
  title: string;
  reason: string;
  /** What to set in the rubric's front matter. */
  settings: [path: string[], value: unknown][];
}

/** Returns a sentence that says what came of it. */
export async function proposeCorrection(scope: Scope, context: RunContext, job: Job): Promise<string> {
  const outcomes: string[] = [];
  for (const stage of judgingStages(job)) {
    if (stage.owes.kind !== "scorecard")
      return "Only the scores of a rubric can be corrected, and this job's verdict comes from none.";
    const { owes } = stage;
    const outcome = await scope.child(stage.name, (inner) =>
      proposeFor(inner, context, job, { ...stage, owes }, basisOf(job, stage)),
    );
    outcomes.push(judgingStages(job).length > 1 ? `At the stage ${stage.name}: ${outcome}` : outcome);
  }
  return outcomes.join(" ");
}

type Scoring = Stage & { owes: Owed & { kind: "scorecard" } };

async function proposeFor(
  scope: Scope,
  context: RunContext,
  job: Job,
  stage: Scoring,
  basis: string,
): Promise<string> {
  const { rubric, file } = stage.owes;
  const tried = await scope.step("fit", { effect: "none" }, async () =>
    fitsTo(await examplesOf(context.database, job, stage, basis), rubric),
  );
  const fitted = tried.find(({ gain }) => isGain(gain));
  if (tried.length === 0)
    return `Nothing is proposed. A fit needs your own scores or decisions on at least ${FEWEST} results of today's rubric, prompt and model.`;
  if (!fitted)
    return `Nothing is proposed, because no fit did clearly better on items that it had not been fitted to. ${tried.map(describeGain).at(0)}`;

  const proposer = await proposerFor(context);
  const before = await scope.step("rubric", { effect: "none" }, () => proposer.read(file));
  await scope.step("spend", { effect: "repeatable" }, () =>
    context.lease.write((sql) => markFitted(sql, fitted.origins)),
  );
  const offered = await proposer.offer(scope, {
    ...{ origin: "agreement", title: fitted.title, reason: fitted.reason },
    evidence: `${describeGain(fitted)} Each item was tried with a fit to the others alone. No earlier result is altered. If you accept, nothing is sure until other blind decisions have earned that.`,
    changes: [{ path: file, before, text: withSettings(before ?? "", fitted.settings) }],
  });
  return offered.ok
    ? `${describeGain(fitted)} Proposal ${offered.value} waits for you. Nothing has changed yet.`
    : `The correction cannot be proposed. ${offered.problem}`;
}

export function isGain({ before, after, byItem }: Gain): boolean {
  return after < before && pairedDifference(byItem).p / 2 <= BY_CHANCE;
}

function describeGain({ what, origins, gain: { tried, before, after } }: Fitted): string {
  return `Of your ${tried} ${what} on ${origins.length} items, the model's differed in ${before}. With the fit, ${after} would differ.`;
}

/** Returns each fit for which there are enough examples, the best sort first. */
function fitsTo(all: Example[], { criteria, verdicts }: Rubric): Fitted[] {
  const model = all[0]?.model ?? "";
  const own = all.filter((example) => example.model === model);
  const fits: Fitted[] = [];
  const hasOwnScores = own.some(({ scored }) =>
    Object.values(scored).some(({ counted, theirs }) => counted !== theirs),
  );
  const withScores = chosenAmong(own.filter(({ scored }) => hasOwnScores && Object.keys(scored).length > 0));
  const scored = withScores.map((example) => example.scored);
  const hasShares = scored.some((item) => Object.values(item).some(({ shares }) => shares));
  for (const fitTo of scored.length < FEWEST ? [] : hasShares ? [fitFavour, fitRegrade] : [fitRegrade]) {
    const corrections: Corrections = fitTo(scored, criteria);
    fits.push({
      ...{
        what: "scores",
        origins: withScores.map(({ origin }) => origin),
        gain: gainOfScores(scored, criteria, fitTo),
      },
      title: "Correct the model's lean",
      reason:
        fitTo === fitFavour
          ? `${model} gives some levels more often than you do. A level with a "favour" above 1 will be given more readily, and one below 1 less readily. A score still needs its quote.`
          : `Where ${model} gives some levels, you steadily give others. With "regrade", the level before each colon will count as the one after it. A score still needs its quote.`,
      settings: [[["corrections", model], corrections]],
    });
  }
  const withVerdicts = chosenAmong(own.filter(({ totalled }) => totalled));
  const totals = withVerdicts.flatMap(({ totalled }) => totalled ?? []);
  if (totals.length >= FEWEST)
    fits.push({
      ...{
        what: "verdicts",
        origins: withVerdicts.map(({ origin }) => origin),
        gain: gainOfBands(totals, verdicts),
      },
      title: "Move the bands to where you draw the line",
      reason: "Your decisions part the totals at other places than the rubric's verdicts do.",
      settings: fitBands(totals, verdicts).map(({ name, from }) => [["verdicts", name], from]),
    });
  return fits;
}

/** A decision made in sight of the verdict could never vouch for a threshold, so using it costs nothing. */
function chosenAmong(examples: Example[]): Example[] {
  const mixed = examples.toSorted((a, b) => (hashOf(a.origin) < hashOf(b.origin) ? -1 : 1));
  const blind = mixed.filter(({ isBlind }) => isBlind).slice(0, MOST_BLIND);
  return [...blind, ...mixed.filter(({ isBlind }) => !isBlind)].slice(0, MOST);
}

/** Newest first. */
async function examplesOf(sql: Sql, job: Job, { name, owes }: Scoring, basis: string): Promise<Example[]> {
  const first = judgingStages(job)[0]?.name ?? name;
  const columns = columnsOf(job).filter(({ source, stage }) => source === "criterion" && stage === first);
  const examples: Example[] = [];
  for (const row of await selectResults(
    sql,
    "job = ? AND done_in > 0 AND decisions <> '[]' ORDER BY run DESC LIMIT 2000",
    job.name,
  )) {
    const { judged, outputs, uncorrected } = (await runOfRow(sql, row)).summary.progress;
    const [judgement, card] = [judged?.[name], outputs[name] as Scorecard | null];
    if (!card || judgement?.basis !== basis) continue;
    const [decision, blind] = [row.decisions.at(-1)?.verdict, row.decisions.findLast(({ blind }) => blind)];
    const isBlind = blind !== undefined;
    const shown = asConcluded(job, outputs)[first] as Scorecard;
    // Whoever saw the scores and changed some, or kept the verdict, has let the others stand. Without those, a fit would see only errors.
    const letsStand =
      !isBlind && (decision === shown.verdict || columns.some((column) => row.corrections[column.name]));
    const scored = columns.flatMap(({ name: column, key }) => {
      // After a blind decision, people correct the items that the model got wrong. If a fit used those up, only the
      // matches would be left to vouch for it. So only the scores that came with a blind decision are used.
      const own = blind ? blind.values?.[column] : row.corrections[column]?.value;
      const [score, theirs] = [card.scores[key], own ?? (letsStand ? shown.scores[key]?.score : null)];
      if (
        !score ||
        typeof theirs !== "number" ||
        !owes.rubric.criteria.some(({ id, levels }) => id === key && levels.includes(theirs))
      )
        return [];
      const answer = uncorrected?.[name]?.[key] ?? { given: score.score, canRise: score.quotes.length > 0 };
      return [[key, { ...answer, counted: score.score, theirs }]];
    });
    const total = card.unmet.length > 0 ? Number.NEGATIVE_INFINITY : card.total;
    const totalled = decision === undefined ? undefined : { total, counted: card.verdict, theirs: decision };
    examples.push({
      origin: row.origin,
      model: judgement.model,
      isBlind,
      scored: Object.fromEntries(scored),
      totalled,
    });
  }
  return examples;
}
