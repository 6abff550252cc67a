// The agent of a question that is Pitwall's own, such as a judge's.

import { blankAgent } from "../harness/blank-agent.ts";
import type { Agent } from "../harness/harness.ts";
import type { Setting } from "./setting.ts";

/** It has the name of `like` for the sake of its model, and nothing else of that agent's or of the briefing's. */
export function ownAgent(
  setting: Setting,
  like: Agent,
  instructions: string,
): { agent: Agent; alone: Setting } {
  return {
    agent: { ...blankAgent(like.name, like.at), model: like.model, tools: [], instructions },
    alone: { ...setting, briefing: { text: "", files: [], guards: [] }, callers: [], hooks: undefined },
  };
}
