// An agent's tools, as it is offered them and as it uses them.

import { isMap } from "../documents/json.ts";
import { partsOf } from "../documents/parts.ts";
import type { Agent } from "../harness/harness.ts";
import { suggest } from "../harness/problems.ts";
import { calleesOf } from "../harness/staff.ts";
import { listsTool } from "../harness/tool-names.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import type { ToolCall, ToolOffer, ToolResult } from "../models/model.ts";
import { isHidden } from "../policy/decide.ts";
import { unboundSchema } from "../tools/arguments.ts";
import { confine } from "../tools/confine.ts";
import type { AnyTool } from "../tools/scoped-tool.ts";
import { SKILL } from "../tools/skill.ts";
import { wavesOf } from "../tools/waves.ts";
import { direct, MOST_AGENT_TOOLS, offerOfAll, toolNameOf } from "./agent-tool.ts";
import { callerOf } from "./caller.ts";
import type { Helpers } from "./helpers.ts";
import { type Made, makeCall } from "./make-call.ts";
import type { Setting } from "./setting.ts";
import * as words from "./words.ts";
import { wokenRule } from "./words.ts";

const [LONGEST_CYCLE, REPEATS] = [5, 5];

export class Toolbelt {
  readonly offers: ToolOffer[] = [];
  readonly #tools: AnyTool[];
  readonly #setting: Setting;
  readonly #agent: Agent;
  readonly #helpers: Helpers;
  readonly #callees: Agent[];
  readonly #told = new Set<string>();
  readonly #failures = new Map<string, number>();
  #recent: string[] = [];
  #isWarned = false;

  static async of(setting: Setting, agent: Agent, helpers: Helpers, signal: AbortSignal): Promise<Toolbelt> {
    const { harness } = setting;
    const hasFiles = agent.skills.some((name) => harness.skills.get(name)?.bundled.length);
    const names = agent.tools && [...agent.tools, ...(hasFiles && agent.tools.length > 0 ? [SKILL] : [])];
    const served = agent.servers.flatMap((name) =>
      harness.privateServers.includes(name) ? `mcp__${name}` : [],
    );
    const withheld = [...setting.callers, agent].flatMap((each) => each.withheld);
    const own = [
      ...(await setting.tools(names, helpers.delegate, signal)),
      ...(served.length > 0 ? await setting.tools(served, helpers.delegate, signal) : []),
    ].filter(
      ({ name, mustBind }) =>
        !withheld.some((listed) => listsTool(listed, name)) && (!mustBind || agent.bind[name]?.[mustBind]),
    );
    checkBindings(agent, own);
    const callees = calleesOf(harness, agent).filter(({ name }) => !withheld.includes(name));
    const tools = own.map((tool) => confine(tool, agent));
    const belt = new Toolbelt(setting, agent, helpers, tools, callees);
    await belt.#offer(signal);
    return belt;
  }

  private constructor(setting: Setting, agent: Agent, helpers: Helpers, own: AnyTool[], callees: Agent[]) {
    this.#setting = setting;
    this.#agent = agent;
    this.#helpers = helpers;
    this.#callees = callees;
    this.#tools = [...own, ...callees.map((callee) => helpers.toolOf(callee))];
  }

  /** `room` is for all the results together. */
  async use(scope: Scope, calls: ToolCall[], room: number): Promise<ToolResult[]> {
    const [setting, agent, helpers, callees] = [this.#setting, this.#agent, this.#helpers, this.#callees];
    const caller = callerOf(setting, agent, {
      tools: this.#tools,
      room: Math.floor(room / calls.length),
      warrant: "rule",
      judge: helpers.judge,
    });
    const results: ToolResult[] = [];
    for (const wave of wavesOf(calls, this.#tools)) {
      const branches = wave.map((call) => async (branch: Scope): Promise<Made> => {
        if (this.#isSpent(call.tool)) return { text: words.noAttemptsLeft(call.tool), failed: true };
        return makeCall(branch, direct(call, callees), { agent, setting, caller, helpers, callees });
      });
      for (const [index, made] of (await scope.all("calls", branches)).entries()) {
        const { id, tool } = wave[index] as ToolCall;
        if (!this.#isSpent(tool))
          this.#failures.set(tool, made.failed ? (this.#failures.get(tool) ?? 0) + 1 : 0);
        results.push({ id, tool, content: partsOf(this.#takeUp(made), made.blobs), failed: made.failed });
      }
    }
    return results;
  }

  /** A skill that the call started holds from here on, and each rule that it woke is told once. */
  #takeUp({ text, started, woken = [] }: Made): string {
    const { harness, skills } = this.#setting;
    const skill = harness.skills.get(started ?? "");
    if (skill && !skills.includes(skill)) skills.push(skill);
    const rules = harness.pathRules.filter(({ path }) => woken.includes(path) && !this.#told.has(path));
    for (const { path } of rules) this.#told.add(path);
    return [text, ...rules.map(wokenRule)].join("\n\n");
  }

  /** Returns a warning the first time that the calls go in circles. The second time it throws `Blocked`. */
  watch(calls: ToolCall[]): string | undefined {
    const recent = [...this.#recent, ...calls.map(({ tool, args }) => tool + args.replace(/\s/g, ""))].slice(
      -LONGEST_CYCLE * REPEATS,
    );
    this.#recent = recent;
    for (let length = 1; length * REPEATS <= recent.length; length++) {
      const tail = recent.slice(-length * REPEATS);
      if (!tail.every((call, index) => call === tail[index % length])) continue;
      if (this.#isWarned)
        throw new Blocked(
          `The agent's calls of ${calls.at(-1)?.tool} go in circles, also after a warning. Look at its steps.`,
        );
      this.#isWarned = true;
      return words.CIRCLES;
    }
    return undefined;
  }

  #isSpent(name: string): boolean {
    const attempts = this.#tools.find((tool) => tool.name === name)?.attempts;
    return attempts !== undefined && (this.#failures.get(name) ?? 0) >= attempts;
  }

  /** A tool that is denied by its bare name is not offered, and a call of it is still told why not. */
  async #offer(signal: AbortSignal): Promise<void> {
    if (this.#tools.length === 0) return;
    const caller = callerOf(this.#setting, this.#agent, { room: 8000, warrant: "rule" });
    const context = { ...(await caller.context()), signal };
    const isCrowd = this.#callees.length > MOST_AGENT_TOOLS;
    const areDenied = isHidden(context.policy, "Agent");
    if (isCrowd && !areDenied) this.offers.push(offerOfAll(this.#callees));
    const unlisted = isCrowd || areDenied ? this.#callees.map(toolNameOf) : [];
    for (const tool of this.#tools) {
      if (isHidden(context.policy, tool.name) || unlisted.includes(tool.name)) continue;
      const bound = this.#agent.bind[tool.name];
      const more = await tool.introduce?.(bound as never, context);
      const description = more ? `${tool.description}\n${caller.redact(more)}` : tool.description;
      this.offers.push({ name: tool.name, description, input: unboundSchema(tool.input, bound) });
    }
  }
}

/** A misspelt binding would leave the real argument to the model. */
export function checkBindings(agent: Agent, tools: AnyTool[]): void {
  for (const { name, input, settings } of tools) {
    const known = Object.keys({ ...(isMap(input.properties) && input.properties), ...settings });
    const unknown = Object.keys(agent.bind[name] ?? {}).find((arg) => !known.includes(arg));
    if (unknown)
      throw new Blocked(
        `${agent.at.file}: "bind" names "${unknown}", which ${name} does not take. ${suggest(unknown, known)}`,
      );
  }
}
