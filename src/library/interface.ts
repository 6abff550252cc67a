// This is the library's public interface. Each name here, and in the types that it uses, is a promise to users.

import type { AgreementReport } from "../agreement/report.ts";
import type { AgreementOptions } from "../agreement/run-agreement.ts";
import type { Chat } from "../conversations/chat.ts";
import type { AuditReport } from "../evals/audit.ts";
import type { BlameReport } from "../evals/blame.ts";
import type { EvalReport } from "../evals/evaluate.ts";
import type { Measured } from "../evals/measure.ts";
import type { MonitorReport } from "../evals/monitor.ts";
import type { AuditOptions, EvalOptions } from "../evals/start.ts";
import type { Problem } from "../harness/problems.ts";
import type { GivenItem } from "../items/sources/given.ts";
import type { OptimizeReport } from "../learning/optimize.ts";
import type { OptimizeOptions } from "../learning/start.ts";
import type { RunHeading, RunRecord, RunResult, Waiting } from "../records/shown.ts";
import type { Decided, DecisionOptions } from "../results/decide.ts";
import type { DecisionsFrom } from "../results/decide-from.ts";
import type { ResultPage, ResultQuery } from "../results/table.ts";
import type { GradedRule, TrustedProgram } from "../runs/grade-rules.ts";
import type { HarnessEvent } from "../runtime/events.ts";
import type { Abortable } from "../runtime/lifetime.ts";
import type { Status } from "../store/runs.ts";
import type { StandardSchema, ToolDefinition } from "../tools/define-tool.ts";
import type { DueResult } from "../unattended/run-due.ts";
import type { Forgotten } from "../upkeep/erasing/forget.ts";
import type { Pruned } from "../upkeep/erasing/prune.ts";
import type { Migrated } from "../upkeep/migrate.ts";

export interface HarnessOptions {
  /** This model replaces every model in the harness. Several names, separated by commas, are a fallback order. */
  model?: string;
  workspace?: string;
  tools?: ToolDefinition[];
  onEvent?(event: HarnessEvent): void;
  /** Shows a person the page at which to sign in to an MCP server. Without this, a server that needs one fails. */
  onSignIn?(server: string, url: string): void;
}

/** The result of `ask` with a schema. Only a run that is done has an output of that type. */
export type Answer<Output> =
  | (RunResult & { status: "done"; output: Output })
  | (RunResult & { status: Exclude<Status, "done">; output: null });

/** Each verb works on the folder as it is at that moment. */
export interface Harness {
  /** Runs a job, whose name may be left out if the harness has only one. `items` replace those of its `for-each`. */
  run(
    job?: string,
    options?: { input?: Record<string, unknown>; again?: boolean; items?: GivenItem[] } & Abortable,
  ): Promise<RunResult>;
  /** Runs the jobs whose schedules or watches are due. Without `new`, it refuses to start from an empty store. */
  runDue(options?: { new?: boolean } & Abortable): Promise<DueResult>;
  /** Runs one turn, whose reply is an object that fits the schema. That is a Standard Schema or a JSON Schema. */
  ask<Output = Record<string, unknown>>(
    prompt: string,
    options: {
      schema: StandardSchema<Output> | Record<string, unknown>;
      agent?: string;
      conversation?: string;
    } & Abortable,
  ): Promise<Answer<Output>>;
  /** Runs one turn. Turns with the same `conversation` share a history. An end phrase returns the ending's run. */
  ask(prompt: string, options?: { agent?: string; conversation?: string } & Abortable): Promise<RunResult>;
  /** Opens a conversation that belongs to this process. If the process dies, the next start ends the conversation. */
  chat(options?: { agent?: string; conversation?: string } & Abortable): Promise<Chat>;
  /** Proposes tags for advisory rules, and rules or checks for what has gone wrong more than once. */
  harden(options?: Abortable): Promise<RunResult>;
  /** Proposes a rule and a case from feedback on one item's verdict. `limit` other items are rechecked. */
  calibrate(
    job: string,
    item: string,
    feedback: string,
    options?: { limit?: number } & Abortable,
  ): Promise<RunResult>;
  /** Rehearses the cases of one job, the cases of "ask", or all cases. */
  eval(job?: string, options?: EvalOptions): Promise<Measured<EvalReport>>;
  /** Writes a real run, or each of its items, as a case. Returns the paths of the new files. */
  addCases(run: string): Promise<string[]>;
  /** Judges a sample of the job's runs that have ended since the job was last monitored. */
  monitor(job?: string, options?: { sample?: number } & Abortable): Promise<Measured<MonitorReport>>;
  /** Finds where the results of the newest `limit` runs shifted, and why. */
  blame(job?: string, options?: { limit?: number } & Abortable): Promise<Measured<BlameReport>>;
  /** Scores earlier items again, unchanged and with one trait swapped. */
  audit(job?: string, options?: AuditOptions): Promise<Measured<AuditReport>>;
  /** Says how often the job's verdicts have matched people's blind decisions, and which of its results are sure. */
  agreement(job?: string, options?: AgreementOptions & Abortable): Promise<Measured<AgreementReport>>;
  /** Rewrites marked text, and proposes the new wording if it does better on cases that the rewriting never saw. */
  optimize(job: string, options?: OptimizeOptions): Promise<Measured<OptimizeReport>>;
  /** Returns the approvals, questions, proposals and blind checks that wait for a person, oldest first. */
  inbox(): Promise<Waiting[]>;
  /**
   * `approve`, `reject` and `answer` each also resume the run that waited. `by` defaults to the system's user name. An
   * answer to a proposal asks for a revision of that proposal.
   */
  approve(id: string, options?: { note?: string; by?: string } & Abortable): Promise<RunResult>;
  reject(id: string, options?: { note?: string; to?: string; by?: string } & Abortable): Promise<RunResult>;
  answer(id: string, text: string, options?: { by?: string } & Abortable): Promise<RunResult>;
  resume(run: string, options?: { from?: string } & Abortable): Promise<RunResult>;
  cancel(run: string, options?: { by?: string }): Promise<RunResult>;
  /** Lists runs, newest first, without the runs of items. `after` is the last run of the previous page. */
  runs(options?: { limit?: number; status?: Status; after?: string }): Promise<RunHeading[]>;
  /** Returns a job's results across all its runs. Each item appears once, with its newest result. */
  results(job?: string, options?: ResultQuery): Promise<ResultPage>;
  /** Records a person's decision beside the model's verdict. */
  decide(job: string, item: string, verdict: string, options?: DecisionOptions): Promise<Decided>;
  /** Records every decision in a table or, if a row is wrong, none. */
  decide(job: string, table: DecisionsFrom): Promise<Decided>;
  /** Permanently erases an item from the store. */
  forget(job: string, item: string, options?: { dryRun?: boolean }): Promise<Forgotten>;
  /** Permanently erases the runs that ended more than `olderThan` days ago. */
  prune(options: { olderThan: number; dryRun?: boolean }): Promise<Pruned>;
  /** Copies the store, by default from SQLite to the harness's `database`. Each option is an address or "sqlite". */
  migrate(options?: { from?: string; to?: string }): Promise<Migrated>;
  show(run: string): Promise<RunResult & RunRecord>;
  check(): Promise<CheckResult>;
  /** Tries the store, the servers, the mail account, the tools and the sandbox, and makes one small call to each model. */
  doctor(): Promise<DoctorResult>;
  /** Interrupts the active runs and waits for them to stop. They can be resumed later. */
  close(): Promise<void>;
}

export interface CheckResult {
  version: string;
  agents: { name: string; description: string; tools: string[] }[];
  skills: { name: string; description: string }[];
  /** `starts` says in words when the job runs by itself. */
  jobs: { name: string; description: string; stages: string[]; starts: string[] }[];
  rules: GradedRule[];
  trusted: TrustedProgram[];
  problems: Problem[];
}

export interface DoctorResult {
  ok: boolean;
  checks: { name: string; ok: boolean; text: string }[];
}
