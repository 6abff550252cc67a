// A harness folder, loaded and validated. Nothing above this layer reads the folder's files.
import type { Permission, Sandbox } from "../policy/policy.ts";
import type { Engines, ModelChoice } from "./engines.ts";
import type { ForEach } from "./for-each.ts";
import type { Hook } from "./hooks.ts";
import type { MailSettings } from "./mail.ts";
import type { Recipient } from "./notify.ts";
import type { At } from "./problems.ts";
import type { Schedule } from "./schedule.ts";
import type { Server } from "./servers.ts";
import type { Template } from "./templates.ts";

export interface LoadedHarness extends Engines {
  version: string;
  /** When its files were read, if that was from the harness's folder. */
  readAt?: number;
  /** The text of each file that the version covers, from which it can be loaded again. */
  files: Record<string, string>;
  briefing: string;
  context: ContextFile[];
  model: ModelChoice[] | undefined;
  aliases: Record<string, ModelChoice[]>;
  /** From the harness folder. */
  workspace: string;
  /** As written. Without one, the store is a file in .pitwall/. */
  database: string | undefined;
  budget: Budget;
  /** The languages in which scans are recognised, as Tesseract's codes. */
  languages: string[];
  /** The briefing on its own, which does what no agent is named for. */
  plainAgent: Agent;
  /** Who answers `ask`. */
  defaultAgent: Agent;
  agents: Map<string, Agent>;
  jobs: Map<string, Job>;
  skills: Map<string, Skill>;
  rules: Rules;
  pathRules: PathRule[];
  hooks: Hook[];
  mail: MailSettings;
  notify: Recipient[];
  servers: Record<string, Server>;
  /** Those of .mcp.json. An agent that does not name one goes on without it if it fails. */
  optionalServers: string[];
  /** Those that an agent defines for itself. Another has them only by naming them. */
  privateServers: string[];
  sandbox: Sandbox;
  /** The files in tools/. */
  toolFiles: string[];
  conversation: ConversationSettings;
}

export interface ConversationSettings {
  /** The job that is given `input.transcript` when a conversation ends. */
  onEnd?: string;
  endPhrases: readonly string[];
  idleMinutes?: number;
  /** What to look for after each reply. */
  capture: readonly string[];
}

export interface ContextFile {
  path: string;
  text: string;
}

/** Instructions that an agent is given once it reads a matching file. */
export interface PathRule extends ContextFile {
  globs: string[];
}

export interface Budget {
  turns?: number;
  tokens?: number;
  usd?: number;
  minutes?: number;
}

export interface Agent {
  name: string;
  description: string;
  instructions: string;
  /** Undefined: the harness's. */
  model: ModelChoice[] | undefined;
  /** Tools and agents, by name or by a pattern such as `mcp__drive__*`. Undefined: every tool, and no agent. */
  tools: string[] | undefined;
  withheld: string[];
  /** Agents that it may call although it has no `tools`. */
  delegates: string[];
  /** Servers that it has although it has no `tools`, and they are private. */
  servers: string[];
  /** Tools that it has only for the calls that one of these rules would allow. */
  confinedTo: { tool: string; rules: Permission[] }[];
  /** Fixed arguments, by tool. */
  bind: Record<string, Record<string, unknown>>;
  rules: Rules;
  hooks: Hook[];
  skills: string[];
  /** The words in a message that send it to this agent. */
  signals: readonly string[];
  context: ContextFile[];
  budget: Budget;
  checks: Check[];
  attempts: number | undefined;
  /** It takes stock every so many turns. */
  reflect: number | undefined;
  at: At;
}

export interface Rules {
  permissions: Permission[];
  guards: Guard[];
  advisory: Sentence[];
}

export interface Sentence extends At {
  sentence: string;
}

/** A rule about what an agent says, and not about what it touches. */
export type Guard = Sentence & ({ kind: "avoid" | "flag"; pattern: RegExp } | { kind: "judge" });

export interface Skill {
  name: string;
  description: string;
  instructions: string;
  /** From the harness folder, as is `folder`. */
  file: string;
  folder: string;
  /** The files that it bundles, from its folder. */
  bundled: string[];
  /** False if only a person may start it. */
  isOffered: boolean;
  /** False if only a model may. */
  isInvocable: boolean;
  /** What to type after its name. */
  hint: string;
  argumentNames: string[];
  /** These and `hooks` hold from when it is started to the end of the turn. */
  permissions: Permission[];
  hooks: Hook[];
  /** It runs in this agent, in a context of its own. */
  fork: { agent: string; at: At } | undefined;
}

export type Check = At & { timeout: number | undefined; optional: boolean } & (
    | { kind: "headings"; headings: string[] }
    | { kind: "matches" | "avoid"; pattern: RegExp }
    | { kind: "command"; command: Template; baseline: boolean }
    | {
        kind: "quotes";
        folder: string;
        unless: RegExp | undefined;
        /** Every line is a claim that needs a citation. */
        each?: boolean;
      }
    | { kind: "unchanged"; globs: string[] }
    | { kind: "committed" }
    /** `otherwise` is the sentence that says what is wrong when the expression does not hold. */
    | { kind: "assert"; expression: Template; otherwise: string | undefined }
  );

export interface Job {
  name: string;
  description: string;
  /** For each of its stages: the text above the first one, and knowledge/jobs/<job>.md. */
  introduction: Template;
  knowledge: ContextFile[];
  forEach: ForEach | undefined;
  inputs: Record<string, Input>;
  exclusive: boolean;
  /** Whether a template, a check or a stage asks what the run has changed. */
  tracksChanges: boolean;
  concurrency: number;
  timezone: string | undefined;
  schedule: Schedule | undefined;
  /** Whether it runs by itself when an item arrives. */
  watch: boolean;
  /** It runs by itself when a run of this other job ends with something new. */
  after: (At & { job: string }) | undefined;
  budget: Budget;
  stages: Stage[];
  output: Template | undefined;
  /** The tables in which an `assert` looks things up, by name. */
  tables: Record<string, LookupTable>;
  /** Items for which this gives the same text are duplicates. */
  same: Template | undefined;
  /** If this expression holds for a finished run or item, the command exits with 5. */
  failIf: Template | undefined;
  report: Report | undefined;
  /** The share of sure results that must match people's decisions, and the share of results that is checked blind. */
  trust: { agree: number; check: number } | undefined;
  /** What the harness tells the models of every job, and the model of each agent that names none. */
  shared: Pick<LoadedHarness, "briefing" | "context" | "model">;
  /** How its real runs are judged. Without a rubric, by a general one. */
  monitor: { sample: number; rubric: Rubric | undefined; schedule: Schedule | undefined };
}

export interface LookupTable extends At {
  /** From the workspace. */
  file: string;
  key: string;
  sheet: string | undefined;
}

export interface Input {
  /** A list is of choices. */
  type: "text" | "number" | "boolean" | "file" | string[];
  description?: string;
  default?: unknown;
}

export type ReportFormat = "markdown" | "html" | "csv" | "xlsx";

export interface Report {
  /** Without a template, the report is Pitwall's own. */
  template: Template | undefined;
  to: Template;
  format: ReportFormat;
}

export interface Stage {
  name: string;
  doer: Doer;
  instructions: Template;
  reads: Read[];
  /** Paths, as in a rule, that are left out of the diff and the files that it reads. */
  unread: string[];
  /** Whether a model that takes pictures is shown the item's pages beside its text. */
  seesPages: boolean;
  owes: Owed;
  writes: Writes | undefined;
  checks: Check[];
  attempts: number | undefined;
  /** Whether the run goes on when a value stays unproven or an `assert` still fails at the last attempt. */
  goesOnUnresolved: boolean;
  when: Template | undefined;
  isSandboxed: boolean;
}

export interface Writes {
  path: Template;
  append: boolean;
  /** False gives the file a free name. True lets it replace the file of another item. */
  overwrite: boolean | undefined;
}

export type Doer =
  | { kind: "agent"; agent: Agent }
  | { kind: "run"; command: Template; timeout: number | undefined }
  | { kind: "tool"; tool: string; args: Record<string, unknown>; at: At }
  | { kind: "approval"; question: Template; backTo: string | undefined };

export type Read =
  | { kind: "stage"; name: string }
  | { kind: "file"; path: Template }
  | { kind: "diff" }
  | { kind: "results"; job: string };

export type Owed =
  | { kind: "text" }
  | { kind: "json"; schema: Record<string, unknown> }
  | {
      kind: "scorecard";
      /** The rubric's path in the harness. */
      file: string;
      rubric: Rubric;
      cite: Cite | undefined;
      scoring: "together" | "each" | undefined;
      votes: number;
    }
  | { kind: "fields"; fields: Field[]; votes: number }
  | { kind: "findings"; of: string; passes: number; unresolved: "block" | "continue" };

/** A field with one value. A list is of choices. */
export interface ValueField {
  name: string;
  type: "text" | "number" | "date" | "boolean" | string[];
  description: string;
  required: boolean;
}

/** A field that is a list of records, each of which has the fields in `each`. */
export interface ListField extends Omit<ValueField, "type"> {
  type: "each";
  each: ValueField[];
}

export type Field = ValueField | ListField;

export type Cite = "quotes" | "lines";

export interface Rubric {
  introduction: string;
  criteria: Criterion[];
  /** Highest first. */
  verdicts: { name: string; from: number }[];
  notes: Record<string, string>;
  /** The corrections for a model's lean, by the model's name and then by criterion. */
  corrections?: Record<string, Record<string, Correction>>;
}

export interface Correction {
  /** By level: how much more that level counts when the model's probabilities are weighed. */
  favour?: Record<string, number>;
  /** By the level that the model gives: the level that counts in its place. */
  regrade?: Record<string, number>;
}

export interface Criterion {
  id: string;
  title: string;
  /** All that stands under its heading. */
  text: string;
  /** Lowest first. */
  levels: number[];
  /** `text` in its parts: what each level says, in the order of `levels`, and all the rest. */
  wording: { about: string; levels: string[] };
  weight: number;
  must: number | undefined;
}
