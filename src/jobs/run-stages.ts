// This file defines the run of a job without items, and the run of one item. Both go through the job's stages.

import type { Setting } from "../agent/setting.ts";
import { contentOf } from "../documents/item.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { conversationOf, itemIn } from "../records/run-input.ts";
import { agentsOf } from "../runs/cast.ts";
import { concluded } from "../runs/conclude.ts";
import { jobOfRun } from "../runs/find-job.ts";
import { jobMeter } from "../runs/job-meter.ts";
import { inSession, withHooks } from "../runs/session.ts";
import { needsBaseline, trackingChanges } from "../runs/setting-of-run.ts";
import type { Kind, RunContext } from "../runtime/runtime.ts";
import { runPipeline } from "../stages/pipeline.ts";
import type { Work } from "../stages/work.ts";
import { artifactOwners } from "./artifact-owners.ts";
import { withReport } from "./write-report.ts";

export const JOB: Kind<"job"> = {
  body: (scope, context) =>
    runStages(scope, {
      ...context,
      meter: jobMeter(jobOfRun(context.harness, context.run), context.meter).resume(scope.history()),
    }),
  async finish(context, run, stop) {
    if (stop.status === "done") return concluded(context, run, await withReport(context, run, stop));
    // The run's own error says more than that of a template which needs a stage that did not pass.
    if (stop.status === "failed" || stop.status === "blocked") await withReport(context, run, stop);
    return concluded(context, run, stop);
  },
};

export async function runStages(scope: Scope, context: RunContext<"job" | "item">): Promise<unknown> {
  const { harness, run, input, summary } = context;
  const job = jobOfRun(harness, run);
  const item = itemIn(input);
  const content = item && contentOf(item);
  if (content?.ok === false) throw new Blocked(content.problem);
  summary.gaps = content?.value.gaps ?? [];
  const work: Work = {
    job,
    run: run.id,
    date: input.date,
    input: input.input,
    item: item && content && { ...item, document: content.value },
    owners: item && artifactOwners(context),
    progress: summary.progress,
    changed: [],
  };
  const setting = withHooks(trackingChanges(context, needsBaseline(harness, agentsOf(job), job)));
  const stages = (within: Setting) => runPipeline(scope, work, within, context.save);
  // A conversation's ending is part of that conversation's session, so it starts no session of its own.
  const output = await (conversationOf(input) === undefined
    ? inSession(scope, setting, stages)
    : stages(setting));
  summary.changed = work.changed;
  summary.failedIf =
    job.failIf && (await (await import("./gate.ts")).failedIf(job.failIf, work, summary, output));
  return output;
}
