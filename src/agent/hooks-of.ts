// Which hooks hold for an agent, and what they say when it is about to finish.
import { devNull } from "node:os";
import type { Agent, Skill } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { fire, type Hooks, occasionOf } from "../tools/hooks/fire.ts";
import type { HookReplies } from "../tools/hooks/read-output.ts";
import type { Setting } from "./setting.ts";

const MOST_STOPS = 8;

/** Like a rule, a hook of an agent or of a started skill holds for each agent below. */
export function hooksOf(setting: Setting, agent: Agent): Hooks | undefined {
  const { hooks, harness, callers, skills } = setting;
  const all = [harness, ...callers, agent, ...skills].flatMap((part) => part.hooks);
  return hooks && { ...hooks, all, common: { agent_type: agent.name || undefined } };
}

interface Ending {
  reply: string;
  /** How often a hook has sent it back already. */
  stops: number;
  /** The skills that were started above it. */
  inherited: Skill[];
}

/** Why the agent may not finish yet. Throws `Blocked` if the hooks never let it. */
export async function objectionsToStop(
  scope: Scope,
  setting: Setting,
  agent: Agent,
  ending: Ending,
): Promise<string[]> {
  const { blocks } = await fireStop(scope, setting, agent, ending);
  if (blocks.length === 0 || ending.stops < MOST_STOPS) return blocks;
  throw new Blocked(`A hook sent the agent back ${MOST_STOPS} times, and still objects: ${blocks.join(" ")}`);
}

function fireStop(
  scope: Scope,
  setting: Setting,
  agent: Agent,
  { reply, stops, inherited }: Ending,
): Promise<HookReplies> {
  const hooks = hooksOf(setting, agent);
  const input = { stop_hook_active: stops > 0, last_assistant_message: reply };
  const isSubagent = setting.callers.length > 0 || (setting.stage !== null && agent.name !== "");
  if (!hooks || !isSubagent) return fire(scope, hooks, occasionOf("Stop", "", input));

  // Its own Stop hooks are about its own end, whoever set it to work.
  const own = [agent, ...setting.skills.filter((skill) => !inherited.includes(skill))]
    .flatMap((part) => part.hooks)
    .flatMap((hook) => (hook.event === "Stop" ? { ...hook, event: "SubagentStop" as const } : []));
  const told = { ...input, agent_id: scope.key, agent_transcript_path: devNull };
  return fire(scope, { ...hooks, all: [...hooks.all, ...own] }, occasionOf("SubagentStop", agent.name, told));
}
