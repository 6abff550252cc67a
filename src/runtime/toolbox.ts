import { SUBMIT } from "../agent/words.ts";
import type { LoadedFolder } from "../harness/load-folder.ts";
import { Blocked } from "../journal/stops.ts";
import { PROPOSE } from "../proposals/propose-tool.ts";
import { BUILT_IN_TOOLS } from "../tools/built-in.ts";
import type { ToolDefinition } from "../tools/define-tool.ts";
import { loadToolFiles } from "../tools/load-tool-files.ts";
import type { Servers, ServersOptions } from "../tools/mcp/servers.ts";
import type { AnyTool } from "../tools/scoped-tool.ts";
import { SKILL } from "../tools/skill.ts";
import { environmentFor, type Harnesses, validToday } from "./harnesses.ts";

const LOOK_MS = 3000;

/** The tools that a harness adds to the built-in ones. They are always today's, even for a run of an older version. */
export interface Toolbox {
  /** Returns the tools in code, from the calling program and from tools/. Loading the files in tools/ runs them. */
  definitions(): Promise<ToolDefinition[]>;
  servers(): Promise<Servers>;
  /** Returns what an agent gets in a tool's place. A rehearsal uses this to keep effects inside its copy. */
  standIn?(tool: AnyTool): AnyTool;
  close(): Promise<void>;
}

export function toolboxOf(
  folder: string,
  harnesses: Harnesses,
  given: ToolDefinition[] = [],
  signIn?: ServersOptions["signIn"],
): Toolbox {
  const loaded = new WeakMap<LoadedFolder, Promise<ToolDefinition[]>>();
  let opened: Promise<Servers> | undefined;
  let watch: NodeJS.Timeout | undefined;

  async function open(today: LoadedFolder): Promise<Servers> {
    const { openServers } = await import("../tools/mcp/servers.ts");
    const servers = openServers({ ...settingsIn(today), folder, signIn });
    // A server that was taken out of the harness is never asked for again, so the files are checked on a timer to stop it.
    const look = () => validToday(harnesses).then((valid) => servers.update(settingsIn(valid)));
    watch = setInterval(() => look().catch(() => {}), LOOK_MS).unref();
    return servers;
  }

  return {
    async definitions() {
      const today = await harnesses.today();
      const inFiles = loaded.get(today) ?? loadToolFiles(folder, today.harness.toolFiles);
      loaded.set(today, inFiles);
      const all = [...given, ...(await inFiles)];
      const names = [SKILL, PROPOSE, SUBMIT, ...[...BUILT_IN_TOOLS, ...all].map(({ name }) => name)];
      const twin = names.find((name, index) => names.indexOf(name) !== index);
      if (twin) throw new Blocked(`Two tools are named ${twin}. Rename one.`);
      return all;
    },
    async servers() {
      const today = await harnesses.today();
      opened ??= open(today);
      const servers = await opened;
      servers.update(settingsIn(today));
      return servers;
    },
    async close() {
      const servers = await opened;
      clearInterval(watch);
      await servers?.close();
    },
  };
}

function settingsIn(today: LoadedFolder): Pick<ServersOptions, "servers" | "env"> {
  return { servers: today.harness.servers, env: environmentFor(today) };
}
