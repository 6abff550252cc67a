// What a rehearsal is given and what it gives. The runtime carries it out; all that measures a harness asks for it here.
import type { Spend } from "../agent/meter.ts";
import type { Item } from "../documents/item.ts";
import type { Change } from "../harness/changed-source.ts";
import type { Check, LoadedHarness } from "../harness/harness.ts";
import type { Answer } from "../store/questions.ts";
import type { Status } from "../store/runs.ts";
import type { Ablation } from "./ablation.ts";

/** One rehearsal that is to be made. */
export interface Trial {
  /** For the line of progress. */
  label: string;
  variant: Variant;
  scene: Scene;
  examination?: Examination;
  isTraced?: boolean;
}

/** The harness to rehearse. Plain JSON. */
export interface Variant {
  /** A stored version. Each run stores the one that it began with. */
  version: string;
  /** Laid over its files. */
  changes?: Change[];
  without?: Ablation;
  /** Replaces every model, as `--model` does. */
  model?: string;
  /** A fallback order that has one of these models keeps no other. */
  answering?: string[];
}

/** What the harness is set to do, and what the world answers. Plain JSON. */
export interface Scene {
  /** A job with its item and inputs, or an agent with a prompt. The agent "" is the briefing on its own. */
  task: { job: string; item?: Item; input: Record<string, unknown> } | { agent?: string; prompt: string };
  /** YYYY-MM-DD. */
  date: string;
  /** A folder to lay over the workspace, by its absolute path. */
  files?: string;
  /** The item's file by its absolute path, where the workspace does not have it under its key. */
  itemFile?: string;
  answers: PersonsReply[];
  calls: RecordedResult[];
}

/** What a person says to a question or an approval. */
export type PersonsReply = Omit<Answer, "by" | "at">;

/** What a call that would leave the copy gets instead. It fits each call that has at least these `args`. */
export interface RecordedResult {
  tool: string;
  args?: Record<string, unknown>;
  result?: unknown;
  failed?: boolean;
}

/** What is looked at in the copy once the run has ended. No agent of the run is given any of it. */
export interface Examination {
  checks: Check[];
  /** What a good result looks like, for a judge. Empty for no judge. */
  description: string;
}

/** How one rehearsal went. Plain JSON. */
export interface Rehearsal {
  /** "failed" is no result: no model answered, or the examination could not be made. */
  status: Status;
  error: string | null;
  output: unknown;
  stages: Record<string, unknown>;
  disputed: boolean;
  degraded: boolean;
  /** What the examination found wrong. */
  problems: string[];
  /** The tools whose calls had no recorded result. */
  refused: string[];
  spend: Spend;
  /** The judge's, which is no cost of the harness. */
  judging: Spend;
  ms: number;
  /** Each prompt, reply, call and failed check, in order. Only where it was asked for. */
  trace?: { kind: string; input: unknown; text: string | null }[];
}

/** Where rehearsals are made. */
export interface Rehearser {
  /** Waits for a free copy. It throws only if the run could not begin, or is aborted. */
  rehearse(trial: Trial, signal: AbortSignal): Promise<Rehearsal>;
  /** Undefined if it does not load. */
  load(variant: Variant): Promise<LoadedHarness | undefined>;
  notice(text: string): void;
  progress(done: number, total: number, label: string): void;
  /** How many rehearsals go side by side. */
  width: number;
}
