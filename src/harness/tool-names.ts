// Each name of a tool, wherever it is written, must lead somewhere. A server's own tools are known only once it is connected.
import { namesTool } from "../policy/parse-pattern.ts";
import type { Places } from "./agents.ts";
import { isForeign } from "./claude/files.ts";
import type { Agent, Rules } from "./harness.ts";
import type { KnownTool } from "./loader.ts";
import { type At, type Problems, suggest } from "./problems.ts";

export interface KnownNames {
  tools: KnownTool[];
  agents: string[];
  servers: string[];
}

export function serverOf(tool: string): string | undefined {
  return /^mcp__(.+?)(?:__|$)/.exec(tool)?.[1];
}

/** A name in `tools:`. Unlike in a rule, `Read` is not `Grep` too. */
export function listsTool(listed: string, name: string): boolean {
  return listed === name || (serverOf(listed) !== undefined && namesTool({ tool: listed }, name));
}

export function checkToolName(name: string, at: At, known: KnownNames, problems: Problems): void {
  const server = serverOf(name);
  const names = [...known.tools.map((tool) => tool.name), ...known.agents];
  if (server !== undefined) {
    if (known.servers.includes(server)) return;
    problems.error(
      at,
      `"${name}" needs the server "${server}" under "mcp" in HARNESS.md. ${suggest(server, known.servers)}`,
    );
  } else if (name.includes("(")) {
    problems.error(
      at,
      `"${name}" is a rule. Name the tool alone here, and put the rule under "permissions".`,
    );
  } else if (!names.includes(name)) {
    problems.error(at, `Unknown tool "${name}". ${suggest(name, names)}`);
  }
}

export function checkToolNames(agent: Agent, at: Places, known: KnownNames, problems: Problems): void {
  for (const name of agent.withheld)
    if (name !== "mcp__*") checkToolName(name, at("disallowedTools"), known, problems);
  for (const name of agent.tools ?? []) {
    checkToolName(name, at("tools"), known, problems);
    const setting = known.tools.find((tool) => tool.name === name)?.mustBind;
    if (setting && agent.bind[name]?.[setting] === undefined) {
      problems.error(
        at("tools"),
        `${name} needs its ${setting}. Add "bind: { ${name}: { ${setting}: … } }".`,
      );
    }
  }
  for (const [name, args] of Object.entries(agent.bind)) {
    checkToolName(name, at("bind", name), known, problems);
    const { bindable } = known.tools.find((tool) => tool.name === name) ?? {};
    for (const arg of Object.keys(args)) {
      if (bindable && !bindable.includes(arg))
        problems.error(at("bind", name, arg), `${name} has no "${arg}". ${suggest(arg, bindable)}`);
    }
  }
  checkRuleNames(agent.rules, known, problems);
}

export function namesNoTool({ written }: { written: string }): string {
  return `The rule \`${written}\` names no tool.`;
}

export function checkRuleNames(
  { permissions }: Pick<Rules, "permissions">,
  known: KnownNames,
  all: Problems,
): void {
  const names = [...known.tools.map(({ name }) => name), ...known.agents, "Agent"];
  for (const rule of permissions) {
    const problems = isForeign(rule.file) ? all.asWarnings() : all;
    const server = serverOf(rule.tool);
    const isAbout = (name: string): boolean => namesTool({ tool: rule.specifier ?? "" }, name);
    if (server !== undefined) {
      if (known.servers.some((name) => namesTool({ tool: `mcp__${server}` }, `mcp__${name}__tool`))) continue;
      const near = known.servers.length > 0 ? ` ${suggest(server, known.servers)}` : "";
      problems.warning(
        rule,
        `\`${rule.written}\` binds nothing, since the server "${server}" is not set up under "mcp".${near}`,
      );
    } else if (!names.some((name) => namesTool(rule, name))) {
      problems.error(rule, `${namesNoTool(rule)} ${suggest(rule.tool, names)}`);
    } else if (rule.tool === "Agent" && rule.specifier && !known.agents.some(isAbout)) {
      problems.error(
        rule,
        `The rule \`${rule.written}\` names no agent. ${suggest(rule.specifier, known.agents)}`,
      );
    }
  }
}
