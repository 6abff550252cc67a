// A harness's MCP servers, as tools. Nothing here imports the SDK, which takes longer to load than Pitwall to start.
import type { Tool as Definition } from "@modelcontextprotocol/client";
import { suggest } from "../../harness/problems.ts";
import type { Server } from "../../harness/servers.ts";
import type { Environment } from "../../harness/variables.ts";
import { abortable } from "../../journal/waiting.ts";
import type { Tool } from "../tool.ts";
import type { Connection } from "./connection.ts";
import { expandServer } from "./expand-server.ts";
import { ServerFault } from "./failures.ts";
import { cutText, type McpResult, outcomeOf } from "./result.ts";
import { toolNames } from "./tool-names.ts";

export type { McpResult } from "./result.ts";

export interface McpTool extends Tool<Record<string, unknown>> {
  /** The result as the server gave it, `isError` or not. Throws if it gave none, and says so if it may have acted. */
  call(args: Record<string, unknown>, signal: AbortSignal): Promise<McpResult>;
}

export interface Servers {
  /** Connects on first use. Throws an error that names the server; the next call then tries again. */
  tools(server: string, signal: AbortSignal): Promise<McpTool[]>;
  close(): Promise<void>;
}

export interface ServersOptions {
  servers: Record<string, Server>;
  /** The harness folder. */
  folder: string;
  env: Environment;
  /** Shows a person the page at which to sign in. Absent where nobody is there to do it. */
  signIn?(server: string, url: string): void;
}

export function openServers({ servers, folder, env, signIn }: ServersOptions): Servers {
  const connections = new Map<string, Connection>();
  const lists = new Map<string, Promise<McpTool[]>>();
  let isClosed = false;

  async function connectionTo(name: string): Promise<Connection> {
    const written = Object.hasOwn(servers, name) ? servers[name] : undefined;
    if (!written)
      throw new ServerFault(`is not under "mcp" in HARNESS.md. ${suggest(name, Object.keys(servers))}`);
    const expanded = expandServer(written, folder, env);
    const { Connection } = await import("./connection.ts");
    if (isClosed) throw new ServerFault("has been closed");
    const connection = connections.get(name) ?? new Connection({ name, folder, signIn, ...expanded });
    connections.set(name, connection);
    return connection;
  }

  async function list(name: string): Promise<McpTool[]> {
    try {
      const connection = await connectionTo(name);
      // The list is shared, so no one caller's signal may stop it. Closing does.
      const listed = await connection.listTools(new AbortController().signal);
      const definitions = new Map(listed.map((definition) => [definition.name, definition]));
      const names = toolNames(name, [...definitions.keys()]);
      return [...definitions].map(([own, definition]) =>
        toolOf(names.get(own) ?? own, definition, connection),
      );
    } catch (error) {
      lists.delete(name);
      if (!(error instanceof ServerFault)) throw error;
      throw new Error(`The MCP server "${name}" ${error.message.replace(/[^.?]$/, "$&.")}`);
    }
  }

  return {
    async tools(name, signal) {
      signal.throwIfAborted();
      const tools = lists.get(name) ?? list(name);
      lists.set(name, tools);
      return abortable(tools, signal);
    },
    async close() {
      isClosed = true;
      await Promise.all([...connections.values()].map((connection) => connection.close()));
    },
  };
}

function toolOf(name: string, definition: Definition, connection: Connection): McpTool {
  const { readOnlyHint, idempotentHint } = definition.annotations ?? {};
  const call: McpTool["call"] = (args, signal) => connection.callTool(definition, args, signal);
  return {
    name,
    description: definition.description ?? definition.title ?? "",
    input: { properties: {}, ...definition.inputSchema },
    effect: readOnlyHint ? "none" : idempotentHint ? "repeatable" : "once",
    call,
    async run(args, { room, signal, blobs }) {
      const outcome = await outcomeOf(await call(args, signal), blobs);
      // A file's text is first seen here.
      const text = cutText(connection.redaction.reply(outcome.text), room);
      if (outcome.failed) throw new Error(text);
      return outcome.blobs.length > 0 ? { ...outcome, text } : text;
    },
  };
}
