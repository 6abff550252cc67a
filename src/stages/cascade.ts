// A job's verdict comes from one stage or, in a cascade, from the last of several that was needed. This file says which
// stages those are, and what each of them is told.

import { isMap } from "../documents/json.ts";
import type { Job, Stage } from "../harness/harness.ts";
import { byPrecedence } from "../harness/precedence.ts";
import { asksIfSure, CONFIDENCE } from "../harness/trust.ts";
import { hashOf } from "../store/ids.ts";
import { asWritten, choicesOfJob, chosenIn } from "./verdicts.ts";

/** Raise this when a release asks models in other words, since what was learned of the old ones then no longer holds. */
const WORDING = 1;

const cascades = new WeakMap<Job, { stages: Stage[]; key: string }>();
const bases = new WeakMap<Stage, string>();

/** A later stage belongs to the cascade if it has the same verdicts, and its `when` is about the first one's `sure`. */
export function cascadeOf(job: Job): { stages: Stage[]; key: string } {
  const known = cascades.get(job);
  if (known) return known;
  const [choice] = byPrecedence(job).flatMap((stage) =>
    choicesOfJob({ ...job, stages: [stage] }).map(([path, values]) => ({
      stage,
      key: path.split(".").at(-1),
      values,
    })),
  );
  const isSecondOpinion = (stage: Stage): boolean =>
    !!choice &&
    stage.owes.kind === choice.stage.owes.kind &&
    asksIfSure(stage.when?.text, choice.stage) &&
    String(choicesOfJob({ ...job, stages: [stage] })[0]) ===
      String([`${stage.name}.${choice.key}`, choice.values]);
  const stages = job.stages.filter((stage) => stage === choice?.stage || isSecondOpinion(stage));
  const cascade = { stages, key: choice?.key ?? "" };
  cascades.set(job, cascade);
  return cascade;
}

export function judgingStages(job: Job): Stage[] {
  return cascadeOf(job).stages;
}

/** Returns the name of the stage whose verdict stands. */
export function decidingStage(job: Job, outputs: Record<string, unknown>): string | undefined {
  return judgingStages(job).findLast(({ name }) => outputs[name])?.name;
}

/** A result is read from the first judging stage. This puts the answer that stands in that stage's place. */
export function asConcluded(job: Job, outputs: Record<string, unknown>): Record<string, unknown> {
  const [first, last] = [judgingStages(job)[0]?.name, decidingStage(job, outputs)];
  return first === undefined || last === undefined || first === last
    ? outputs
    : { ...outputs, [first]: outputs[last] };
}

/** Returns a hash of all that the harness tells this stage's model and those before it, and of which models they are. */
export function basisOf(job: Job, stage: Stage): string {
  const { briefing, context, model } = job.shared;
  const told = (): unknown[] =>
    job.stages
      .slice(0, job.stages.indexOf(stage) + 1)
      .map(({ doer, owes, instructions, reads, seesPages }) => {
        const agent = doer.kind === "agent" ? doer.agent : undefined;
        return [
          ...[
            instructions.text,
            seesPages,
            owes.kind === "scorecard" ? { ...owes, rubric: asWritten(owes.rubric) } : owes,
          ],
          reads.map((read) => (read.kind === "file" ? read.path.text : read)),
          agent && [agent.instructions, agent.context, agent.tools, agent.skills, agent.model ?? model],
        ];
      });
  const basis =
    bases.get(stage) ??
    hashOf(JSON.stringify([WORDING, briefing, context, job.introduction.text, job.knowledge, told()])).slice(
      0,
      16,
    );
  bases.set(stage, basis);
  return basis;
}

export function verdictIn(job: Job, outputs: Record<string, unknown>): string | null {
  return Object.values(chosenIn(job, asConcluded(job, outputs)))[0] || null;
}

/** `output` is that of a judging stage. One with a `schema` may have a key "confidence", but that is the model's word. */
export function verdictConfidence(job: Job, output: unknown): number | null {
  const { stages, key } = cascadeOf(job);
  const own = isMap(output) && stages[0]?.owes.kind !== "json" ? output[CONFIDENCE] : null;
  return ((isMap(own) ? own[key] : own) ?? null) as number | null;
}
