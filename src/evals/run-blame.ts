import { requireRun } from "../records/results.ts";
import { readInput } from "../records/run-input.ts";
import { recordOf } from "../records/steps.ts";
import type { Summary } from "../records/summary.ts";
import { nameOf, sceneOfRun } from "../rehearsal/past.ts";
import { withRehearser } from "../rehearsal/with-rehearser.ts";
import { findJob } from "../runs/find-job.ts";
import type { Kind } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import { runsOfJob } from "../store/runs.ts";
import { readVersion } from "../store/versions.ts";
import { blame, type PastRun } from "./blame.ts";
import { gaugesOfRuns, observedOf } from "./gauges.ts";

export const runBlame: Kind<"blame">["body"] = async (scope, context) => {
  const { database, harness, run, input } = context;
  const job = findJob(harness, run.name);
  const { limit } = input.request;
  // A failed run has no result yet.
  const ids = await scope.step("runs", { effect: "none" }, async () =>
    (await runsOfJob<Summary>(database, job.name, limit))
      .filter(({ status }) => status === "done" || status === "blocked")
      .reverse()
      .map(({ id }) => id),
  );
  const runs: PastRun[] = [];
  for (const id of ids) runs.push(await pastRun(database, id));
  return withRehearser(scope, context, job, (rehearser) =>
    blame(scope, {
      rehearser,
      runs,
      gauges: gaugesOfRuns(job),
      filesOf: (version) => readVersion(database, version),
      sceneOf: async (id) => sceneOfRun(context, await requireRun(database, id)),
    }),
  );
};

async function pastRun(sql: Sql, id: string): Promise<PastRun> {
  const run = await requireRun(sql, id);
  const replies = (await recordOf(sql, run)).steps.filter(
    ({ model, revision }) => model && revision === run.revision,
  );
  const models = (isFallback: boolean): string[] =>
    [
      ...new Set(replies.flatMap(({ model, fallback }) => (model && fallback === isFallback ? model : []))),
    ].sort();
  return {
    ...observedOf(run),
    run: id,
    name: nameOf(run),
    started: new Date(run.started).toISOString(),
    firstChoices: models(false),
    setUp: {
      version: run.version,
      override: (await readInput(sql, run)).overrides.model ?? null,
      fallbacks: models(true),
      model: replies[0]?.model ?? null,
      servedBy: replies[0]?.servedBy ?? null,
    },
  };
}
