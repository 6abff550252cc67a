import type { Checked, Contract } from "../checks/contract.ts";
import type { Checking } from "../checks/run-checks.ts";
import type { Part } from "../documents/parts.ts";
import type { Agent, Check } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import type { Earlier } from "./earlier.ts";
import type { Respond } from "./respond.ts";

/** What an agent is set to do, and what it owes. */
export interface Task {
  agent: Agent;
  prompt: Part[];
  earlier?: Earlier;
  /** What is the same for each item. It ends the system prompt. */
  standing?: string[];
  /** Takes the place of the system prompt that the agent would have. */
  system?: string;
  /** Without one, the agent owes text. */
  contract?: Contract;
  /** Finds the work that the answer stands for, such as a file. Checks then look at its `text`. */
  deliver?(scope: Scope, answer: unknown): Promise<Checked<{ output: unknown; text: string }>>;
  /** How each turn comes about, where that is more than asking the model for its next reply. */
  respond?: Respond;
  /** The checks that apply besides the agent's own. */
  checks?: Check[];
  checking?: Omit<Checking, "caller">;
  attempts?: number;
  /** Whether the last attempt is taken although a value is unproven or an `assert` fails. */
  goesOnUnresolved?: boolean;
  /** What an error calls the task, if that is not the stage or the agent. */
  title?: string;
  temperature?: number;
  /** Tells apart tasks that are alike and should be answered independently. */
  draw?: number;
}
