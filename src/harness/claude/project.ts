// This adds Claude Code's settings and servers to Pitwall's own. Rules and hooks add up, and in all else HARNESS.md wins.
import type { AgentFile } from "../agents.ts";
import type { Skill } from "../harness.ts";
import type { Loader } from "../loader.ts";
import { joinRules, NO_RULES } from "../rules.ts";
import type { Settings } from "../settings.ts";
import { isForeign } from "./files.ts";
import { readMcpJson } from "./servers.ts";
import { readProjectSettings } from "./settings.ts";

export async function addProject(
  loader: Loader,
  settings: Settings,
  skills: Map<string, Skill>,
  agentFiles: AgentFile[],
): Promise<Settings> {
  const { harness } = settings;
  const project = await readProjectSettings(loader, settings.names);
  for (const [name, skill] of skills) {
    const override = project.skillOverrides[name];
    if (override === "off" || override === "user-invocable-only") skill.isOffered = false;
    if (override === "off") skill.isInvocable = false;
  }
  for (const part of project.areHooksOff ? [...skills.values(), ...agentFiles.map(({ agent }) => agent)] : [])
    part.hooks = part.hooks.filter(({ file }) => !isForeign(file));

  const servers = { ...harness.servers };
  const shared = (await readMcpJson(loader)).filter(({ name }) => !project.serversOff.includes(name));
  for (const { name, server, ...at } of [...shared, ...agentFiles.flatMap(({ ownServers }) => ownServers)]) {
    if (!Object.hasOwn(servers, name)) servers[name] = server;
    else if (JSON.stringify(servers[name]) !== JSON.stringify(server))
      loader.problems.warning(
        at,
        `This is not loaded: another server is named "${name}", and is used instead.`,
      );
  }
  const common = [...Object.keys(harness.servers), ...shared.map(({ name }) => name)];
  return {
    ...settings,
    defaultAgent: settings.defaultAgent ?? project.agent,
    harness: {
      ...harness,
      model: harness.model ?? project.model,
      rules: joinRules(harness.rules, { ...NO_RULES, permissions: project.permissions }),
      hooks: [...harness.hooks, ...(project.areHooksOff ? [] : project.hooks)],
      servers,
      privateServers: Object.keys(servers).filter((name) => !common.includes(name)),
      optionalServers: shared.map(({ name }) => name).filter((name) => !Object.hasOwn(harness.servers, name)),
    },
  };
}
