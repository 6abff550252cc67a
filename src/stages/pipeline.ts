// This file runs a job's stages in order, and goes back when a review or a person objects. No model decides the order.
import type { Setting } from "../agent/setting.ts";
import type { Review } from "../checks/findings.ts";
import { forgetChecks } from "../checks/run-checks.ts";
import type { Job, Owed, Stage } from "../harness/harness.ts";
import { asOutput, templatesOf, usesChanged } from "../harness/job-variables.ts";
import { evaluate, holds, TemplateError } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { Cancelled } from "../store/lease.ts";
import { extendApprovals, lapsedApproval } from "./approval-stage.ts";
import { byStage, type Progress, rewind } from "./progress.ts";
import { measureChanges, recheckArtifacts, runBaselines } from "./recheck.ts";
import { runStage, type StageOutcome } from "./stage.ts";
import * as words from "./words.ts";
import { agentOf, variablesOf, type Work } from "./work.ts";

/** How often each stage has run, since the start or since a person sent the run back. */
type Passes = Map<string, number>;

/** Returns the job's output. Updates `work.progress` even if it throws, and calls `onStage` as each stage begins. */
export async function runPipeline(
  scope: Scope,
  work: Work,
  setting: Setting,
  onStage: () => Promise<void>,
): Promise<unknown> {
  const { job, progress } = work;
  try {
    const passes: Passes = new Map();
    let index = startOf(job, progress);
    const begun = byStage(job, progress.passes, 0);
    progress.passes = Object.fromEntries(job.stages.map(({ name }) => [name, begun[name] ?? 0]));
    // Baselines run only at the start. Later the run itself may have broken a command, which is not an old failure.
    if (progress.stage === null && index === 0) await runBaselines(scope, work, setting);
    rewind(job, progress, index);
    for (let stage = job.stages[index]; stage; stage = job.stages[index]) {
      const { name, when } = stage;
      Object.assign(progress, { stage: name, pass: (passes.get(name) ?? 0) + 1 });
      await recheckArtifacts(scope, work, setting);
      if (usesChanged([job.introduction, asOutput(when), ...templatesOf(stage)]))
        await measureChanges(scope, work, setting);
      if (when && !(await holds(when, variablesOf(work)))) {
        progress.outputs[name] = null;
        delete progress.artifacts[name];
        handOn(job, progress, index);
        index++;
        continue;
      }
      // A lapsed approval is asked for again at this point, so that the stages after it are not repeated.
      const lapsed = await lapsedApproval(scope, work, setting);
      const next = lapsed ?? stage;
      progress.passes[next.name] = (progress.passes[next.name] ?? 0) + 1;
      const passed = await scope.child(next.name, (inner) =>
        onStage().then(() => runStage(inner, next, work, setting)),
      );
      noteLapse(next, passed, progress);
      if (lapsed && passed.kind === "lapsed") continue;
      if (!lapsed) passes.set(name, progress.pass);
      if (passed.kind === "done") {
        forgetChecks([...agentOf(stage, setting).checks, ...stage.checks], progress.before);
        await extendApprovals(scope, work, setting);
      }
      if (!lapsed && (stage.doer.kind !== "agent" || stage.owes.kind === "findings"))
        handOn(job, progress, index);
      const back = takeIn(next, passed, job, progress, passes);
      if (back !== undefined) {
        index = job.stages.findIndex((other) => other.name === back);
        rewind(job, progress, index);
      } else if (!lapsed) index++;
    }
    Object.assign(progress, { stage: null, pass: 0 });
    await recheckArtifacts(scope, work, setting);
    if (usesChanged([job.output, job.report?.template, asOutput(job.failIf)]))
      await measureChanges(scope, work, setting);
    return job.output ? await evaluate(job.output, variablesOf(work)) : lastOutput(job, progress);
  } catch (error) {
    // A template error blocks the run, because another try with the same template would fail in the same way.
    throw error instanceof TemplateError ? new Blocked(error.message) : error;
  }
}

/** A new revision goes on where the last one stopped, or earlier if the job has gained a stage before that. */
export function startOf(job: Job, progress: Progress): number {
  const index = job.stages.findIndex(
    ({ name }) => name === progress.stage || !Object.hasOwn(progress.outputs, name),
  );
  return index < 0 ? job.stages.length : index;
}

function noteLapse({ name }: Stage, passed: StageOutcome, progress: Progress): void {
  if (passed.kind === "lapsed" && passed.by && passed.changed)
    progress.lapse = { stage: name, by: passed.by, changed: passed.changed };
  else if (progress.lapse?.stage === name) delete progress.lapse;
}

/** A command or a skipped stage cannot act on findings that were sent back to it, so the next stage gets them. */
function handOn({ stages }: Job, { returned }: Progress, index: number): void {
  const [name = "", next] = stages.slice(index, index + 2).map((stage) => stage.name);
  const sent = returned[name];
  delete returned[name];
  if (sent && next && next !== sent.by) returned[next] ??= { ...sent, previous: null };
}

function lastOutput({ stages }: Job, { outputs }: Progress): unknown {
  const worked = stages.filter(({ doer, owes }) => doer.kind !== "approval" && owes.kind !== "findings");
  return worked.map(({ name }) => outputs[name]).findLast((output) => output !== null);
}

/** Records a stage's outcome in `progress`. Returns the name of the stage to go back to, if any. */
function takeIn(
  stage: Stage,
  passed: StageOutcome,
  job: Job,
  progress: Progress,
  passes: Passes,
): string | undefined {
  const { name, owes } = stage;
  if (passed.kind === "lapsed") return name;
  if (passed.kind === "rejected") {
    const { by, note, to } = passed;
    if (to === undefined) throw new Cancelled(`${by} rejected it at the stage ${name}.${note && ` ${note}`}`);
    progress.returned[to] = { findings: [words.rejection(note)], previous: progress.outputs[to], by: name };
    passes.clear();
    return to;
  }
  progress.outputs[name] = passed.output;
  delete progress.returned[name];
  if (passed.kind === "approved") {
    progress.shown[name] = passed.shown;
    return undefined;
  }

  if (passed.judgement) progress.judged = { ...progress.judged, [name]: passed.judgement };
  if (passed.uncorrected ?? progress.uncorrected)
    progress.uncorrected = { ...progress.uncorrected, [name]: passed.uncorrected };
  if (passed.artifact) progress.artifacts[name] = passed.artifact;
  if (passed.calls.length > 0) progress.calls[name] = [...(progress.calls[name] ?? []), ...passed.calls];
  if (passed.gaps.length > 0) progress.gaps[name] = passed.gaps;
  if (passed.disputes?.length) progress.open[name] = passed.disputes;
  const hasReviewer = job.stages
    .slice(job.stages.indexOf(stage) + 1)
    .some((later) => later.owes.kind === "findings");
  if (hasReviewer && passed.oldFailures.length > 0) progress.oldFailures[name] = passed.oldFailures;
  else addFollowups(progress, passed.oldFailures);
  return owes.kind === "findings" ? weighReview(stage, owes, passes, progress) : undefined;
}

function weighReview(
  { name }: Stage,
  owes: Owed & { kind: "findings" },
  passes: Passes,
  progress: Progress,
): string | undefined {
  const { findings } = progress.outputs[name] as Review;
  const texts = (severity: string): string[] =>
    findings.filter((one) => one.severity === severity).map(({ text }) => text);
  addFollowups(progress, texts("minor"));
  const blocking = texts("blocking");
  if (blocking.length === 0) return undefined;
  // A skipped stage has had no pass, so the review's own passes count too. Otherwise the loop would never end.
  const had = Math.max(passes.get(owes.of) ?? 0, (passes.get(name) ?? 0) - 1);
  if (had < owes.passes) {
    progress.returned[owes.of] = { findings: blocking, previous: progress.outputs[owes.of], by: name };
    return owes.of;
  }
  if (owes.unresolved === "block") {
    throw new Blocked(
      `After ${had} ${had === 1 ? "pass" : "passes"} of ${owes.of}, the review ${name} still objects: ${blocking.join(" ")}`,
    );
  }
  progress.open[name] = [...(progress.open[name] ?? []), ...blocking];
  return undefined;
}

function addFollowups(progress: Progress, texts: string[]): void {
  progress.followups = [...new Set([...progress.followups, ...texts])];
}
