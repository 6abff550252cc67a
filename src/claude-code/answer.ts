// This file works out what the hook says about one call. It must stay small, since it is loaded before each call.
import { realpathSync } from "node:fs";
import { decide, type PlannedCall } from "../policy/decide.ts";
import type { Permission, Policy, PolicyDecision } from "../policy/policy.ts";
import { within } from "../policy/workspace.ts";
import { type HookInput, readCall } from "./read-call.ts";

/** `isClaudes` marks a rule from a file in which Claude Code reads that rule too. */
export type HookRule = Permission & { isClaudes?: boolean };

/** All that the hook needs of a harness, as JSON. */
export interface HookRules {
  /** This has the harness's own rules. Links in its `workspace` have not been followed. */
  policy: Policy & { permissions: HookRule[] };
  agents: { name: string; isDefault: boolean; permissions: HookRule[] }[];
}

/** Says why the rules cannot be read. `mendable` are the absolute paths of the harness's own files and folders. */
export interface Unreadable {
  problem: string;
  mendable: string[];
}

/** Returns the hook's output for this input, which is empty where no rule denies or asks. It never throws. */
export async function answer(text: string, rules: HookRules | Unreadable): Promise<string> {
  const decision = await decisionOn(text, rules).catch(
    (error: Error): PolicyDecision => ({
      verdict: "deny",
      reason: `Pitwall cannot judge this call, so it denies it. ${error.message}`,
    }),
  );
  if (decision.verdict === "allow") return "";
  const { verdict: permissionDecision, reason: permissionDecisionReason } = decision;
  const hookSpecificOutput = { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason };
  return `${JSON.stringify({ hookSpecificOutput })}\n`;
}

async function decisionOn(text: string, rules: HookRules | Unreadable): Promise<PolicyDecision> {
  const input: HookInput = JSON.parse(text.trim());
  if ((input.hook_event_name ?? "PreToolUse") !== "PreToolUse") return { verdict: "allow" };
  if ("problem" in rules) return withoutRules(readCall(input, "."), rules);

  const workspace = realpathSync.native(rules.policy.workspace);
  const call = readCall(input, workspace);
  const all = rulesFor(input, rules);
  const by = (permissions: Permission[], isUnfenced: boolean): Promise<PolicyDecision> =>
    decide({ ...rules.policy, workspace, permissions, isUnfenced }, call);
  // Claude Code may leave the workspace and edit the harness, so at first only the rules speak.
  const decision = await by(all, true);
  if (decision.verdict !== "ask") return decision;
  // Where one of Pitwall's own rules asks, a run would still refuse a protected file, and so does the hook.
  const own = all.filter(({ isClaudes }) => !isClaudes);
  return (await by(own, true)).verdict === "ask" ? by(own, false) : decision;
}

/** Claude Code's main agent stands for the harness's default agent, whose rules also bind each agent that it calls. */
function rulesFor({ agent_type, agent_id }: HookInput, { policy, agents }: HookRules): HookRule[] {
  const named = agents.find(({ name }) => name === agent_type);
  const acting = agents.filter((agent) => agent === named || (agent.isDefault && (!named || agent_id)));
  return [policy, ...acting].flatMap(({ permissions }) => permissions);
}

/** An agent that has broken the harness must be able to mend it, so a person is asked about calls on its files. */
function withoutRules({ acts: [act] }: PlannedCall, { problem, mendable }: Unreadable): PolicyDecision {
  const mayMend = act && "path" in act && mendable.some((part) => within(part, act.path) !== undefined);
  return {
    verdict: mayMend ? "ask" : "deny",
    reason: `Pitwall cannot read this harness's rules. Until that is mended, only the harness's own files can be read or edited, with a person's approval.\n${problem}`,
  };
}
