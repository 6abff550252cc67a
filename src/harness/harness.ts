// A harness folder, loaded and validated. Nothing above this layer reads the folder's files.
// The types of its parts are in loaded/, and are imported from here.
import type { Sandbox } from "../policy/policy.ts";
import type { Engines, ModelChoice } from "./engines.ts";
import type { Hook } from "./hooks.ts";
import type { Agent, Budget, ContextFile, Rules, Skill } from "./loaded/agent.ts";
import type { Job } from "./loaded/job.ts";
import type { MailSettings } from "./mail.ts";
import type { Recipient } from "./notify.ts";
import type { Server } from "./servers.ts";

export type * from "./loaded/agent.ts";
export type * from "./loaded/job.ts";
export type * from "./loaded/owed.ts";
export type * from "./loaded/stage.ts";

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
  /** This path starts at the harness folder. */
  workspace: string;
  /** The store's address, with its variables not yet filled in. Without one, the store is a file in .pitwall/. */
  database: string | undefined;
  budget: Budget;
  /** The languages in which scans are recognised, as Tesseract's codes. */
  languages: string[];
  /** The agent that has only the briefing. It does any work for which no agent is named. */
  plainAgent: Agent;
  /** The agent that answers `ask` and `chat`. */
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
  /** The servers of .mcp.json. If one of them fails, an agent that does not name it goes on without it. */
  optionalServers: string[];
  /** The servers that an agent defines for itself. Another agent has one only if it names it. */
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

/** Instructions that an agent is given once it reads a matching file. */
export interface PathRule extends ContextFile {
  globs: string[];
}
