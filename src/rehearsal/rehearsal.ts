// These types describe a rehearsal's input and outcome. All code that measures a harness asks for rehearsals with them.
import type { Spend } from "../agent/meter.ts";
import type { Item } from "../documents/item.ts";
import type { Change } from "../harness/changed-source.ts";
import type { Check, LoadedHarness } from "../harness/harness.ts";
import type { Progress } from "../stages/progress.ts";
import type { Answer } from "../store/questions.ts";
import type { Status } from "../store/runs.ts";
import type { Ablation } from "./ablation.ts";

/** One rehearsal that is to be made. */
export interface Trial {
  /** The label that the progress line shows. */
  label: string;
  variant: Variant;
  scene: Scene;
  examination?: Examination;
  isTraced?: boolean;
}

/** The harness to rehearse. A variant must be plain JSON. */
export interface Variant {
  /** A stored version of the harness. Each run stores the version that it began with. */
  version: string;
  /** The changes that are applied on top of that version's files. */
  changes?: Change[];
  without?: Ablation;
  /** This model replaces every model, as `--model` does. */
  model?: string;
  /** If a fallback order has any of these models, its other models are dropped. */
  answering?: string[];
}

/** A scene is the task that the harness is given, and the answers that it gets from outside. It must be plain JSON. */
export interface Scene {
  /** A job with its item and inputs, or an agent with a prompt. The agent "" is the briefing on its own. */
  task: { job: string; item?: Item; input: Record<string, unknown> } | { agent?: string; prompt: string };
  /** The date, as YYYY-MM-DD. */
  date: string;
  /** The absolute path of a folder whose files are laid over the workspace. */
  files?: string;
  /** The absolute path of the item's file, if the workspace does not have that file under the item's key. */
  itemFile?: string;
  answers: PersonsReply[];
  calls: RecordedResult[];
}

export type PersonsReply = Omit<Answer, "by" | "at">;

/** The result for a call that would reach outside the copy. It matches every call that has at least these `args`. */
export interface RecordedResult {
  tool: string;
  args?: Record<string, unknown>;
  result?: unknown;
  failed?: boolean;
}

/** The checks that are applied in the copy once the run has ended. No agent of the run sees any of them. */
export interface Examination {
  checks: Check[];
  /** A description of a good result, for a judge. If it is empty, no judge is asked. */
  description: string;
}

/** The outcome of one rehearsal. It must be plain JSON. */
export interface Rehearsal {
  /** "failed" means that there is no result: no model answered, or the examination could not be made. */
  status: Status;
  error: string | null;
  output: unknown;
  stages: Record<string, unknown>;
  judged?: Progress["judged"];
  disputed: boolean;
  degraded: boolean;
  /** The problems that the examination found. */
  problems: string[];
  /** The tools whose calls had no recorded result. */
  refused: string[];
  spend: Spend;
  /** What the judge spent, which does not count as a cost of the harness. */
  judging: Spend;
  ms: number;
  /** Each prompt, reply, call and failed check, in order. The trace is present only if the trial has `isTraced`. */
  trace?: { kind: string; input: unknown; text: string | null }[];
}

export interface Rehearser {
  /** Waits for a free copy and rehearses in it. Throws only if the run could not begin, or is aborted. */
  rehearse(trial: Trial, signal: AbortSignal): Promise<Rehearsal>;
  /** Returns undefined if the variant does not load. */
  load(variant: Variant): Promise<LoadedHarness | undefined>;
  notice(text: string): void;
  progress(done: number, total: number, label: string): void;
  /** How many rehearsals run at the same time. */
  width: number;
}
