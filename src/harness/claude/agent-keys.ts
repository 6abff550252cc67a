// The keys of Claude Code's agent files that mean the same in a native one.

import { isMap } from "../../documents/json.ts";
import type { Permission } from "../../policy/policy.ts";
import { type Hook, readHooks, type Strictness } from "../hooks.ts";
import type { At, Problems } from "../problems.ts";
import { notHonoured } from "./front-matter.ts";
import { rulesOfMode } from "./permissions.ts";
import { type NamedServer, readServer } from "./servers.ts";

const NOT_HONOURED = {
  effort: 'Set it on an alias under "models" in HARNESS.md.',
  memory: "The agent remembers nothing between runs.",
  background: "Its caller waits for it.",
  isolation: "The agent works in the workspace itself.",
  initialPrompt: "",
};

/** `color` only tints Claude Code's screen. */
export const SHARED_KEYS = ["hooks", "mcpServers", "permissionMode", "color", ...Object.keys(NOT_HONOURED)];

export interface Shared {
  hooks: Hook[];
  permissions: Permission[];
  /** The servers that it defines for itself alone. */
  ownServers: NamedServer[];
  /** The names of its own servers, and of those of the harness's that it names. */
  serverNames: string[];
}

export function readSharedKeys(
  data: Record<string, unknown>,
  at: (...path: PropertyKey[]) => At,
  strictness: Strictness,
  problems: Problems,
): Shared {
  for (const [key, outcome] of Object.entries(NOT_HONOURED))
    if (data[key]) problems.warning(at(key), notHonoured(`"${key}"`, outcome));
  const entries = [data.mcpServers ?? []].flat();
  const ownServers = entries
    .flatMap((entry) => (isMap(entry) ? Object.entries(entry) : []))
    .flatMap(([name, entry]) => readServer(name, entry, at("mcpServers"), problems) ?? []);
  const named = entries.flatMap((entry) => (isMap(entry) ? [] : String(entry).split(/\s*,\s*/)));
  return {
    hooks: readHooks(data.hooks, (...path) => at("hooks", ...path), strictness, problems),
    permissions: rulesOfMode(data.permissionMode, at("permissionMode"), problems),
    ownServers,
    serverNames: [...named, ...ownServers.map(({ name }) => name)],
  };
}
