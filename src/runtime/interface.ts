// The public types. Each name here is a promise to users, and `--json` prints these same shapes.
import type { Activity } from "../agent/setting.ts";
import type { AuditReport } from "../evals/audit.ts";
import type { BlameReport } from "../evals/blame.ts";
import type { EvalReport } from "../evals/evaluate.ts";
import type { MonitorReport } from "../evals/monitor.ts";
import type { Trait } from "../evals/swaps.ts";
import type { Problem } from "../harness/problems.ts";
import type { OptimizeReport } from "../learning/optimize.ts";
import type { Decision, ResultQuery } from "../store/results.ts";
import type { RunKind, Status } from "../store/runs.ts";
import type { ToolDefinition } from "../tools/define-tool.ts";

export interface HarnessOptions {
  /** Replaces every model in the harness. Several, with commas between, are a fallback order. */
  model?: string;
  workspace?: string;
  tools?: ToolDefinition[];
  onEvent?(event: HarnessEvent): void;
  /** Shows a person the page at which to sign in to an MCP server. Without it, such a server gives an error. */
  onSignIn?(server: string, url: string): void;
}

/** Each verb works on the folder as it is at that moment. */
export interface Harness {
  /** The job's name may be left out if there is only one. */
  run(job?: string, options?: { input?: Record<string, unknown>; again?: boolean }): Promise<RunResult>;
  /** Runs what the schedules and watches owe. Without `new`, it refuses to make a store. */
  runDue(options?: { new?: boolean }): Promise<DueResult>;
  /** One turn. With `conversation`, any name, it has that one's history; an end phrase gives the ending's run. */
  ask(prompt: string, options?: { agent?: string; conversation?: string }): Promise<RunResult>;
  /** A conversation that this process holds: if the process dies, the next start ends it. */
  chat(options?: { agent?: string; conversation?: string }): Promise<Chat>;
  /** Proposes tags for advisory rules, and rules or checks for what has gone wrong more than once. */
  harden(): Promise<RunResult>;
  /** From feedback on one item's verdict, proposes a rule and a case. `limit` other items are rechecked. */
  calibrate(job: string, item: string, feedback: string, options?: { limit?: number }): Promise<RunResult>;
  /** Rehearses the cases of a job, of "ask", or of all. */
  eval(job?: string, options?: EvalOptions): Promise<Measured<EvalReport>>;
  /** Writes a real run, or each of its items, as a case. Gives the new files. */
  addCases(run: string): Promise<string[]>;
  /** Judges a sample of the runs that have ended since it last looked. */
  monitor(job?: string, options?: { sample?: number }): Promise<Measured<MonitorReport>>;
  /** Finds where the results of the newest `limit` runs shifted, and why. */
  blame(job?: string, options?: { limit?: number }): Promise<Measured<BlameReport>>;
  /** Scores earlier items again, unchanged and with one trait swapped. */
  audit(job?: string, options?: AuditOptions): Promise<Measured<AuditReport>>;
  /** Rewrites marked text, and proposes it if it gains on cases that it never saw. */
  optimize(job: string, options?: OptimizeOptions): Promise<Measured<OptimizeReport>>;
  /** What waits for a person, oldest first. */
  inbox(): Promise<Waiting[]>;
  /**
   * Each of these three also carries on the run that waited. `by` is by default the system's user.
   * An answer to a proposal asks for a revision.
   */
  approve(id: string, options?: { note?: string; by?: string }): Promise<RunResult>;
  reject(id: string, options?: { note?: string; to?: string; by?: string }): Promise<RunResult>;
  answer(id: string, text: string, options?: { by?: string }): Promise<RunResult>;
  resume(run: string, options?: { from?: string }): Promise<RunResult>;
  cancel(run: string): Promise<RunResult>;
  /** Newest first, without the items' runs. `after` is the last run of the page before. */
  runs(options?: { limit?: number; status?: Status; after?: string }): Promise<RunHeading[]>;
  /** A job's results across its runs, with each item's newest. */
  results(job?: string, options?: ResultQuery): Promise<ResultPage>;
  /** Erases an item from the store, for good. */
  forget(job: string, item: string, options?: { dryRun?: boolean }): Promise<Forgotten>;
  /** Erases the runs that ended more than so many days ago, for good. */
  prune(options: { olderThan: number; dryRun?: boolean }): Promise<Pruned>;
  /** Copies the store, by default from SQLite to the harness's `database`. Each is an address, or "sqlite". */
  migrate(options?: { from?: string; to?: string }): Promise<Migrated>;
  show(run: string): Promise<RunResult & RunRecord>;
  check(): Promise<CheckResult>;
  /** Makes one small call to each model. */
  doctor(): Promise<DoctorResult>;
  /** Interrupts the runs at work, which can be resumed, and waits for them to stop. */
  close(): Promise<void>;
}

/** Its output is null unless it is done. */
export type Measured<Report> = RunResult & { output: Report | null };

export interface EvalOptions {
  cases?: string[];
  repeats?: number;
  /** A pass rate, from 0 to 1. */
  min?: number;
  /** An earlier run or version, and another model, to compare with. */
  against?: string;
  againstModel?: string;
  ablate?: boolean;
}

export interface AuditOptions {
  /** How many items, newest first. */
  limit?: number;
  repeats?: number;
  traits?: Trait[];
}

export interface OptimizeOptions {
  rounds?: number;
  repeats?: number;
  budget?: { tokens?: number; usd?: number };
}

export interface Chat {
  readonly id: string;
  /** The harness's `idle`. */
  readonly idleMinutes: number | null;
  /** True after an end phrase, or `end`. */
  readonly isEnded: boolean;
  say(message: string): Promise<RunResult>;
  /** Gives the run of `on-end`, or null if none was owed. */
  end(): Promise<RunResult | null>;
}

/** Later releases may add types of event. */
export type HarnessEvent =
  | (Activity & { run: string; item: string | null })
  /** This process has begun a run, or taken it up again. */
  | { type: "run"; run: string }
  /** The whole reply to a message, once it has passed its checks. */
  | { type: "reply"; run: string; agent: string; text: string }
  | { type: "items"; run: string; total: number }
  | { type: "item"; run: string; item: ItemResult }
  /** One of a batch has ended or, without a label, the batch begins. */
  | { type: "rehearsal"; run: string; done: number; total: number; label: string }
  /** In bytes. While `converting`, they are those of the file that is made from what has arrived. */
  | { type: "download"; model: string; done: number; total: number; converting?: true };

export interface Usage {
  input: number;
  output: number;
  /** Without the calls to `unpriced` models. */
  usd: number;
}

interface Standing {
  run: string;
  /** Of the harness. */
  version: string;
  status: Status;
  error: string | null;
  /** True if its status is `running` and its process has died. */
  interrupted: boolean;
  usage: Usage;
  /** Those that answered. */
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
  /** Why it is degraded. */
  gaps: string[];
}

export interface RunHeading extends Standing {
  /** Later releases may add kinds. */
  kind: RunKind;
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
  /** Where `report` starts. */
  workspace: string;
  items: ItemResult[];
  /** New items that the job found and did not take. */
  remaining: number;
  /** The one that it is a turn or the ending of. */
  conversation: string | null;
  /** Its proposals wait here too, and hold up no run. */
  waiting: Waiting[];
}

export interface DueResult {
  runs: RunResult[];
  /** What was due and could not start. It is still owed. */
  problems: { job: string; error: string }[];
}

export interface ResultPage {
  results: ResultRow[];
  /** The `after` of the next page. */
  next: string | null;
}

export interface ResultRow
  extends Pick<
    RunResult,
    "run" | "key" | "status" | "error" | "started" | "disputed" | "degraded" | "fallback" | "models"
  > {
  /** The first of `choices`. */
  verdict: string | null;
  /** Of its first scorecard, as are the `scores`. */
  total: number | null;
  scores: Record<string, number>;
  /** By path, such as "triage.priority": each field that is one of a few values. */
  choices: Record<string, string>;
  /** Whether the rubric, the schema or the job's knowledge has changed since. */
  outdated: boolean;
  /** A person's own, the newest. */
  decision: Decision | null;
}

export interface Forgotten {
  item: string;
  /** The item's own runs. */
  erased: string[];
  /** The runs that had read it. Each is left as a cancelled one, with nothing in it. */
  emptied: string[];
  /** Where it may still be. */
  unreached: string[];
}

export interface Pruned extends Pick<Forgotten, "unreached"> {
  runs: number;
  items: number;
}

export interface Migrated {
  /** Without a user or a password, as is `to`. */
  from: string;
  to: string;
  runs: number;
  rows: number;
  /** Whether the harness already names the copy. */
  inUse: boolean;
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
  /** The rest is for a model's turn, and else null or empty. */
  model: string | null;
  /** The name that the provider reported. */
  servedBy: string | null;
  fallback: boolean;
  usage: { input: number; output: number; cached: number; usd: number | null } | null;
  misses: { model: string; error: string }[];
}

export interface CheckResult {
  version: string;
  agents: { name: string; description: string; tools: string[] }[];
  skills: { name: string; description: string }[];
  jobs: { name: string; description: string; stages: string[] }[];
  /** `by` says what holds a rule and, if it is partial, the way round. */
  rules: {
    text: string;
    strength: "enforced" | "partial" | "judged" | "advisory";
    by: string;
    file: string;
    line: number;
  }[];
  /** The owner's own programs, which no rule or sandbox confines. */
  trusted: { kind: "hook" | "notify" | "server" | "tool"; name: string; what: string }[];
  problems: Problem[];
}

export interface DoctorResult {
  ok: boolean;
  checks: { name: string; ok: boolean; text: string }[];
}
