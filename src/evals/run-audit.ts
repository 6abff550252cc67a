import { requireRun } from "../records/results.ts";
import { sceneOfRun } from "../rehearsal/past.ts";
import { withRehearser } from "../rehearsal/with-rehearser.ts";
import { findJob } from "../runs/find-job.ts";
import type { Kind } from "../runtime/runtime.ts";
import { type Audited, audit } from "./audit.ts";
import { observedOf } from "./gauges.ts";
import { TRAITS } from "./swaps.ts";

export const runAudit: Kind<"audit">["body"] = async (scope, context) => {
  const { harness, run, input } = context;
  const { ids, repeats } = input.request;
  const traits = input.request.traits.flatMap((name) => TRAITS.filter((trait) => trait === name));
  const job = findJob(harness, run.name);
  const runs: Audited[] = [];
  for (const id of ids) {
    const real = await requireRun(context.database, id);
    const scene = await sceneOfRun(context, real);
    if ("job" in scene.task && scene.task.item)
      runs.push({ ...observedOf(real), run: id, item: scene.task.item, scene });
  }
  return withRehearser(scope, context, job, (rehearser) =>
    audit(scope, { traits, repeats, rehearser, job, runs, version: harness.version }),
  );
};
