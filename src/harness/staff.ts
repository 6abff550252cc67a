// What can be settled only once all agents, skills and servers are known: who may call whom, and with what.
import type { AgentFile } from "./agents.ts";
import { blankAgent } from "./blank-agent.ts";
import { dropUnknownTools } from "./claude/agents.ts";
import { isForeign } from "./claude/files.ts";
import { renamed, splitList } from "./claude/tool-list.ts";
import type { Agent, LoadedHarness, Skill } from "./harness.ts";
import type { Hook } from "./hooks.ts";
import type { Loader } from "./loader.ts";
import { suggest } from "./problems.ts";
import { checkRuleNames, checkToolNames, type KnownNames, serverOf } from "./tool-names.ts";

/** Claude Code's own agents, which a skill may name to be run in. Undefined: the tools of whoever starts it. */
const BUILT_IN_FORKS = new Map([
  ["general-purpose", undefined],
  ["Explore", ["Read", "Glob", "Grep"]],
  ["Plan", ["Read", "Glob", "Grep"]],
]);

/** `files` includes the briefing on its own. */
export function settleAgents(
  files: AgentFile[],
  skills: Map<string, Skill>,
  known: KnownNames,
  loader: Loader,
): void {
  const { problems } = loader;
  const foreign = files.flatMap(({ agent }) => (agent.name && isForeign(agent.at.file) ? agent.name : []));
  for (const { agent, at, serverNames } of files) {
    const isNative = !foreign.includes(agent.name);
    const others = known.agents.filter((name) => name !== agent.name);
    const served = serverNames.filter((server) => !agent.tools?.some((name) => serverOf(name) === server));
    agent.tools = agent.tools && [
      ...withAgents(agent.tools, others),
      ...served.map((name) => `mcp__${name}`),
    ];
    if (!agent.tools) agent.servers = serverNames.filter((name) => known.servers.includes(name));
    agent.withheld = withAgents(agent.withheld, others);
    // As in Claude Code, its agents are at hand wherever no list of tools says otherwise.
    if (!agent.tools && (!isNative || agent.name === ""))
      agent.delegates = foreign.filter((name) => name !== agent.name);

    if (isNative) checkToolNames(agent, at, known, problems);
    else {
      dropUnknownTools(agent, at, known, loader);
      checkRuleNames(agent.rules, known, problems);
    }
    if (known.tools.some(({ name }) => name === agent.name))
      problems.error(at("name"), `A tool is also named "${agent.name}". Rename the agent.`);
    agent.skills = agent.skills.filter((name) => {
      const skill = skills.get(name);
      const fault = skill
        ? `Only a person may start the skill "${name}", so it is not preloaded.`
        : `Unknown skill "${name}". ${suggest(name, skills.keys())}`;
      if (!skill?.isOffered) (isNative ? problems : problems.asWarnings()).error(at("skills"), fault);
      return skill?.isOffered;
    });
  }
  for (const { fork, permissions } of skills.values()) {
    checkRuleNames({ permissions }, known, problems);
    // Run in another agent, it would be without the limits of the one that it names.
    if (fork && !known.agents.includes(fork.agent) && !BUILT_IN_FORKS.has(fork.agent))
      problems.error(fork.at, `Unknown agent "${fork.agent}". ${suggest(fork.agent, known.agents)}`);
  }
}

/** `Agent` stands for all the others, and `Agent(a, b)` for those two. */
function withAgents(names: string[], others: string[]): string[] {
  return names.flatMap((name) => {
    const [whole, listed] = /^Agent(?:\((.*)\))?$/s.exec(renamed(name)) ?? [];
    return whole ? (listed === undefined ? others : splitList(listed)) : name;
  });
}

/** The agents that this one has as tools. */
export function calleesOf({ agents }: Pick<LoadedHarness, "agents">, agent: Agent): Agent[] {
  return [...new Set([...(agent.tools ?? []), ...agent.delegates])]
    .filter((name) => !agent.withheld.includes(name))
    .flatMap((name) => agents.get(name) ?? []);
}

/** The agent in which a skill with `context: fork` runs. One that is built in has no tool that `starter` lacks. */
export function forkOf({ agents }: LoadedHarness, { fork, hooks }: Skill, starter: Agent): Agent | undefined {
  if (!fork) return undefined;
  const { model, tools, withheld, delegates, servers, confinedTo, bind } = starter;
  const only = BUILT_IN_FORKS.get(fork.agent)?.filter((name) => tools?.includes(name) ?? true);
  const builtIn = {
    model,
    tools: only ?? tools,
    withheld,
    delegates: only ? [] : delegates,
    servers: only ? [] : servers,
    confinedTo,
    bind,
  };
  const agent = agents.get(fork.agent) ?? { ...blankAgent(fork.agent, fork.at), ...builtIn };
  return { ...agent, hooks: [...agent.hooks, ...hooks.filter(({ event }) => event === "Stop")] };
}

/** Returns the hooks of the harness, its agents and its skills. */
export function allHooks(harness: Pick<LoadedHarness, "hooks" | "agents" | "skills">): Hook[] {
  return [harness, ...harness.agents.values(), ...harness.skills.values()].flatMap(({ hooks }) => hooks);
}
