// A summary holds what lists and reports need of a run. It is stored beside the journal, as part of the store's format.

import { NO_SPEND, type Spend } from "../agent/meter.ts";
import type { Item, Subject } from "../documents/item.ts";
import { noProgress, type Progress } from "../stages/progress.ts";
import type { Run } from "../store/runs.ts";

export interface Summary {
  subject?: Subject;
  /** The agent that answered a conversation's turn. */
  agent?: string;
  /** What the SessionStart hooks told this turn, and the chat in which they told it. */
  session?: { chat?: string; told: string[] };
  /** This is true from when the UserPromptSubmit hooks start until they have let the prompt through. */
  isRefused?: boolean;
  output: unknown;
  progress: Progress;
  /** The reasons why the result is degraded, besides those in `progress`. */
  gaps: string[];
  flags: { rule: string; on: string }[];
  spend: Spend;
  /** The files that the run changed. They are measured only if a template or a conversation's ending needs them. */
  changed?: string[];
  /** The job's `fail-if`, if it held when the run finished. */
  failedIf?: string;
  /** How many new items the job has found but not taken. The field is absent until the job has listed its items. */
  remaining?: number;
}

export type StoredRun = Run<Summary>;

export function newSummary(item?: Item): Summary {
  const subject = item && { key: item.key, name: item.name, fields: item.fields };
  return { subject, output: null, progress: noProgress(), gaps: [], flags: [], spend: NO_SPEND };
}

export function hasStages({ kind }: Pick<Run, "kind">): boolean {
  return kind === "job" || kind === "item";
}

export function hasEnded({ status }: Pick<Run, "status">): boolean {
  return status === "done" || status === "cancelled";
}
