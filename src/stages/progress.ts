import type { Job } from "../harness/harness.ts";
import type { Opinion } from "../store/opinions.ts";
import type { Uncorrected } from "./scoring/corrections.ts";

/** A `Search` or `Sql` call, as the journal recorded it. */
export interface RecordedCall {
  tool: string;
  args: unknown;
  result: string;
  failed: boolean;
}

export type Judgement = Omit<Opinion, "outcome" | "isFitted"> & { sure: boolean };

/** How far a run has come through its stages. It must be plain JSON, because a new revision starts from it. */
export interface Progress {
  /** The stage that is running, or null before the first stage and after the last. */
  stage: string | null;
  /** The pass that the current stage is in, counted from 1. */
  pass: number;
  /** How often each of the job's stages has been started over all revisions, in the order of the stages. */
  passes: Record<string, number>;
  /** Each stage's output. A skipped stage's output is null. */
  outputs: Record<string, unknown>;
  /** Each stage's file. `text` is what passed the checks, and is absent while the stage has to be done again. */
  artifacts: Record<string, { path: string; text?: string }>;
  /** Each stage's calls, over all its passes. */
  calls: Record<string, RecordedCall[]>;
  /** What was sent back to each stage, kept until that stage answers again. `by` is the review or the approval. */
  returned: Record<string, { findings: string[]; previous: unknown; by: string }>;
  /** For each given approval, the hashes of the outputs that it showed and of its files as the run last left them. */
  shown: Record<string, { outputs: string; files: string }>;
  /** An approval that lapsed as it was given, until it is decided again. `changed` names what had changed. */
  lapse?: { stage: string; by: string; changed: string[] };
  /** The blocking findings of each review, and the failed assertions of each stage, with which the run went on. */
  open: Record<string, string[]>;
  /** Each stage's checks that fail now and also failed before the run. A reviewer weighs them. */
  oldFailures: Record<string, string[]>;
  /** The reasons why each stage's result is degraded. */
  gaps: Record<string, string[]>;
  /** The earlier state that checks such as `unchanged` compare with. */
  before: Record<string, unknown>;
  followups: string[];
  /** The first answer of each stage that gives the job's verdict. A run that release 0.1.0 made has none. */
  judged?: Record<string, Judgement>;
  /** For each stage with a rubric, what its model last answered before any correction. */
  uncorrected?: Record<string, Record<string, Uncorrected> | undefined>;
}

export function noProgress(): Progress {
  const results = { passes: {}, outputs: {}, artifacts: {}, calls: {}, shown: {} };
  const objections = { returned: {}, open: {}, oldFailures: {}, gaps: {}, followups: [] };
  return { stage: null, pass: 0, ...results, ...objections, before: {} };
}

export function openFindings(progress: Progress): string[] {
  return Object.values(progress.open).flat();
}

/** Fills in `otherwise` for each stage that has no value, so that a template can name a stage that has not run. */
export function byStage<T>(job: Job, values: Record<string, T>, otherwise: T): Record<string, T> {
  return { ...Object.fromEntries(job.stages.map(({ name }) => [name, otherwise])), ...values };
}

/** Forgets what the stage at `index` and all later stages produced. */
export function rewind(job: Job, progress: Progress, index: number): void {
  for (const { name } of job.stages.slice(index)) {
    for (const part of [progress.outputs, progress.shown, progress.open, progress.oldFailures, progress.gaps])
      delete part[name];
    delete progress.artifacts[name]?.text;
  }
}
