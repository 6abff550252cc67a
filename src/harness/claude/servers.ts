// Servers as Claude Code writes them: in .mcp.json, or in an agent's `mcpServers`.

import { isMap } from "../../documents/json.ts";
import type { Loader } from "../loader.ts";
import type { At, Problems } from "../problems.ts";
import { type Server, server, serverName } from "../servers.ts";
import { notHonoured } from "./front-matter.ts";
import { readJsonFile } from "./json-file.ts";

export interface NamedServer extends At {
  name: string;
  server: Server;
}

const KEYS = { stdio: ["command", "args", "env"], http: ["url", "headers", "oauth"] };

export async function readMcpJson(loader: Loader): Promise<NamedServer[]> {
  const { data, at } = (await readJsonFile(loader, ".mcp.json")) ?? {};
  if (!data || !at) return [];
  for (const key of Object.keys(data)) {
    if (key === "$schema" || (key === "mcpServers" && isMap(data[key]))) continue;
    loader.problems.warning(at(key), notHonoured(`"${key}"`, 'Servers stand in a map under "mcpServers".'));
  }
  return Object.entries(isMap(data.mcpServers) ? data.mcpServers : {}).flatMap(
    ([name, entry]) => readServer(name, entry, at("mcpServers", name), loader.problems) ?? [],
  );
}

/** A server that cannot be used is left out, as in Claude Code, since no limit is lost with it. */
export function readServer(
  written: string,
  entry: unknown,
  at: At,
  problems: Problems,
): NamedServer | undefined {
  const leave = (why: string): undefined =>
    problems.warning(at, `The server "${written}" is not loaded: ${why}.`);
  const name = written.replace(/[^\w-]/g, "_");
  if (!isMap(entry)) return leave("it must be a map");
  if (entry.disabled === true) return leave("it is disabled");
  const { type: given = "url" in entry ? "http" : "stdio", timeout, ...rest } = entry;
  const type = given === "streamable-http" ? "http" : given;
  if (type !== "stdio" && type !== "http")
    return leave(`Pitwall speaks stdio and http, and not ${String(type)}`);
  for (const key of Object.keys(rest)) {
    if (KEYS[type].includes(key)) continue;
    problems.warning(at, notHonoured(`"${key}" of the server "${written}"`));
    delete rest[key];
  }
  // A server starts in the harness folder.
  const placed = JSON.parse(JSON.stringify(rest).replace(/\$\{CLAUDE_PROJECT_DIR(:-[^}]*)?\}/g, "."));
  const seconds =
    typeof timeout === "number" && timeout >= 1000 ? Math.min(timeout / 1000, 86_400) : undefined;
  const parsed = server.safeParse({ ...placed, type, ...(seconds && { timeout: seconds }) });
  const [issue] = [...(serverName.safeParse(name).error?.issues ?? []), ...(parsed.error?.issues ?? [])];
  if (issue || !parsed.success) return leave(`${issue?.path.join(".") || "it"} ${issue?.message}`);
  return { name, server: parsed.data, file: at.file, line: at.line };
}
