// These types describe a run as people and programs see it. They are public, and `--json` prints the same shapes.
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
  /** Whether the run's process has died while its status is still `running`. */
  interrupted: boolean;
  usage: Usage;
  /** The models that answered. */
  models: string[];
  unpriced: string[];
  /** Whether a fallback model gave any of the answers. */
  fallback: boolean;
  /** Whether its item waits for a blind check. A program must then not show a person what the model said. */
  withheld: boolean;
}

interface Produce {
  output: unknown;
  stages: Record<string, unknown>;
  /** The stage that is running, or at which the run stopped early. `pass` is the pass that this stage is in. */
  stage: string | null;
  pass: number | null;
  /** How often each of the job's stages has been started, in the order of the stages. */
  passes: Record<string, number>;
  /** The path of the file that each stage wrote, by stage name. */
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
  /** The job's `fail-if`. It is present only if it holds for this finished run or item, or for one of this run's items. */
  failedIf?: string;
}

export interface RunHeading extends Standing {
  /** Later releases may add kinds of run. */
  kind: Exclude<RunKind, "examination">;
  /** The job, the agent that was asked, or the proposal that was decided. */
  name: string;
  /** The item's key, or null if this is not the run of an item. */
  key: string | null;
  /** What was asked, in one line: the message, or the job's inputs and items. It is null if the run was given nothing. */
  about: string | null;
  /** `started` and `ended` are times in ISO 8601. */
  started: string;
  ended: string | null;
  report: string | null;
}

export interface ItemResult extends Standing, Produce {
  key: string;
}

export interface RunResult extends RunHeading, Produce {
  /** The folder that the path in `report` is relative to. */
  workspace: string;
  items: ItemResult[];
  /** The number of new items that the job found but did not take. */
  remaining: number;
  /** The conversation of which this run is a turn or the ending. */
  conversation: string | null;
  /** The approvals, questions and proposals that wait for a person. A proposal does not hold up its run. */
  waiting: Waiting[];
}

export interface Waiting {
  id: string;
  kind: "approval" | "question" | "proposal" | "check";
  text: string;
  /** The run that waits. `name` is its job or agent, and `key` is its item's key. */
  run: string;
  name: string;
  key: string | null;
  /** What that run was asked, in one line. */
  about: string | null;
}

export interface RunRecord {
  steps: Step[];
  decisions: (Pick<Waiting, "id" | "text"> & {
    kind: "approval" | "question";
    decision: "approved" | "rejected" | "answered";
    /** The answer to a question, or the note that came with an approval or a rejection. */
    note: string;
    /** The stage that asked, and the stage that the person chose to send the run back to. */
    stage: string | null;
    to: string | null;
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
  /** A tool's name and arguments, or a prompt's agent and system prompt. */
  input: unknown;
  /** The model's reply, the tool's result, or the reason why the step failed. */
  text: string | null;
  /** This field and those below it describe a model's reply. For other steps they are null or empty. */
  model: string | null;
  /** The model's name as the provider reported it. */
  servedBy: string | null;
  fallback: boolean;
  usage: { input: number; output: number; cached: number; usd: number | null } | null;
  misses: { model: string; error: string }[];
}
