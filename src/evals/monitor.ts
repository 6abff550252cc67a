// A judge scores real results, with no reference answers. Its scores need quotes, like any other.
import { askAside } from "../agent/aside.ts";
import type { Setting } from "../agent/setting.ts";
import { citeFor, citingOf } from "../checks/citing.ts";
import { type Scorecard, scorecardContract } from "../checks/scorecard.ts";
import { plainDocument } from "../documents/document.ts";
import type { Job, Rubric } from "../harness/harness.ts";
import { Problems } from "../harness/problems.ts";
import { readRubric } from "../harness/rubric.ts";
import { print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import type { Scene } from "../rehearsal/rehearsal.ts";
import { profileFor } from "../stages/scoring/method.ts";
import { hashOf } from "../store/ids.ts";
import { chanceOfShift, type Difference, type Estimate, LEVEL, mean, passRate } from "./statistics.ts";
import * as words from "./words.ts";

/** How many earlier points the newest is held against. */
const BASELINE = 5;

export interface Sampled {
  run: string;
  key: string | null;
  version: string;
  models: string[];
  output: unknown;
  scene: Scene;
}

export interface Judgement {
  run: string;
  key: string | null;
  /** From 0, the rubric's lowest total, to 1, its highest. Null if the judge gave no valid answer. */
  quality: number | null;
  /** For each criterion that it marked down, why; or why there is no score. */
  remarks: string[];
}

/** One look at the runs that had ended since the look before. */
export interface Point {
  /** ISO 8601. */
  at: string;
  ended: number;
  /** Of those, how many were blocked or failed. */
  unfinished: number;
  judged: Judgement[];
  quality: Estimate | null;
  /** Of the sampled runs. */
  versions: string[];
  models: string[];
  /** Stands for the rubric and the judge's model. Only points that share it can be compared. */
  standard: string;
}

export interface MonitorReport extends Point {
  /** Against the earlier points with the same standard. */
  change: Difference["change"];
  /** Oldest first, and with this one. */
  trend: (Omit<Point, "judged"> & { judged: number })[];
}

export interface Monitoring extends Pick<Point, "at" | "ended" | "unfinished"> {
  setting: Setting;
  job: Job;
  sample: Sampled[];
  /** Oldest first. */
  earlier: Point[];
  progress(label: string): void;
}

export async function monitor(scope: Scope, monitoring: Monitoring): Promise<MonitorReport> {
  const { setting, job, sample, earlier, at, ended, unfinished, progress } = monitoring;
  const rubric = job.monitor.rubric ?? readRubric({ path: "", text: words.QUALITY }, new Problems());
  const judged: Judgement[] = [];
  for (const one of sample) {
    judged.push({ run: one.run, key: one.key, ...(await judge(scope, setting, job, rubric, one)) });
    progress(one.key ?? one.run);
  }
  const qualities = qualitiesOf(judged);
  // Were this a look like any other, these runs would never be judged.
  if (judged[0] && qualities.length === 0)
    throw new Blocked(`The judge scored none of the runs. ${judged[0].remarks[0]}`);
  const point: Point = {
    at,
    ended,
    unfinished,
    judged,
    quality: qualities.length > 0 ? passRate(qualities.map((quality) => [quality])) : null,
    versions: [...new Set(sample.map(({ version }) => version))],
    models: [...new Set(sample.flatMap(({ models }) => models))],
    standard: hashOf(JSON.stringify([rubric, setting.modelsFor(setting.harness.defaultAgent)])).slice(0, 8),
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

function qualitiesOf(judged: Judgement[]): number[] {
  return judged.flatMap(({ quality }) => quality ?? []);
}

async function judge(
  scope: Scope,
  setting: Setting,
  job: Job,
  rubric: Rubric,
  { scene, output }: Sampled,
): Promise<Pick<Judgement, "quality" | "remarks">> {
  const cite = citeFor(await profileFor(setting.harness.defaultAgent, setting));
  const citing = citingOf(cite, plainDocument(words.record(scene, print(output))));
  const { schema, guide, check } = scorecardContract(rubric, citing);
  try {
    const { total, scores } = await askAside<unknown, Scorecard>(scope, setting, {
      name: "monitor",
      instructions: words.monitoring(job, rubric, guide),
      prompt: words.item(citing.shown),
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
