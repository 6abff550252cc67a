// This file turns the call that Claude Code gives to a PreToolUse hook into a call as Pitwall's rules see it.
import { resolve } from "node:path";
import type { PlannedCall } from "../policy/decide.ts";
import type { Act } from "../policy/policy.ts";

/** The fields of a hook's input that Pitwall uses. */
export interface HookInput {
  hook_event_name?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  cwd?: string;
  /** The agent that makes the call, if the session was started with `--agent` or the call is a sub-agent's. */
  agent_type?: string;
  /** Only a sub-agent's call has this. */
  agent_id?: string;
}

/** Throws if the call lacks what the rules need to judge it. `workspace` stands in for a missing `cwd`. */
export function readCall(input: HookInput, workspace: string): PlannedCall {
  const { tool_name: name, tool_input: args, cwd = workspace } = input;
  if (typeof name !== "string") throw new Error('The input has no "tool_name".');
  const text = (key: string, otherwise?: string): string => {
    const value = args?.[key] ?? otherwise;
    if (typeof value === "string") return value;
    throw new Error(`The call of ${name} has no "${key}".`);
  };
  // Where no rule speaks, Claude Code's own permissions decide, so each call is free here.
  const call = (tool: string, ...acts: Act[]): PlannedCall => ({ tool, acts, isFree: true });
  const file = (kind: "read" | "write", path: string): Act => ({ kind, path: resolve(cwd, path) });
  switch (name) {
    case "Read":
      return call(name, file("read", text("file_path")));
    case "Glob":
    case "Grep":
      return call(name, file("read", text("path", ".")));
    case "Write":
    case "Edit":
    case "MultiEdit":
      return call(name, file("write", text("file_path")));
    case "NotebookEdit":
      return call(name, file("write", text("notebook_path")));
    case "Bash":
    case "PowerShell":
      return call("Bash", { kind: "command", command: text("command") });
    case "Monitor": {
      const socket = (args?.ws as { url?: string } | undefined)?.url;
      return socket
        ? call("WebFetch", { kind: "fetch", url: socket.replace(/^ws/i, "http") })
        : call("Bash", { kind: "command", command: text("command") });
    }
    case "WebFetch":
      return call(name, { kind: "fetch", url: text("url") });
    case "Agent":
    case "Task": {
      // In Pitwall each agent is a tool of its own name.
      const agent = text("subagent_type", "general-purpose");
      return call(agent, { kind: "agent", name: agent });
    }
    case "Skill":
      return call(name, { kind: "skill", name: text("skill").replace(/^\//, "") });
    case "AskUserQuestion":
      return call("AskUser");
    default:
      return call(name);
  }
}
