// A run as people and programs see it. These types are public, and `--json` prints the same shapes.
import type { RunKind, Status } from "../store/runs.ts";

export interface Usage {
  input: number;
  output: number;
  /** The cost leaves out calls to `unpriced` models. */
  usd: number;
}

interface Standing {
  run: string;
  /** The version of the harness that the run began with. */
  version: string;
  status: Status;
  error: string | null;
  /** True if its status is `running` and its process has died. */
  interrupted: boolean;
  usage: Usage;
  /** The models that answered. */
  models: string[];
  unpriced: string[];
  /** Whether a model answered that was not the first of its order. */
  fallback: boolean;
}

interface Produce {
  output: unknown;
  stages: Record<string, unknown>;
  /** The stage at work, or at which it stopped short, and the pass that this is in. */
  stage: string | null;
  pass: number | null;
  /** Each of the job's stages, in order, and how often it has been begun. */
  passes: Record<string, number>;
  /** By stage: the file that it wrote. */
  artifacts: Record<string, string>;
  /** The `flag` rules that matched. `on` is "reply", a file or a tool. */
  flags: { rule: string; on: string }[];
  followups: string[];
  disputed: boolean;
  /** The blocking findings that are still open. */
  findings: string[];
  degraded: boolean;
  /** The reasons why the result is degraded. */
  gaps: string[];
}

export interface RunHeading extends Standing {
  /** Later releases may add kinds. */
  kind: Exclude<RunKind, "examination">;
  /** The job, the agent that was asked, or the proposal that was decided. */
  name: string;
  /** An item's key. */
  key: string | null;
  /** ISO 8601, as is `ended`. */
  started: string;
  ended: string | null;
  report: string | null;
}

export interface ItemResult extends Standing, Produce {
  key: string;
}

export interface RunResult extends RunHeading, Produce {
  /** The folder from which the path in `report` starts. */
  workspace: string;
  items: ItemResult[];
  /** New items that the job found and did not take. */
  remaining: number;
  /** The conversation of which this run is a turn or the ending. */
  conversation: string | null;
  /** What waits for a person. The run's proposals are here too, but they do not hold it up. */
  waiting: Waiting[];
}

export interface Waiting {
  id: string;
  kind: "approval" | "question" | "proposal";
  text: string;
  /** The run that waits, with its job or agent, and its item's key. */
  run: string;
  name: string;
  key: string | null;
}

export interface RunRecord {
  steps: Step[];
  decisions: (Pick<Waiting, "id" | "text"> & {
    kind: "approval" | "question";
    decision: "approved" | "rejected" | "answered";
    /** The answer, or the note. */
    note: string;
    by: string;
    at: string;
  })[];
}

export interface Step {
  revision: number;
  path: string;
  kind: "prompt" | "model" | "tool" | "check" | "other";
  status: "done" | "failed" | "unknown";
  started: string;
  ms: number | null;
  /** A tool's name and arguments; or a prompt's agent and system prompt. */
  input: unknown;
  /** The reply, the tool's result, or why it failed. */
  text: string | null;
  /** This and the fields below describe a model's reply. For other steps they are null or empty. */
  model: string | null;
  /** The name that the provider reported. */
  servedBy: string | null;
  fallback: boolean;
  usage: { input: number; output: number; cached: number; usd: number | null } | null;
  misses: { model: string; error: string }[];
}
