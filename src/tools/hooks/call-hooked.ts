// A model's call, between its PreToolUse and PostToolUse hooks. What a hook decides joins the rules of the one path.
import { resolve } from "node:path";
import type { Hook } from "../../harness/hooks.ts";
import type { Scope } from "../../journal/scope.ts";
import { decide } from "../../policy/decide.ts";
import { namesTool } from "../../policy/parse-pattern.ts";
import type { Act, Policy } from "../../policy/policy.ts";
import { readArguments } from "../arguments.ts";
import { callTool } from "../call-tool.ts";
import type { AnyTool } from "../scoped-tool.ts";
import type { Outcome } from "../tool.ts";
import type { Call, Caller } from "../vet-call.ts";
import { fire, type Hooks, type Occasion } from "./fire.ts";
import type { HookReplies } from "./read-output.ts";

export interface Hooked extends Outcome {
  /** As it was made, since a hook may have replaced its arguments. */
  call: Call;
  /** What the hooks add for the model. */
  notes: string[];
}

/** `agent` is the name of the agent that the call sets to work, if it does. */
export async function callHooked(
  scope: Scope,
  given: Call,
  caller: Caller,
  hooks: Hooks | undefined,
  agent?: string,
): Promise<Hooked> {
  const names = agent === undefined ? namesOf(given.tool) : ["Agent", "Task", given.tool];
  const occasion = (event: Occasion["event"], call: Call, result?: string): Occasion => ({
    event,
    names,
    async prepare(matching, signal) {
      const seen = await lookAt(call, caller, signal);
      // It will be refused, and has nothing to show a hook.
      if (!seen) return { input: {}, chosen: [] };
      const holds = await Promise.all(matching.map((hook) => isAbout(hook, call.tool, seen)));
      const response = { success: true, content: result, stdout: result, filePath: seen.args.file_path };
      const input = {
        tool_name: names[0],
        tool_input: { ...seen.args, subagent_type: agent },
        tool_use_id: scope.key,
        tool_response: result === undefined ? undefined : response,
      };
      return { input, chosen: matching.filter((_, index) => holds[index]) };
    },
  });

  const before = await fire(scope, hooks, occasion("PreToolUse", given));
  const call = before.input ? { ...given, args: replaced(before.input, agent) } : given;
  const outcome = await callTool(scope, call, heeding(before, call.tool, caller));
  if (outcome.failed) return { ...outcome, call, notes: before.context };
  const after = await fire(scope, hooks, occasion("PostToolUse", call, outcome.text));
  const notes = [...before.context, ...after.blocks, ...after.context];
  // A hook that replaces a result may be hiding something, so the pictures go too.
  return {
    ...outcome,
    ...(after.output !== undefined && { text: after.output, blobs: undefined }),
    call,
    notes,
  };
}

/** Returns the names by which a matcher knows the tool, with Claude Code's first. */
function namesOf(tool: string): string[] {
  return tool === "AskUser" ? ["AskUserQuestion", tool] : [tool];
}

function replaced(input: Record<string, unknown>, agent: string | undefined): string {
  return JSON.stringify(agent === undefined ? input : { prompt: input.prompt });
}

interface Seen {
  args: Record<string, unknown>;
  /** Undefined where they cannot be told. */
  acts: Act[] | undefined;
  policy: Policy;
}

/** The call as its tool would get it, with an absolute `file_path`. */
async function lookAt(call: Call, caller: Caller, signal: AbortSignal): Promise<Seen | undefined> {
  const tool = caller.tools.find(({ name }) => name === call.tool);
  const context = { ...(await caller.context()), signal };
  const given = tool && (await readArguments(call.args, tool.input, context.bound[tool.name]));
  if (!tool || !given?.ok) return undefined;
  const args = { ...given.value, ...context.bound[tool.name] };
  const acts = await (async () => (await tool.plan?.(args as never, context))?.acts ?? [])().catch(
    () => undefined,
  );
  const [path] = acts?.flatMap((act) => ("path" in act ? act.path : [])) ?? [];
  if (typeof args.file_path === "string" && !tool.name.startsWith("mcp__"))
    args.file_path = path ?? resolve(context.policy.workspace, args.file_path);
  return { args, acts, policy: context.policy };
}

/** An `if` is read as a deny rule is, so that a hook fires wherever it might apply. */
async function isAbout(hook: Hook, tool: string, { acts, policy }: Seen): Promise<boolean> {
  const { condition, file, line } = hook;
  if (!condition) return true;
  if (!namesTool(condition, tool) && condition.tool !== "Agent") return false;
  if (!acts) return true;
  const permissions = [{ ...condition, verdict: "deny" as const, written: "", file, line }];
  return (await decide({ ...policy, permissions }, { tool, acts, isFree: true })).verdict === "deny";
}

/** A hook's allow is one more rule, so it beats no deny and no ask. */
function heeding({ blocks, permission }: HookReplies, name: string, caller: Caller): Caller {
  if (blocks.length > 0) {
    const plan = (): never => {
      throw new Error(`Denied by a hook. ${blocks.join(" ")}`);
    };
    return { ...caller, tools: caller.tools.map((tool): AnyTool => ({ ...tool, plan })) };
  }
  if (!permission) return caller;
  const rule = { ...permission, tool: name, written: `${name}, by a hook` };
  return {
    ...caller,
    async context() {
      const { policy, ...rest } = await caller.context();
      return { ...rest, policy: { ...policy, permissions: [...policy.permissions, rule] } };
    },
  };
}
