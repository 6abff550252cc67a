// An agent as the maker of calls: its tools, and all the rules that it is under.
import type { Agent, Guard } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { messageOf, Unready } from "../journal/stops.ts";
import type { AnyTool } from "../tools/scoped-tool.ts";
import type { Caller } from "../tools/vet-call.ts";
import type { Setting } from "./setting.ts";

/** For output that goes to no model with a known window. */
const DEFAULT_ROOM = 50_000;

export interface CallerOptions {
  tools?: AnyTool[];
  room?: number;
  warrant: "rule" | "author";
  /** Without this, no `judge` rule applies. That suits a call of Pitwall's own. */
  judge?(scope: Scope, subject: string): Promise<string[]>;
}

export function guardsOf({ briefing, callers }: Setting, agent: Agent): Guard[] {
  return [...briefing.guards, ...[...callers, agent].flatMap(({ rules }) => rules.guards)];
}

export function callerOf(
  setting: Setting,
  agent: Agent,
  { tools = [], room = DEFAULT_ROOM, warrant, judge = async () => [] }: CallerOptions,
): Caller {
  return {
    tools,
    guards: guardsOf(setting, agent),
    judge,
    baseline: setting.baseline,
    redact: setting.redact,
    async context() {
      const policy = await setting.policy([...setting.callers, agent], setting.skills).catch((error) => {
        throw new Unready(messageOf(error));
      });
      return {
        policy: {
          ...policy,
          permissions: [...policy.permissions, ...setting.granted],
          sandbox: setting.isSandboxed ? policy.sandbox : "off",
        },
        env: setting.env,
        redact: setting.redact,
        room,
        warrant,
        bound: agent.bind,
        baseline: null,
        blobs: setting.blobs,
        resultsOf: setting.resultsOf,
        notice: (text) => setting.tell({ type: "notice", text }),
      };
    },
  };
}
