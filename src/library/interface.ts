// What a program can call. Each name here, and in the types that it reaches, is a promise to users.

import type { Chat } from "../conversations/chat.ts";
import type { AuditReport } from "../evals/audit.ts";
import type { BlameReport } from "../evals/blame.ts";
import type { EvalReport } from "../evals/evaluate.ts";
import type { Measured } from "../evals/measure.ts";
import type { MonitorReport } from "../evals/monitor.ts";
import type { AuditOptions, EvalOptions } from "../evals/start.ts";
import type { Problem } from "../harness/problems.ts";
import type { OptimizeReport } from "../learning/optimize.ts";
import type { OptimizeOptions } from "../learning/start-optimize.ts";
import type { RunHeading, RunRecord, RunResult, Waiting } from "../records/shown.ts";
import type { ResultPage } from "../results/table.ts";
import type { GradedRule, TrustedProgram } from "../runs/grade-rules.ts";
import type { HarnessEvent } from "../runtime/events.ts";
import type { ResultQuery } from "../store/results.ts";
import type { Status } from "../store/runs.ts";
import type { ToolDefinition } from "../tools/define-tool.ts";
import type { DueResult } from "../unattended/run-due.ts";
import type { Forgotten } from "../upkeep/erasing/forget.ts";
import type { Pruned } from "../upkeep/erasing/prune.ts";
import type { Migrated } from "../upkeep/migrate.ts";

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

export interface CheckResult {
  version: string;
  agents: { name: string; description: string; tools: string[] }[];
  skills: { name: string; description: string }[];
  jobs: { name: string; description: string; stages: string[] }[];
  rules: GradedRule[];
  trusted: TrustedProgram[];
  problems: Problem[];
}

export interface DoctorResult {
  ok: boolean;
  checks: { name: string; ok: boolean; text: string }[];
}
