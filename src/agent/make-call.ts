// One call of a model, with what the harness sets going around it: hooks, a skill, and rules that waited for a file.
import type { Agent, PathRule, Skill } from "../harness/harness.ts";
import { isMap } from "../harness/keys.ts";
import { forkOf } from "../harness/staff.ts";
import type { Scope } from "../journal/scope.ts";
import { parseJson } from "../tools/arguments.ts";
import { callTool, whyCallHeld } from "../tools/call-tool.ts";
import { callHooked } from "../tools/hooks/call-hooked.ts";
import { SKILL } from "../tools/skill.ts";
import type { Outcome } from "../tools/tool.ts";
import type { Call, Caller } from "../tools/vet-call.ts";
import { fromHooks } from "./added-words.ts";
import { toolNameOf } from "./agent-tool.ts";
import type { Helpers } from "./helpers.ts";
import { hooksOf } from "./hooks-of.ts";
import { rulesWokenBy } from "./path-rules.ts";
import type { Setting } from "./setting.ts";

export interface Made extends Omit<Outcome, "value"> {
  /** The skill that now holds for the agent. */
  started?: string;
  /** The files of the rules that it woke. */
  woken?: PathRule["path"][];
}

export interface Maker {
  agent: Agent;
  setting: Setting;
  caller: Caller;
  helpers: Helpers;
  callees: Agent[];
}

export async function makeCall(scope: Scope, given: Call, maker: Maker): Promise<Made> {
  const { agent, setting, caller, helpers, callees } = maker;
  const isHeld = !!whyCallHeld(given, caller, false);
  setting.tell({ type: "tool", tool: given.tool, args: isHeld ? "" : given.args });
  const hooks = hooksOf(setting, agent);
  const callee = callees.find((each) => toolNameOf(each) === given.tool);
  // A hook's message to the person may quote the call.
  const quiet = hooks && isHeld ? { ...hooks, notice() {} } : hooks;
  const { call, notes, text, failed, blobs } = await callHooked(scope, given, caller, quiet, callee?.name);
  const noted = (result: string): string => (notes.length > 0 ? `${result}\n\n${fromHooks(notes)}` : result);
  if (failed) return { text: noted(text), failed };

  const skill = skillStartedBy(call, setting);
  const fork = skill && forkOf(setting.harness, skill, agent);
  if (skill && fork) {
    const tool = helpers.toolOf(fork, skill);
    const args = JSON.stringify({ prompt: text });
    const outcome = await callTool(scope, { tool: tool.name, args }, { ...caller, tools: [tool] });
    return { text: noted(outcome.text), failed: outcome.failed };
  }
  const woken = rulesWokenBy(call, agent, setting).map(({ path }) => path);
  return {
    text: noted(text),
    failed,
    blobs,
    started: skill?.name,
    woken: woken.length > 0 ? woken : undefined,
  };
}

/** Reading one of a skill's files does not start it. */
function skillStartedBy({ tool, args }: Call, { harness }: Setting): Skill | undefined {
  const given = tool === SKILL ? parseJson(args) : undefined;
  return isMap(given) && !given.file ? harness.skills.get(String(given.skill)) : undefined;
}
