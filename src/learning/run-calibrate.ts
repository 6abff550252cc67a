import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import type { Draft } from "../proposals/proposal.ts";
import { requireRun } from "../records/results.ts";
import { latestRuns, nameOf, sceneOfRun } from "../rehearsal/past.ts";
import { withRehearser } from "../rehearsal/with-rehearser.ts";
import { proposerFor } from "../runs/proposer-for.ts";
import type { Kind, RunContext } from "../runtime/runtime.ts";
import { valueAt, verdictsOf } from "../stages/paths.ts";
import { calibrate, type Feedback } from "./calibrate.ts";
import type { JudgedRun } from "./recheck-verdicts.ts";

export const runCalibrate: Kind<"calibrate">["body"] = (scope, context) =>
  proposeRule(scope, context, context.input.request);

export async function proposeRule(
  scope: Scope,
  context: RunContext,
  request: Feedback,
  replaces?: Draft["replaces"],
): Promise<string> {
  const { harness, lease } = context;
  const job = harness.jobs.get(request.job);
  if (!job) throw new Blocked(`There is no job ${request.job} any more, so it cannot be calibrated.`);
  async function judged(id: string): Promise<JudgedRun> {
    const run = await requireRun(context.database, id);
    return { name: nameOf(run), scene: await sceneOfRun(context, run), stages: run.summary.progress.outputs };
  }
  const target = await judged(request.run);
  const { ids, left } = await scope.step("items", { effect: "none" }, async () => {
    const paths = [...verdictsOf(job).keys()];
    const runs = (await latestRuns(context.database, job.name)).filter(
      (run) =>
        nameOf(run) !== target.name &&
        paths.some((path) => valueAt({ stages: run.summary.progress.outputs }, path) !== undefined),
    );
    return {
      ids: runs.slice(0, request.limit).map(({ id }) => id),
      left: Math.max(0, runs.length - request.limit),
    };
  });
  const others = (await Promise.all(ids.map(judged))).sort((a, b) => (a.name < b.name ? -1 : 1));
  const proposer = await proposerFor(context, lease);
  return withRehearser(scope, context, job, (rehearser) =>
    calibrate(scope, { setting: context, rehearser, proposer, job, request, target, others, left, replaces }),
  );
}
