import type { LoadedHarness } from "../harness/harness.ts";
import { type LoadedFolder, loadFolder } from "../harness/load-folder.ts";
import { loadHarness } from "../harness/load-harness.ts";
import type { KnownTool } from "../harness/loader.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { describeProblem, errorsIn, type Problem, Problems } from "../harness/problems.ts";
import { type Source, storedSource } from "../harness/source.ts";
import type { Environment } from "../harness/variables.ts";
import { Blocked } from "../journal/stops.ts";
import { LETTER_INPUT, MAIL_TOOLS } from "../mail/tools.ts";
import type { Sql } from "../store/database.ts";
import { readVersion } from "../store/versions.ts";
import { BUILT_IN_TOOLS } from "../tools/built-in.ts";
import { inputOf } from "../tools/code-tool.ts";
import type { ToolDefinition } from "../tools/define-tool.ts";
import { placeholdersOf } from "../tools/shell/placeholders.ts";
import { SKILL } from "../tools/skill.ts";

export interface Harnesses {
  /** Returns the harness as it is now, whether or not it is valid. */
  today(): Promise<LoadedFolder>;
  /** Loads today's folder as if the calling program also supplied tools of these names. */
  supposing?(tools: string[]): Promise<LoadedFolder>;
  /** Returns a stored version of the harness, such as the one that a run began with. */
  version(sql: Sql, hash: string): Promise<LoadedHarness>;
  /** Loads a harness from other files, such as today's with a proposed change, and runs none of their code. */
  load(source: Source): Promise<{ harness: LoadedHarness; problems: Problem[] }>;
}

/** Loads the folder again only when a file has changed. `given` are the tools that the calling program supplies. */
export function harnessesIn(folder: string, given: ToolDefinition[] = []): Harnesses {
  const tools = knownTools(given);
  const versions = new Map<string, Promise<LoadedHarness>>();
  let latest: Promise<LoadedFolder> | undefined;

  async function load(source: Source): ReturnType<Harnesses["load"]> {
    const problems = new Problems();
    const harness = await loadHarness({ source, problems, tools });
    return { harness, problems: problems.list() };
  }

  async function loadVersion(sql: Sql, hash: string): Promise<LoadedHarness> {
    const today = await latest;
    if (today?.harness.version === hash) return today.harness;
    const { harness, problems } = await load(storedSource(await readVersion(sql, hash)));
    const [error] = errorsIn(problems);
    if (!error) return harness;
    throw new Blocked(`The harness that this run began with no longer loads. ${describeProblem(error)}`);
  }

  return {
    load,
    supposing: (names) =>
      loadFolder(folder, [...tools, ...names.map((name) => ({ name }))], placeholdersOf(folder)),
    async today() {
      const last = latest;
      const loaded = await last?.catch(() => undefined);
      if (loaded && !loaded.hasChanged()) return loaded;
      if (!latest || latest === last) latest = loadFolder(folder, tools, placeholdersOf(folder));
      return latest;
    },
    version(sql, hash) {
      const harness = versions.get(hash) ?? loadVersion(sql, hash);
      versions.set(hash, harness);
      harness.catch(() => versions.delete(hash));
      return harness;
    },
  };
}

/** Returns today's harness. Throws a `PitwallError` that lists every error if the harness is not valid. */
export async function validToday(harnesses: Harnesses): Promise<LoadedFolder> {
  const today = await harnesses.today();
  const errors = errorsIn(today.problems);
  if (errors.length === 0) return today;
  const count = errors.length === 1 ? "an error" : `${errors.length} errors`;
  throw new PitwallError(`The harness has ${count}:`, errors);
}

const environments = new WeakMap<LoadedFolder, Environment>();

export function environmentFor(today: LoadedFolder): Environment {
  const env = environments.get(today) ?? { ...today.env, ...process.env };
  environments.set(today, env);
  return env;
}

export function knownTools(given: ToolDefinition[]): KnownTool[] {
  const known = (name: string, input: Record<string, unknown>, settings?: object): KnownTool => ({
    name,
    bindable: Object.keys({ ...(input.properties as object), ...settings }),
  });
  return [
    ...BUILT_IN_TOOLS.map(({ name, input, settings, mustBind }) => ({
      ...known(name, input, settings),
      mustBind,
    })),
    { name: SKILL },
    ...MAIL_TOOLS.map((name) => ({ ...known(name, LETTER_INPUT), givesWay: true })),
    ...given.map((definition) => known(definition.name, inputOf(definition))),
  ];
}
