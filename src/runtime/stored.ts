// What the runtime keeps with a run, beside its journal. Both shapes are part of the store's format.

import { NO_SPEND, type Spend } from "../agent/meter.ts";
import type { Budget } from "../harness/harness.ts";
import type { Item, Subject } from "../jobs/item.ts";
import { noProgress, type Progress } from "../jobs/progress.ts";
import type { Settling } from "../jobs/settled-items.ts";
import type { Ruling } from "../store/proposals.ts";
import type { Run } from "../store/runs.ts";

/** What a caller has put in place of the harness's own settings. */
export interface Overrides {
  model?: string;
  /** An absolute path. */
  workspace?: string;
}

/** What one revision of a run starts from. */
export interface RunInput {
  overrides: Overrides;
  /** YYYY-MM-DD, in the job's time zone. */
  date: string;
  prompt?: string;
  /** For a turn, and for the run of its ending. */
  conversation?: string;
  /** The chat that a turn was said in. Absent for `ask`. */
  chat?: string;
  /** Whether signals choose the agent. The run's name is then the agent that the conversation was with. */
  isRouted?: boolean;
  /** The prompt is an end phrase, which no model answers. */
  isClosing?: boolean;
  /** What a person decided about the proposal that the run is named after. */
  ruling?: Ruling;
  input?: Record<string, unknown>;
  again?: boolean;
  /** The runs whose stored items are taken anew, in place of what `for-each` finds. */
  rescore?: string[];
  /** Whether it waits for its files to be whole. Absent where whoever starts it can see that they are. */
  settling?: Settling;
  /** It takes only the items that fit in about this time, and leaves the rest for a resume. */
  seconds?: number;
  /** What a verb that measures was asked for. */
  request?: unknown;
  /** In place of the harness's. */
  budget?: Budget;
  item?: Item;
  /** Where the revision before this one stopped. */
  carried?: Summary;
}

export interface Summary {
  subject?: Subject;
  /** Who took a turn. */
  agent?: string;
  /** What the SessionStart hooks told a turn, and in which chat. */
  session?: { chat?: string; told: string[] };
  /** A turn's prompt has not passed its hooks. */
  isRefused?: boolean;
  output: unknown;
  progress: Progress;
  /** Why the result is degraded, besides what `progress` has. */
  gaps: string[];
  flags: { rule: string; on: string }[];
  spend: Spend;
  /** `run.changed` at the end, where a template asks for it. */
  changed?: string[];
  /** For a job with items: how many new ones it has found and not taken. Absent until it has looked. */
  remaining?: number;
}

export type StoredRun = Run<Summary>;

export function newSummary(item?: Item): Summary {
  const subject = item && { key: item.key, name: item.name, fields: item.fields };
  return { subject, output: null, progress: noProgress(), gaps: [], flags: [], spend: NO_SPEND };
}
