// .claude/settings.json, and settings.local.json over it.

import { isMap } from "../../documents/json.ts";
import type { Permission } from "../../policy/policy.ts";
import type { ModelChoice } from "../engines.ts";
import { type Hook, readHooks } from "../hooks.ts";
import type { Loader } from "../loader.ts";
import type { ModelNames } from "../model-names.ts";
import type { At } from "../problems.ts";
import { notHonoured } from "./front-matter.ts";
import { readJsonFile } from "./json-file.ts";
import { readModel } from "./model.ts";
import { readPermissionMap } from "./permissions.ts";

export interface ProjectSettings {
  permissions: Permission[];
  hooks: Hook[];
  /** Whether the hooks in Claude Code's files are off. Those in Pitwall's own files still run. */
  areHooksOff: boolean;
  serversOff: unknown[];
  /** By skill: `off`, `user-invocable-only`, or how it is listed. */
  skillOverrides: Record<string, unknown>;
  model?: ModelChoice[];
  agent?: { name: string; at: At };
}

/** Each server of .mcp.json is on unless it is switched off, as in Claude Code's headless mode. */
const NO_EFFECT = ["$schema", "enableAllProjectMcpServers", "enabledMcpjsonServers"];

export async function readProjectSettings(loader: Loader, names: ModelNames): Promise<ProjectSettings> {
  const { problems } = loader;
  const all: ProjectSettings = {
    permissions: [],
    hooks: [],
    areHooksOff: false,
    serversOff: [],
    skillOverrides: {},
  };
  for (const file of [".claude/settings.json", ".claude/settings.local.json"]) {
    const json = await readJsonFile(loader, file);
    if (!json) continue;
    for (const [key, value] of Object.entries(json.data)) {
      const at = (...path: PropertyKey[]): At => json.at(key, ...path);
      if (key === "permissions" && isMap(value))
        all.permissions.push(...readPermissionMap(value, at, loader));
      else if (key === "hooks") all.hooks.push(...readHooks(value, at, "foreign", problems));
      else if (key === "disableAllHooks") all.areHooksOff = value === true;
      else if (key === "disabledMcpjsonServers") all.serversOff.push(...[value].flat());
      else if (key === "skillOverrides" && isMap(value)) Object.assign(all.skillOverrides, value);
      else if (key === "model") all.model = readModel(value, at(), names, problems);
      else if (key === "agent") all.agent = { name: String(value), at: at() };
      else if (/^(permissions?|deny|ask)$/i.test(key))
        problems.error(at(), 'These rules are not read. Write "permissions": { "deny": […], "ask": […] }.');
      else if (!NO_EFFECT.includes(key)) problems.warning(at(), notHonoured(`the setting "${key}"`));
    }
  }
  return all;
}
