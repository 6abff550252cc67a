// A model call of the runtime's own: the one loop, with no tools, and nothing of the briefing but its model.

import type { Checked, Contract } from "../checks/contract.ts";
import { jsonContract } from "../checks/json.ts";
import { partsOf } from "../documents/parts.ts";
import type { Agent } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { runAgent } from "./loop.ts";
import { ownAgent } from "./own-agent.ts";
import type { Setting } from "./setting.ts";

export interface Aside<Answer, Value> {
  /** This names its steps in the journal. */
  name: string;
  instructions: string;
  prompt: string;
  schema: Record<string, unknown>;
  /** Looks at an answer that fits the schema. Its problems go back to the model. Its value must be JSON. */
  check(answer: Answer): Promise<Checked<Value>>;
  /** The agent whose model answers. By default that is the harness's default agent. */
  like?: Agent;
  attempts?: number;
}

/** Throws `Blocked` if no answer passes. */
export async function askAside<Answer, Value>(
  scope: Scope,
  setting: Setting,
  aside: Aside<Answer, Value>,
): Promise<Value> {
  const { name, instructions, prompt, schema, check, like = setting.harness.defaultAgent, attempts } = aside;
  const shape = jsonContract(schema);
  const contract: Contract = {
    ...shape,
    async check(answer) {
      const formed = await shape.check(answer);
      return formed.ok ? check(answer as Answer) : formed;
    },
  };
  const { agent, alone } = ownAgent(setting, like, instructions);
  const task = { agent, prompt: partsOf(prompt), contract, attempts, temperature: 0 };
  return (await scope.child(name, (inner) => runAgent(inner, task, { ...alone, stage: name }))) as Value;
}
