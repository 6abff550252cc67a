// An agent or a skill as it has been loaded, with its rules and checks.
import type { Permission } from "../../policy/policy.ts";
import type { ModelChoice } from "../engines.ts";
import type { Hook } from "../hooks.ts";
import type { At } from "../problems.ts";
import type { Template } from "../templates.ts";

export interface ContextFile {
  path: string;
  text: string;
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
  /** If this is undefined, the agent uses the harness's model. */
  model: ModelChoice[] | undefined;
  /** Tools and agents, by name or by a pattern such as `mcp__drive__*`. Without a list it has every tool, and no agent. */
  tools: string[] | undefined;
  withheld: string[];
  /** Agents that it may call although it has no `tools`. */
  delegates: string[];
  /** The private servers that it has although it has no `tools`. */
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
  /** This path and `folder` start at the harness folder. */
  file: string;
  folder: string;
  /** The files that it bundles, from its folder. */
  bundled: string[];
  /** False if only a person may start it. */
  isOffered: boolean;
  /** False if only a model may start it. */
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
