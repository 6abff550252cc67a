// A judge scores real results, with no reference answers. Its scores need quotes, like any other.
import { askAside } from "../agent/aside.ts";
import { fenced } from "../agent/words.ts";
import { citeFor, citingOf } from "../checks/citing.ts";
import { type Scorecard, scorecardContract } from "../checks/scorecard.ts";
import { plainDocument } from "../documents/document.ts";
import type { Job, Rubric } from "../harness/harness.ts";
import { Problems } from "../harness/problems.ts";
import { readRubric } from "../harness/rubric.ts";
import { print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { requireRun } from "../records/results.ts";
import type { StoredRun, Summary } from "../records/summary.ts";
import { LOOKED_AT, sceneOfRun } from "../rehearsal/past.ts";
import { findJob } from "../runs/find-job.ts";
import type { RunContext } from "../runtime/runtime.ts";
import { profileFor } from "../stages/scoring/method.ts";
import { asWritten } from "../stages/verdicts.ts";
import { hashOf } from "../store/ids.ts";
import { doneRuns, shownRunsOfJob } from "../store/runs.ts";
import {
  chanceOfShift,
  type Difference,
  type Estimate,
  LEVEL,
  mean,
  passRate,
  shuffled,
} from "./statistics.ts";
import * as words from "./words.ts";

/** How many earlier points the newest is held against. */
const BASELINE = 5;
/** The trend is made from the outputs of this many earlier runs of `monitor`. */
const POINTS = 60;

export interface Judgement {
  run: string;
  key: string | null;
  /** It runs from 0 for the rubric's lowest total to 1 for its highest, and is null if the judge gave no valid answer. */
  quality: number | null;
  /** The judge's reason for each criterion that it marked down, or else the reason why there is no score. */
  remarks: string[];
}

/** One look at the runs that had ended since the look before. */
export interface Point {
  /** ISO 8601. */
  at: string;
  ended: number;
  /** How many of the runs that ended were blocked or had failed. */
  unfinished: number;
  judged: Judgement[];
  quality: Estimate | null;
  /** The harness versions and the models that the sampled runs had. */
  versions: string[];
  models: string[];
  /** Stands for the rubric and the judge's model. Only points that share it can be compared. */
  standard: string;
}

export interface MonitorReport extends Point {
  /** How the quality compares with that of the earlier points with the same standard. */
  change: Difference["change"];
  /** The earlier points and this one, oldest first. */
  trend: (Omit<Point, "judged"> & { judged: number })[];
}

export async function runMonitor(scope: Scope, context: RunContext<"monitor">): Promise<MonitorReport> {
  const { database, events, harness, run } = context;
  const job = findJob(harness, run.name);
  const { looks, ids, ...counts } = await scope.step("sample", { effect: "none" }, () => drawSample(context));
  const earlier: Point[] = [];
  for (const id of looks) {
    const { change, trend, ...point } = (await requireRun(database, id)).summary.output as MonitorReport;
    earlier.push(point);
  }
  const sample = await Promise.all(ids.map((id) => requireRun(database, id)));
  const rubric = job.monitor.rubric ?? readRubric({ path: "", text: words.QUALITY }, new Problems());
  const judged: Judgement[] = [];
  for (const real of sample) {
    const key = real.summary.subject?.key ?? null;
    judged.push({ run: real.id, key, ...(await judge(scope, context, job, rubric, real)) });
    events.tell({
      type: "rehearsal",
      run: run.id,
      done: judged.length,
      total: ids.length,
      label: key ?? real.id,
    });
  }

  const qualities = qualitiesOf(judged);
  // If this look ended as done, the next would start after these runs, and they would never be judged.
  if (judged[0] && qualities.length === 0)
    throw new Blocked(`The judge scored none of the runs. ${judged[0].remarks[0]}`);
  const judgeModels = context.modelsFor(harness.defaultAgent);
  const point: Point = {
    ...counts,
    judged,
    quality: qualities.length > 0 ? passRate(qualities.map((quality) => [quality])) : null,
    versions: [...new Set(sample.map(({ version }) => version))],
    models: [...new Set(sample.flatMap(({ summary }) => summary.spend.models))],
    standard: hashOf(JSON.stringify([asWritten(rubric), judgeModels])).slice(0, 8),
  };
  const usual = earlier
    .filter(({ standard, quality }) => quality && standard === point.standard)
    .slice(-BASELINE)
    .flatMap((each) => qualitiesOf(each.judged));
  const hasShifted = chanceOfShift([usual], [qualities]) < LEVEL;
  return {
    ...point,
    change: !hasShifted ? "none" : mean(qualities) > mean(usual) ? "up" : "down",
    trend: [...earlier, point]
      .filter((each) => each.ended > 0)
      .map((each) => ({ ...each, judged: qualitiesOf(each.judged).length })),
  };
}

/** Returns the earlier looks, oldest first, and a sample of the runs that have ended since the last of them. */
async function drawSample({
  database,
  run,
  input,
}: RunContext<"monitor">): Promise<
  Pick<Point, "at" | "ended" | "unfinished"> & { ids: string[]; looks: string[] }
> {
  const now = Date.now();
  const looks = await doneRuns<Summary>(database, "monitor", run.name, POINTS);
  const since = looks[0] ? Date.parse((looks[0].summary.output as Point).at) : 0;
  const ended = (await shownRunsOfJob<Summary>(database, run.name, LOOKED_AT)).filter(
    ({ status, ended }) =>
      ["done", "blocked", "failed"].includes(status) && ended !== null && since < ended && ended <= now,
  );
  const done = ended.flatMap(({ id, status }) => (status === "done" ? id : []));
  return {
    at: new Date(now).toISOString(),
    ended: ended.length,
    unfinished: ended.length - done.length,
    ids: shuffled(done, run.id).slice(0, input.request.sample).sort(),
    looks: looks.map(({ id }) => id).reverse(),
  };
}

function qualitiesOf(judged: Judgement[]): number[] {
  return judged.flatMap(({ quality }) => quality ?? []);
}

async function judge(
  scope: Scope,
  setting: RunContext,
  job: Job,
  rubric: Rubric,
  real: StoredRun,
): Promise<Pick<Judgement, "quality" | "remarks">> {
  const cite = citeFor(await profileFor(setting.harness.defaultAgent, setting));
  const record = words.record(await sceneOfRun(setting, real), print(real.summary.output));
  const citing = citingOf(cite, plainDocument(record));
  const { schema, guide, check } = scorecardContract(rubric, citing);
  try {
    const { total, scores } = await askAside<unknown, Scorecard>(scope, setting, {
      name: "monitor",
      instructions: words.monitoring(job, rubric, guide),
      prompt: fenced("item", undefined, citing.show()),
      schema,
      check,
    });
    const totalAt = (level: 0 | -1): number =>
      rubric.criteria.reduce((sum, { levels, weight }) => sum + weight * (levels.at(level) ?? 0), 0);
    return {
      quality: (total - totalAt(0)) / (totalAt(-1) - totalAt(0) || 1),
      remarks: rubric.criteria.flatMap(({ id, title, levels }) =>
        scores[id]?.score === levels.at(-1) ? [] : `${title}, ${scores[id]?.score}: ${scores[id]?.reason}`,
      ),
    };
  } catch (error) {
    if (error instanceof Blocked) return { quality: null, remarks: [error.message] };
    throw error;
  }
}
