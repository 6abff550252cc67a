// .claude/agents. A tool that Pitwall lacks is left out, so an agent never gets more than its file says.
import { posix } from "node:path";
import { isMap } from "../../documents/json.ts";
import type { AgentFile } from "../agents.ts";
import { blankAgent } from "../blank-agent.ts";
import type { Agent } from "../harness.ts";
import { type Loader, listPart, readFile } from "../loader.ts";
import type { ModelNames } from "../model-names.ts";
import type { At } from "../problems.ts";
import { joinRules, NO_RULES } from "../rules.ts";
import { type KnownNames, serverOf } from "../tool-names.ts";
import { readSharedKeys, SHARED_KEYS } from "./agent-keys.ts";
import { readInstructions } from "./briefing.ts";
import { type Format, looseText, readLoose } from "./front-matter.ts";
import { readModel } from "./model.ts";
import { readPermissionMap, readRule } from "./permissions.ts";
import { meantTool, readList, renamed, toolOf } from "./tool-list.ts";

const FORMAT: Format = {
  limits: ["tools", "disallowedTools", "permissions", "permissionMode", "hooks", "maxTurns"],
  others: ["name", "description", "model", "skills", ...SHARED_KEYS],
  // Claude Code ignores this key of skills in an agent, but its author meant a limit.
  synonyms: { "allowed-tools": "tools" },
};

export async function readClaudeAgents(loader: Loader, names: ModelNames): Promise<AgentFile[]> {
  const found: AgentFile[] = [];
  for (const { file } of await listPart(loader, ".claude/agents")) {
    const agent = await readAgent(loader, file, names);
    if (agent) found.push(agent);
  }
  return found;
}

async function readAgent(loader: Loader, file: string, names: ModelNames): Promise<AgentFile | undefined> {
  const { problems } = loader;
  const { data, at, state, body } = readLoose(file, (await readFile(loader, file)) ?? "", FORMAT, problems);
  if (state === "absent")
    problems.warning(at(), "This has no front matter, so it is not loaded as an agent.");
  if (state !== "sound") return undefined;

  const list = (key: string): string[] => readList(data[key], key, at(key), problems).map(renamed);
  const tools = "tools" in data ? list("tools") : undefined;
  const disallowed = list("disallowedTools");
  const shared = readSharedKeys(data, at, "foreign", problems);
  const prose = readInstructions(loader, body);
  const turns = data.maxTurns === undefined ? undefined : Number(data.maxTurns);
  if (turns !== undefined && !(Number.isInteger(turns) && turns > 0))
    problems.error(at("maxTurns"), '"maxTurns" must be a whole number, 1 or more.');
  if ("permissions" in data && !isMap(data.permissions))
    problems.error(at("permissions"), '"permissions" must be a map of allow, ask and deny.');
  const permissions = [
    ...shared.permissions,
    ...readPermissionMap(isMap(data.permissions) ? data.permissions : {}, () => at("permissions"), loader),
    ...disallowed.filter(isRule).flatMap((rule) => readRule("deny", rule, at("disallowedTools"), loader)),
  ];
  // `Bash(git *)` among the tools gives Bash for those commands only.
  const confinedTo = (tools ?? [])
    .filter((entry) => isRule(entry) && !tools?.includes(toolOf(entry)))
    .map((entry) => ({ tool: toolOf(entry), rules: readRule("allow", entry, at("tools"), loader) }));
  const agent: Agent = {
    ...blankAgent(looseText(data.name).normalize() || posix.parse(file).name.normalize(), at("model")),
    description: looseText(data.description),
    instructions: prose.text,
    model: readModel(data.model, at("model"), names, problems),
    tools: tools?.includes("*") ? undefined : tools?.map((entry) => (isRule(entry) ? toolOf(entry) : entry)),
    withheld: disallowed.filter((entry) => !isRule(entry)),
    confinedTo,
    rules: joinRules({ ...NO_RULES, permissions }, prose.rules),
    hooks: shared.hooks,
    skills: list("skills"),
    budget: { turns },
  };
  // In Claude Code, only a shell commits and pushes.
  if (agent.withheld.includes("Bash")) agent.withheld.push("Commit", "Push");
  return { agent, at, ...shared };
}

function isRule(entry: string): boolean {
  return entry.includes("(") && toolOf(entry) !== "Agent";
}

/** Takes unknown tools out of an agent's list. Call this once all agents and servers are known. */
export function dropUnknownTools(
  agent: Agent,
  at: (key: string) => At,
  known: KnownNames,
  { problems }: Loader,
): void {
  const isKnown = (name: string): boolean => {
    const server = serverOf(name);
    if (server !== undefined) return known.servers.includes(server);
    return known.tools.some((tool) => tool.name === name) || known.agents.includes(name);
  };
  const lacking = agent.tools?.filter((name) => !isKnown(name)) ?? [];
  if (lacking.length > 0)
    problems.warning(
      at("tools"),
      `The agent goes without ${lacking.join(", ")}: there is no such tool here.`,
    );
  agent.tools = agent.tools && [...new Set(agent.tools.filter(isKnown))];
  for (const name of agent.withheld.filter((name) => !isKnown(name) && name !== "mcp__*")) {
    const meant = meantTool(name, known.tools);
    if (meant) problems.error(at("disallowedTools"), `Unknown tool "${name}". Did you mean "${meant}"?`);
    else problems.warning(at("disallowedTools"), `"${name}" withholds nothing: there is no such tool here.`);
  }
}
