// HARNESS.md, or the file that stands in for it.
import * as z from "zod";
import { bindKey, toolList } from "./agents.ts";
import { blankAgent } from "./blank-agent.ts";
import { readBriefing } from "./briefing.ts";
import { MEMORIES } from "./claude/files.ts";
import { readLoose } from "./claude/front-matter.ts";
import type { LoadedHarness } from "./harness.ts";
import { readHooks } from "./hooks.ts";
import { amount, budget, count, readKeys, text, texts } from "./keys.ts";
import { type Loader, readContext, readFile } from "./loader.ts";
import { mailKey } from "./mail.ts";
import { splitFrontMatter } from "./markdown.ts";
import { type ModelNames, modelOrder, resolveModels } from "./model-names.ts";
import { notifyKey, readRecipients } from "./notify.ts";
import type { At, Problems } from "./problems.ts";
import { checkProviders, providerKeys } from "./providers.ts";
import { joinRules, permissionsKey, readPermissions } from "./rules.ts";
import { server, serverName } from "./servers.ts";

export const BRIEFINGS = ["HARNESS.md", "CLAUDE.md", "AGENTS.md"];

const KEYS = {
  model: modelOrder,
  models: z.record(text, modelOrder),
  providers: z.record(text, providerKeys),
  budget,
  retry: z.strictObject({ attempts: count, rest: z.number().min(0) }).partial(),
  workspace: text,
  languages: texts.pipe(
    z.array(z.string().regex(/^[a-z]{3}(_[a-z]+)*$/, "must be a code such as eng, deu or chi_sim")).min(1),
  ),
  context: texts,
  tools: toolList,
  bind: bindKey,
  agent: text,
  permissions: permissionsKey,
  mcp: z.record(serverName, server),
  sandbox: z.union(
    [
      z.literal("off"),
      z.strictObject({ read: texts.default([]), write: texts.default([]), network: texts.default([]) }),
    ],
    "must be off, or a map of read, write and network",
  ),
  hooks: z.unknown(),
  "on-end": text,
  "end-phrases": texts,
  idle: amount,
  capture: texts,
  mail: mailKey,
  notify: notifyKey,
  database: text.regex(
    /^(postgres(ql)?:\/\/\S|\$\{)/,
    "must start with postgres://. Leave it out for SQLite",
  ),
};

export interface Settings {
  harness: Omit<
    LoadedHarness,
    "version" | "files" | "agents" | "jobs" | "skills" | "defaultAgent" | "toolFiles"
  >;
  names: ModelNames;
  /** Whether `mail` may be there without having been read, so that nothing should be said to lack it. */
  isMailFaulty: boolean;
  defaultAgent: { name: string; at: At } | undefined;
  at(...path: PropertyKey[]): At;
}

export async function readSettings(loader: Loader): Promise<Settings> {
  const { problems } = loader;
  const file = await findBriefing(loader);
  const { yaml, sound, body } = splitSettings(file, (await readFile(loader, file)) ?? "", problems);
  const keys = readKeys(yaml, KEYS, problems);
  const { values } = keys;
  const providers = values.providers ?? {};
  checkProviders(providers, (...path) => keys.at("providers", ...path), problems);
  if (/:\/\/[^/@]*:(?!\$\{)[^@]+@/.test(values.database ?? ""))
    problems.warning(
      keys.at("database"),
      `Agents can read a password that is written here. Put the address in .env, and write \${NAME} here.`,
    );

  const lost = !sound || (["providers", "models"] as const).some((key) => keys.has(key) && !values[key]);
  const aliases = { inherit: values.model ?? [], ...values.models };
  const names = { aliases, providers: lost ? undefined : providers };
  for (const [name, order] of Object.entries(values.models ?? {})) {
    resolveModels(order, names, (message) => problems.error(keys.at("models", name), message), [name]);
  }
  const prose = await readBriefing(loader, body);
  const harness: Settings["harness"] = {
    briefing: prose.text,
    rules: joinRules(readPermissions(values.permissions, keys.at, problems), prose.rules),
    pathRules: prose.pathRules,
    hooks: readHooks(values.hooks, (...path) => keys.at("hooks", ...path), "native", problems),
    mail: values.mail ?? {},
    notify: readRecipients(values.notify ?? [], (...path) => keys.at("notify", ...path), problems),
    servers: values.mcp ?? {},
    optionalServers: [],
    privateServers: [],
    sandbox: values.sandbox ?? { read: [], write: [], network: [] },
    context: await readContext(loader, values.context ?? [], keys.at("context")),
    model:
      values.model &&
      resolveModels(values.model, names, (message) => problems.error(keys.at("model"), message)),
    aliases: names.aliases,
    providers,
    retry: { attempts: 3, rest: 60, ...values.retry },
    database: values.database,
    workspace: values.workspace ?? ".",
    budget: values.budget ?? {},
    languages: values.languages ?? ["eng"],
    conversation: {
      onEnd: values["on-end"],
      endPhrases: values["end-phrases"] ?? [],
      idleMinutes: values.idle,
      capture: values.capture ?? [],
    },
    plainAgent: { ...blankAgent("", keys.at("model")), tools: values.tools, bind: values.bind ?? {} },
  };
  return {
    harness,
    names,
    isMailFaulty: !sound || (keys.has("mail") && !values.mail),
    at: keys.at,
    defaultAgent: values.agent ? { name: values.agent, at: keys.at("agent") } : undefined,
  };
}

async function findBriefing({ source }: Loader): Promise<string> {
  for (const file of ["HARNESS.md", ...MEMORIES, "AGENTS.md"])
    if ((await source.list(file)).length > 0) return file;
  return "HARNESS.md";
}

/** Another tool's briefing is held to Pitwall's format only if it has a setting of Pitwall's. */
function splitSettings(file: string, text: string, problems: Problems): ReturnType<typeof splitFrontMatter> {
  const front = /^\s*---[ \t]*\n.*?(\n---|$)/s.exec(text)?.[0] ?? "";
  if (file === "HARNESS.md" || Object.keys(KEYS).some((key) => front.includes(`\n${key}:`)))
    return splitFrontMatter(file, text, problems);
  const { at, body } = readLoose(file, text, { limits: [], others: [] }, problems.asWarnings());
  return { yaml: { data: {}, at }, sound: true, body };
}
