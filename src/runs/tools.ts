import type { Item } from "../documents/item.ts";
import { isForeign } from "../harness/claude/files.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import { suggest } from "../harness/problems.ts";
import { listsTool, serverOf } from "../harness/tool-names.ts";
import { Blocked, messageOf } from "../journal/stops.ts";
import type { Desk } from "../mail/desk.ts";
import { MAIL_TOOLS, mailTools } from "../mail/tools.ts";
import { namesTool } from "../policy/parse-pattern.ts";
import { PROPOSE, proposeTool } from "../proposals/propose-tool.ts";
import type { Setup } from "../runtime/runtime.ts";
import { mailOf } from "../runtime/setup.ts";
import type { Lease } from "../store/lease.ts";
import { readNote, writeNote } from "../store/notes.ts";
import { BUILT_IN_TOOLS } from "../tools/built-in.ts";
import { codeTool, type Delegate } from "../tools/code-tool.ts";
import type { McpTool } from "../tools/mcp/servers.ts";
import type { AnyTool } from "../tools/scoped-tool.ts";
import { SKILL, skillTool } from "../tools/skill.ts";
import { proposerFor } from "./proposer-for.ts";

/** The run that uses the tools. */
interface Using {
  delegate: Delegate;
  lease: Lease;
  session: string;
  item: Item | undefined;
}

/** Returns the named tools, or all if `names` is undefined. It loads tools/ and starts servers only as needed. */
export async function toolsNamed(
  setup: Setup,
  harness: LoadedHarness,
  names: string[] | undefined,
  { delegate, lease, session, item }: Using,
  signal: AbortSignal,
): Promise<AnyTool[]> {
  const isBuiltIn = (name: string): boolean =>
    name === SKILL || name === PROPOSE || BUILT_IN_TOOLS.some((tool) => tool.name === name);
  const inCode = names?.filter((name) => !isBuiltIn(name) && !serverOf(name) && !harness.agents.has(name));
  const definitions = inCode?.length === 0 ? [] : await setup.toolbox.definitions();
  const defined = definitions.map(({ name }) => name);
  const ofMail = mailTools(deskOf(setup, lease, item)).filter(
    ({ name }) => inCode?.includes(name) && !defined.includes(name),
  );
  const missing = inCode?.find((name) => !defined.includes(name) && !MAIL_TOOLS.includes(name));
  if (missing)
    throw new Blocked(`No file in tools/ exports the tool ${missing}. ${suggest(missing, defined)}`);

  const servers = names
    ? [...new Set(names.flatMap((name) => serverOf(name) ?? []))]
    : Object.keys(harness.servers).filter((server) => !harness.privateServers.includes(server));
  const served = await Promise.all(
    servers.map((server) =>
      serverTools(setup, harness, server, signal).catch((error): [] => {
        signal.throwIfAborted();
        if (names || error instanceof Blocked || !harness.optionalServers.includes(server)) throw error;
        const text = `${messageOf(error)} The agent goes on without it.`;
        setup.events.notice(text, lease.run);
        return [];
      }),
    ),
  );
  const all = [
    ...BUILT_IN_TOOLS,
    ofMail,
    skillTool(harness, session) ?? [],
    proposeTool(Object.keys(harness.files), () => proposerFor({ ...setup, lease })),
    definitions.map((definition) => codeTool(definition, delegate)),
    ...served,
  ].flat() as AnyTool[];
  const named = all.filter(({ name }) => names?.some((listed) => listsTool(listed, name)) ?? true);
  return named.map((tool) => setup.toolbox.standIn?.(tool) ?? tool);
}

function deskOf(setup: Setup, lease: Lease, item: Item | undefined): Desk {
  const { run, database } = lease;
  const notes: Desk["notes"] = {
    has: async (name) => (await readNote(database, `${run} ${name}`)) === true,
    set: (name, holds) =>
      lease.write((sql) => writeNote(sql, `${run} ${name}`, holds), { durable: true, repeatable: true }),
  };
  return { settings: setup.today.mail, client: () => mailOf(setup), run, item, notes };
}

/** Throws `Blocked` if the harness names a tool that the server lacks, so that a misspelt rule cannot go unnoticed. */
export async function serverTools(
  { toolbox, today }: Setup,
  began: LoadedHarness,
  server: string,
  signal: AbortSignal,
): Promise<McpTool[]> {
  const tools = await (await toolbox.servers()).tools(server, signal);
  const names = tools.map(({ name }) => name);
  for (const { name, where, isRule } of [...mentionsIn(began), ...mentionsIn(today)]) {
    if (serverOf(name) !== server || names.some((tool) => namesTool({ tool: name }, tool))) continue;
    throw new Blocked(
      `${where}: ${isRule ? `the rule about ${name}` : name} matches no tool of the server ${server}. ${suggest(name, names)}`,
    );
  }
  return tools;
}

/** Lists the tools that Pitwall's own files name. Claude Code's files are skipped, since it allows unknown names. */
function mentionsIn(harness: LoadedHarness): { name: string; where: string; isRule: boolean }[] {
  const agents = [harness.plainAgent, ...harness.agents.values()];
  const rules = [harness, ...agents]
    .flatMap(({ rules }) => rules.permissions)
    .filter(({ verdict, file }) => verdict !== "allow" && !isForeign(file));
  return [
    ...rules.map(({ tool, file, line }) => ({ name: tool, where: `${file}:${line}`, isRule: true })),
    ...agents
      .filter(({ name, at }) => name === "" || !isForeign(at.file))
      .flatMap(({ tools = [], withheld, bind, at }) =>
        [...tools, ...withheld, ...Object.keys(bind)].map((name) => ({
          name,
          where: at.file,
          isRule: false,
        })),
      ),
  ];
}
