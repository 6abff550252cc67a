// What a hook's exit code and output mean, by Claude Code's protocol.

import { isMap, parseObject } from "../../documents/json.ts";
import type { Hook, HookEvent } from "../../harness/hooks.ts";
import type { At } from "../../harness/problems.ts";
import { measure } from "../bounds.ts";

export interface HookExit {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Why it came to no end of its own. */
  fault?: string;
  /** Which limit its output is past. */
  excess?: string;
}

/** What the hooks of one event said. */
export interface HookReplies {
  /** Why the action is blocked. */
  blocks: string[];
  /** For the model. */
  context: string[];
  /** For the person. */
  notices: string[];
  permission?: At & { verdict: "allow" | "ask" };
  /** In place of a call's arguments, and of its result. */
  input?: Record<string, unknown>;
  output?: string;
  /** Why all work must stop. */
  halt?: string;
}

export const SILENCE: HookReplies = { blocks: [], context: [], notices: [] };

const LONGEST_TEXT = 10_000;

/** What a hook of such an event has not answered for has not passed it. */
export function isGate(event: HookEvent): boolean {
  return event === "PreToolUse" || event === "UserPromptSubmit";
}

function nameOf({ event, file, line }: Hook): string {
  return `The ${event} hook at ${file}:${line}`;
}

export function readOutput(hook: Hook, exit: HookExit): HookReplies {
  const { code, stdout, stderr, fault } = exit;
  const failed = (why: string): HookReplies => ({
    ...SILENCE,
    notices: [
      `${nameOf(hook)} ${why}, so it decided nothing. ${texts(stderr.trim().split("\n").at(-1))}`.trim(),
    ],
  });
  if (fault) return failed(fault);
  const json = parseObject(stdout);
  const excess = exit.excess ?? measure(json).excess;
  if (excess) {
    const why = `${nameOf(hook)} gave output that ${excess}, so it was not read.`;
    const blocks = !hook.isAsync && (isGate(hook.event) || code === 2) ? [why] : [];
    return { ...SILENCE, blocks, notices: [why] };
  }
  if (code !== 0 && code !== 2 && !json)
    return failed(code === null ? "was killed" : `ended with code ${code}`);
  if (hook.isAsync || hook.event === "SessionEnd") return SILENCE;

  const own = isMap(json?.hookSpecificOutput) ? json.hookSpecificOutput : {};
  const isCall = hook.event === "PreToolUse";
  const decision = (isCall && own.permissionDecision) || json?.decision;
  const isBlocked = code === 2 || decision === "block" || decision === "deny";
  const [reason = "It gave no reason."] = texts(own.permissionDecisionReason, json?.reason, stderr);
  const isContext =
    !json && code === 0 && (hook.event === "SessionStart" || hook.event === "UserPromptSubmit");
  const said: HookReplies = {
    blocks: isBlocked ? [reason] : [],
    context: texts(own.additionalContext, isContext && stdout),
    notices: texts(json?.systemMessage),
  };
  if (json?.continue === false)
    said.halt = `${nameOf(hook)} stopped the run. ${texts(json.stopReason)}`.trim();
  const at = { file: hook.file, line: hook.line };
  if (isCall && (decision === "allow" || decision === "approve"))
    said.permission = { ...at, verdict: "allow" };
  // To defer a call is to leave it to a person, for whom a run can wait.
  if (isCall && (decision === "ask" || decision === "defer")) {
    said.permission = { ...at, verdict: "ask" };
    said.notices.push(...texts(own.permissionDecisionReason));
  }
  if (isCall && isMap(own.updatedInput)) said.input = own.updatedInput;
  const output = own.updatedToolOutput ?? own.updatedMCPToolOutput;
  if (hook.event === "PostToolUse" && output !== undefined)
    said.output = typeof output === "string" ? output : JSON.stringify(output);
  return said;
}

/** Joins the replies of several hooks. The strictest decision wins, and so does the later of two replacements. */
export function together(all: HookReplies[]): HookReplies {
  const permissions = all.map(({ permission }) => permission);
  return {
    ...Object.assign({}, ...all),
    blocks: all.flatMap(({ blocks }) => blocks),
    context: all.flatMap(({ context }) => context),
    notices: all.flatMap(({ notices }) => notices),
    permission: permissions.find((each) => each?.verdict === "ask") ?? permissions.find(Boolean),
  };
}

function texts(...values: unknown[]): string[] {
  return values.flatMap((value) => (typeof value === "string" && value.trim().slice(0, LONGEST_TEXT)) || []);
}
