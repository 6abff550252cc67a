// The verb `agreement` is a run. It calls a model only to rehearse the decided items, and may propose a correction.
import { type Measured, measure, setupToMeasure } from "../evals/measure.ts";
import type { Job } from "../harness/harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import type { Scope } from "../journal/scope.ts";
import { requireRun } from "../records/results.ts";
import { nameOf, sceneOfRun } from "../rehearsal/past.ts";
import type { Trial } from "../rehearsal/rehearsal.ts";
import { rehearseAll } from "../rehearsal/trials.ts";
import { withRehearser } from "../rehearsal/with-rehearser.ts";
import { findJob } from "../runs/find-job.ts";
import { requirePerson } from "../runtime/person.ts";
import type { RunContext, Runtime } from "../runtime/runtime.ts";
import { overridingModels, validSetup } from "../runtime/setup.ts";
import { basisOf, judgingStages } from "../stages/cascade.ts";
import { judgeOf, opinionsIn } from "../stages/judgement.ts";
import { agentOf } from "../stages/work.ts";
import { addOpinions } from "../store/opinions.ts";
import { blindDecisions } from "../trust/evidence.ts";
import { proposeCorrection } from "./propose-correction.ts";
import { type AgreementReport, agreementOf } from "./report.ts";

export interface AgreementOptions {
  /** Rehearses the items that were decided blind under another rubric, prompt or model, so that they count again. */
  rehearse?: boolean;
  /** Proposes a correction for the model's lean, or new bands, if that gains on decisions that it was not fitted to. */
  fit?: boolean;
}

export async function startAgreement(
  runtime: Runtime,
  name: string | undefined,
  { rehearse = false, fit = false }: AgreementOptions,
): Promise<Measured<AgreementReport>> {
  if (fit) requirePerson(runtime.folder, "fit a correction");
  const setup = await (rehearse ? setupToMeasure(runtime, "a rehearsal") : validSetup(runtime));
  const job = findJob(setup.today, name);
  if (judgingStages(job).length === 0)
    throw new PitwallError(
      `The job ${job.name} gives no verdict to agree with: no stage has a rubric with "verdicts", or a choice of values.`,
    );
  return measure(setup, job.name, { kind: "agreement", request: { rehearse, fit } });
}

export async function runAgreement(scope: Scope, context: RunContext<"agreement">): Promise<AgreementReport> {
  const { harness, database, overrides, input } = context;
  const job = findJob(harness, context.run.name);
  if (input.request.rehearse) await rehearseDecided(scope, context, job);
  const fit = input.request.fit ? await proposeCorrection(scope, context, job) : null;
  const model = overrides.model && overridingModels(overrides.model, harness)[0]?.model;
  return { ...(await agreementOf(database, context.today.jobs.get(job.name) ?? job, model)), fit };
}

/** A rehearsal changes no result. What the models say in it is only kept beside the decision. */
async function rehearseDecided(scope: Scope, context: RunContext, job: Job): Promise<void> {
  const { database, harness, lease, modelsFor } = context;
  const ids = await scope.step("items", { effect: "none" }, async () => {
    const judges = judgingStages(job).map((stage) =>
      judgeOf({ basis: basisOf(job, stage), model: modelsFor(agentOf(stage, context))[0]?.model ?? "" }),
    );
    const checked = await blindDecisions(database, job.name);
    return checked.flatMap(({ row }) =>
      row.isFitted || judges.every((id) => row.opinions[id]) ? [] : row.run,
    );
  });
  if (ids.length === 0) return;
  const trials: (Trial & { origin: string })[] = [];
  for (const id of ids) {
    const run = await requireRun(database, id);
    const scene = await sceneOfRun(context, run);
    trials.push({ origin: run.origin, label: nameOf(run), scene, variant: { version: harness.version } });
  }
  const rehearsals = await withRehearser(scope, context, job, (rehearser) =>
    rehearseAll(scope, rehearser, trials),
  );
  await scope.step("keep", { effect: "repeatable" }, () =>
    lease.write(async (sql) => {
      for (const [index, { judged, stages }] of rehearsals.entries())
        await addOpinions(
          sql,
          trials[index]?.origin ?? "",
          opinionsIn(job, { judged, outputs: stages }) ?? {},
        );
    }),
  );
}
