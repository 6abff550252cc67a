// What lists and reports need of a run. It is stored beside the journal, and is part of the store's format.

import { NO_SPEND, type Spend } from "../agent/meter.ts";
import type { Item, Subject } from "../documents/item.ts";
import { noProgress, type Progress } from "../stages/progress.ts";
import type { Run } from "../store/runs.ts";

export interface Summary {
  subject?: Subject;
  /** The agent that answered a conversation's turn. */
  agent?: string;
  /** What the SessionStart hooks told a turn, and in which chat. */
  session?: { chat?: string; told: string[] };
  /** True until the turn's prompt has passed its hooks. */
  isRefused?: boolean;
  output: unknown;
  progress: Progress;
  /** Why the result is degraded, besides what `progress` has. */
  gaps: string[];
  flags: { rule: string; on: string }[];
  spend: Spend;
  /** `run.changed` at the end, where a template asks for it. */
  changed?: string[];
  /** How many new items a job has found and not taken. It is absent until the job has looked. */
  remaining?: number;
}

export type StoredRun = Run<Summary>;

export function newSummary(item?: Item): Summary {
  const subject = item && { key: item.key, name: item.name, fields: item.fields };
  return { subject, output: null, progress: noProgress(), gaps: [], flags: [], spend: NO_SPEND };
}

/** Whether a job's stages run in it. */
export function hasStages({ kind }: Pick<Run, "kind">): boolean {
  return kind === "job" || kind === "item";
}

export function hasEnded({ status }: Pick<Run, "status">): boolean {
  return status === "done" || status === "cancelled";
}
