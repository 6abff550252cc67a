import type { Job } from "../harness/harness.ts";

/** A `Search` or `Sql` call, from the record. */
export interface RecordedCall {
  tool: string;
  args: unknown;
  result: string;
  failed: boolean;
}

/** How far a run has come through its stages. Plain JSON: a new revision starts from it. */
export interface Progress {
  /** The stage at work, or null before the first and after the last. */
  stage: string | null;
  /** The pass that the stage at work is in, from 1. */
  pass: number;
  /** Each of the job's stages, in order, and how often it has been begun over all revisions. */
  passes: Record<string, number>;
  /** A skipped stage's is null. */
  outputs: Record<string, unknown>;
  /** By stage: its file. `text` is what passed its checks, and is absent while the stage is to be done again. */
  artifacts: Record<string, { path: string; text?: string }>;
  /** By stage, over all its passes. */
  calls: Record<string, RecordedCall[]>;
  /** By stage: what the review or approval `by` sent back to it, until it has answered again. */
  returned: Record<string, { findings: string[]; previous: unknown; by: string }>;
  /** By approval that was given: hashes of the outputs that it showed, and of the files as the run last left them. */
  shown: Record<string, { outputs: string; files: string }>;
  /** By review: the blocking findings with which the run went on. */
  open: Record<string, string[]>;
  /** By stage: the checks that fail as they did before the run. A reviewer weighs them. */
  oldFailures: Record<string, string[]>;
  /** By stage: why its result is degraded. */
  gaps: Record<string, string[]>;
  /** How things stood before, for the checks that compare. */
  before: Record<string, unknown>;
  followups: string[];
}

export function noProgress(): Progress {
  const byStage = {
    passes: {},
    outputs: {},
    artifacts: {},
    calls: {},
    returned: {},
    shown: {},
    open: {},
    oldFailures: {},
    gaps: {},
  };
  return { stage: null, pass: 0, ...byStage, before: {}, followups: [] };
}

export function openFindings(progress: Progress): string[] {
  return Object.values(progress.open).flat();
}

/** As templates see them: a stage that has not run is nil, and has made no calls. */
export function byStage<T>(job: Job, values: Record<string, T>, otherwise: T): Record<string, T> {
  return { ...Object.fromEntries(job.stages.map(({ name }) => [name, otherwise])), ...values };
}

/** Forgets what this stage and the later ones produced. */
export function rewind(job: Job, progress: Progress, index: number): void {
  for (const { name } of job.stages.slice(index)) {
    for (const part of [progress.outputs, progress.shown, progress.open, progress.oldFailures, progress.gaps])
      delete part[name];
    delete progress.artifacts[name]?.text;
  }
}
