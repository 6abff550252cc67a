// How often a job's verdicts have matched people's blind decisions, and which of its results are therefore sure.
import { type Estimate, passRate } from "../evals/statistics.ts";
import type { Job } from "../harness/harness.ts";
import { judgingStages } from "../stages/cascade.ts";
import { choicesOfJob, standardOf } from "../stages/verdicts.ts";
import type { Database } from "../store/database.ts";
import { countJudged, type DecidedRow, decidedRows, latestOpinions } from "../store/opinions.ts";
import { countChecks } from "../store/withheld.ts";
import {
  blindDecisions,
  type Checked,
  casesOf,
  type Judge,
  judgesIn,
  reaches,
  type Standings,
} from "../trust/evidence.ts";
import { standingsOf, termsOf } from "../trust/learned.ts";
import { countedIn, type Standing } from "../trust/standing.ts";
import { type Case, decisionsNeeded } from "../trust/threshold.ts";

/** The model in use is looked for among this many of the newest results. */
const LATEST = 200;
const POINTS = 20;

export interface AgreementReport {
  /** How many blind decisions there are on results of today's rubric, prompt and model. */
  decided: number;
  /** How many of those the verdict matched. */
  agreed: number;
  /** The rate of agreement, with its 95% interval. */
  interval: Estimate;
  /** How often each verdict met each blind decision: first by the model's verdict, then by the person's. */
  table: Record<string, Record<string, number>>;
  /** The confidence from which a result is sure, or null. In a cascade, it is that of the first stage. */
  threshold: number | null;
  /** The share of results that are sure. */
  sure: number;
  /** About how many more blind decisions would give a threshold: 0 once there is one, and null if no number is likely to. */
  needed: number | null;
  /** The share of sure results that are promised to match, or null in a job without `trust`. */
  agree: number | null;
  /** The decisions that were made in sight of the verdict. They do not count towards the threshold. */
  sighted: { decided: number; agreed: number };
  /** How many blind decisions are on results of another rubric, prompt or model. A rehearsal makes them count again. */
  outdated: number;
  /** How many blind decisions cannot count, because the correction in use may have been fitted to them. */
  fitted: number;
  /** How many blind checks wait in the inbox. */
  waiting: number;
  /** One entry for each stage that gives the verdict. There are several in a cascade. */
  stages: StageAgreement[];
  /** What came of the option `fit`, in a sentence, or null without that option. */
  fit: string | null;
}

export interface StageAgreement {
  stage: string;
  /** It is null until a model has answered at this stage. */
  model: string | null;
  /** How many blind decisions its threshold is learned from. Each is on a verdict that has a confidence. */
  decided: number;
  threshold: number | null;
  /** For some confidences: the share of those decided items that reach it, and how many of these matched. */
  curve: { confidence: number; share: number; agreement: number }[];
  /** The checks that contradicted its last threshold, until it has earned another. */
  withdrawn: NonNullable<Standing["withdrawn"]> | null;
}

/** `model` is the one that replaces the harness's own, if any. Otherwise a stage's model is the one that it used last. */
export async function agreementOf(database: Database, job: Job, model?: string): Promise<AgreementReport> {
  const standings = await standingsOf(database, job);
  const checked = await blindDecisions(database, job.name);
  const judges = await judgesInUse(database, job, checked, model);
  const counted = checked.flatMap(({ row, decision }) => {
    const verdict = verdictOf(job, judges, row);
    return verdict === undefined ? [] : { row, verdict: verdict ?? "", decision: decision.verdict };
  });
  const usable = counted.filter(({ row }) => !judges.some(({ id }) => row.opinions[id]?.isFitted));
  const outdated = checked.filter(({ row }) => !row.isFitted && verdictOf(job, judges, row) === undefined);
  const sighted = (await decidedRows(database, job.name)).filter(
    ({ decisions }) => !decisions.some(({ blind }) => blind),
  );

  const cases = judgingStages(job).map((_, place) => {
    const judge = judges.find((each) => each.place === place);
    const standing = (judge && standings[judge.id]) || { threshold: null };
    const earlier = judges.filter((each) => each.place < place);
    return {
      judge,
      standing,
      own: judge ? countedIn(standing, casesOf(judge, checked, earlier, standings)) : [],
    };
  });
  const [first] = cases;
  const threshold = first?.standing.threshold ?? null;
  const lacksConfidence =
    usable.length > 0 &&
    !usable.some(({ row }) => typeof row.opinions[first?.judge?.id ?? ""]?.confidence === "number");
  const { trust } = job;
  return {
    decided: usable.length,
    agreed: usable.filter(({ verdict, decision }) => verdict === decision).length,
    interval: passRate(usable.map(({ verdict, decision }) => [verdict === decision])),
    table: tableOf(choicesOfJob(job)[0]?.[1] ?? [], usable),
    threshold,
    sure: await shareThatIsSure(
      database,
      job,
      judges,
      standings,
      usable.map(({ row }) => row),
    ),
    needed:
      threshold !== null
        ? 0
        : trust && first && !lacksConfidence
          ? decisionsNeeded(first.own, first.standing.starts, termsOf(job, trust.agree))
          : null,
    agree: trust?.agree ?? null,
    sighted: {
      decided: sighted.length,
      agreed: sighted.filter(({ verdict, decisions }) => verdict === decisions.at(-1)?.verdict).length,
    },
    outdated: outdated.length,
    fitted: checked.length - outdated.length - usable.length,
    waiting: trust ? await countChecks(database, job.name) : 0,
    stages: judgingStages(job).map(({ name }, place) => {
      const { judge, standing, own = [] } = cases[place] ?? {};
      return {
        ...{
          stage: name,
          model: judge?.model ?? null,
          decided: own.length,
          threshold: standing?.threshold ?? null,
        },
        curve: curveOf(own, standing?.threshold),
        withdrawn: standing?.withdrawn ?? null,
      };
    }),
    fit: null,
  };
}

/** Returns at most one judge for each stage. */
async function judgesInUse(
  database: Database,
  job: Job,
  checked: Checked[],
  model: string | undefined,
): Promise<Judge[]> {
  const rows = [
    ...(await latestOpinions(database, job.name, LATEST)),
    ...checked.toReversed().map(({ row }) => row),
  ];
  const all = judgesIn(job, rows).filter((judge) => model === undefined || judge.model === model);
  return all.filter((judge) => all.find(({ place }) => place === judge.place) === judge);
}

/** Returns undefined if today's judges have not seen the item. Release 0.1.0 kept no opinions, so there the rubric decides. */
function verdictOf(
  job: Job,
  judges: Judge[],
  { opinions, standard, verdict }: DecidedRow,
): string | null | undefined {
  if (Object.keys(opinions).length === 0)
    return standard === standardOf(job) && verdict !== "" ? verdict : undefined;
  return judges.flatMap(({ id }) => opinions[id] ?? []).at(-1)?.outcome;
}

function tableOf(
  verdicts: string[],
  pairs: { verdict: string; decision: string }[],
): AgreementReport["table"] {
  const names = [...new Set([...verdicts, ...pairs.flatMap(({ verdict, decision }) => [verdict, decision])])];
  const rowOf = (given: string): [string, number][] =>
    names.map((name) => [
      name,
      pairs.filter(({ verdict, decision }) => verdict === given && decision === name).length,
    ]);
  return Object.fromEntries(names.map((given) => [given, Object.fromEntries(rowOf(given))]));
}

/** Just after a rehearsal, today's judges have given no real result, so the decided items stand in. */
async function shareThatIsSure(
  database: Database,
  job: Job,
  judges: Judge[],
  standings: Standings,
  decided: DecidedRow[],
): Promise<number> {
  let [sure, all] = [0, 0];
  for (const { id } of judges) {
    const threshold = standings[id]?.threshold ?? null;
    all += await countJudged(database, job.name, id);
    if (threshold !== null) sure += await countJudged(database, job.name, id, threshold);
  }
  if (all > 0) return sure / all;
  const isSure = ({ opinions }: DecidedRow): boolean =>
    judges.some(({ id }) => reaches(standings, id, opinions[id]?.confidence ?? null));
  return decided.filter(isSure).length / Math.max(decided.length, 1);
}

function curveOf(cases: Case[], threshold: number | null | undefined): StageAgreement["curve"] {
  const falling = cases.map(({ confidence }) => confidence).sort((a, b) => b - a);
  const steps = Array.from(
    { length: POINTS },
    (_, step) => falling[Math.ceil(((step + 1) * falling.length) / POINTS) - 1],
  );
  const confidences = [...new Set([...steps, threshold].flatMap((each) => each ?? []))].sort((a, b) => b - a);
  return confidences.flatMap((confidence) => {
    const own = cases.filter((each) => each.confidence >= confidence);
    const agreement = own.filter(({ matches }) => matches).length / own.length;
    return own.length > 0 ? { confidence, share: own.length / cases.length, agreement } : [];
  });
}
