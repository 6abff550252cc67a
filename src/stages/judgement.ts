// This file records what a judging stage said, so that it can be held against people's decisions, and sets `sure`.

import type { Crowded } from "../agent/call-model.ts";
import { MODEL_STEP } from "../agent/meter.ts";
import type { Setting } from "../agent/setting.ts";
import { isMap } from "../documents/json.ts";
import type { Job, Stage } from "../harness/harness.ts";
import { print } from "../harness/templates.ts";
import { asksIfSure, SURE } from "../harness/trust.ts";
import type { JournalEntry } from "../journal/record.ts";
import { valuesOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import type { Answered } from "../models/model.ts";
import type { Opinion } from "../store/opinions.ts";
import { basisOf, cascadeOf, decidingStage, judgingStages, verdictConfidence, verdictIn } from "./cascade.ts";
import type { Judgement, Progress } from "./progress.ts";
import type { Uncorrected } from "./scoring/corrections.ts";
import type { Work } from "./work.ts";

/** `uncorrected` is by criterion, and is absent where it would say no more than the scorecard does. */
export interface StageAnswer {
  output: unknown;
  uncorrected?: Record<string, Uncorrected>;
}

export function judgeOf({ basis, model }: Pick<Opinion, "basis" | "model">): string {
  return `${basis} ${model}`;
}

/** Returns the models that answered, so that a fallback's answer is never taken for the first model's. */
export function modelsIn(entries: Iterable<JournalEntry>): string {
  const models = valuesOf<Answered | Crowded>(entries, MODEL_STEP).flatMap((step) =>
    step.kind === "answered" ? step.reply.model : [],
  );
  return [...new Set(models)].join(", ");
}

/**
 * Sets `sure` on the output of a judging stage. A sure result may skip its review, so the threshold is learned from first
 * answers, and an answer that was sent back is sure only if the first one was sure and had the same verdict.
 */
export async function judge(
  scope: Scope,
  stage: Stage,
  { output }: StageAnswer,
  { job, progress }: Work,
  setting: Setting,
): Promise<{ output: unknown; judgement?: Judgement }> {
  const { stages, key } = cascadeOf(job);
  if (!stages.includes(stage) || !isMap(output)) return { output };
  const verdict = print(output[key] ?? "") || null;
  const confidence = verdictConfidence(job, output);
  const said = { basis: basisOf(job, stage), model: modelsIn(scope.history()), verdict, confidence };
  const first = progress.returned[stage.name] && progress.judged?.[stage.name];
  if (!job.trust) return { output, judgement: first ?? { ...said, sure: false } };
  const isSure = (): Promise<boolean> =>
    scope.step(
      "sure",
      { effect: "none" },
      () => verdict !== null && setting.isSure(job.name, judgeOf(said), confidence),
    );
  const judgement = first ?? { ...said, sure: await isSure() };
  return { output: { ...output, [SURE]: judgement.sure && judgement.verdict === verdict }, judgement };
}

/** Returns what a run's judges have said, by judge, or undefined if none has said anything. */
export function opinionsIn(
  job: Job,
  { judged, outputs }: Pick<Progress, "judged" | "outputs">,
): Record<string, Opinion> | undefined {
  if (!judged) return undefined;
  const outcome = verdictIn(job, outputs);
  return Object.fromEntries(
    Object.values(judged).map(({ sure: _, ...said }) => [
      judgeOf(said),
      { ...said, outcome: outcome ?? said.verdict },
    ]),
  );
}

export interface VerdictBy {
  stage: string;
  model: string;
  person: string | null;
}

export function verdictBy(job: Job, { judged, outputs }: Progress): VerdictBy | null {
  const stage = decidingStage(job, outputs);
  const model = judged?.[stage ?? ""]?.model;
  const approval = job.stages.findLast(
    ({ name, doer, when }) =>
      doer.kind === "approval" &&
      outputs[name] &&
      judgingStages(job).some((each) => asksIfSure(when?.text, each)),
  );
  const person = approval ? (outputs[approval.name] as { by: string }).by : null;
  return stage && model ? { stage, model, person } : null;
}
