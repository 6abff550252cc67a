import { realpathSync } from "node:fs";
import { posix } from "node:path";
import { within } from "../policy/workspace.ts";
import { hashOf } from "../store/ids.ts";
import { type AgentFile, readAgents } from "./agents.ts";
import { checkMail } from "./check-mail.ts";
import { readClaudeAgents } from "./claude/agents.ts";
import { addProject } from "./claude/project.ts";
import { checkEnding } from "./ending.ts";
import type { Agent, LoadedHarness } from "./harness.ts";
import { checkMatchers } from "./hook-matchers.ts";
import { ownPrograms, scriptFilesOf } from "./hook-scripts.ts";
import { readJobs } from "./jobs.ts";
import { type KnownTool, type Loader, readFile } from "./loader.ts";
import { withoutPassword } from "./mail.ts";
import { type Problems, suggest } from "./problems.ts";
import { writtenSecrets } from "./providers.ts";
import { BRIEFINGS, readSettings } from "./settings.ts";
import { readSkills } from "./skills.ts";
import { allHooks, settleAgents } from "./staff.ts";
import { checkRuleNames } from "./tool-names.ts";

/** The folders whose files make up a harness. */
export const PARTS = ["agents", "skills", "jobs", "context", "knowledge", "evals", "tools"];

/** Each name at the top of a harness folder that the loader looks at. */
export const HARNESS_PATHS = [...PARTS, ...BRIEFINGS, "CLAUDE.local.md", ".claude", ".agents", ".mcp.json"];

/** Whether a file at this real path, present or not, would be a part of the harness in `folder`. */
export function isHarnessFile(folder: string, path: string): boolean {
  const [top] = within(realpathSync.native(folder), path)?.toLowerCase().split("/") ?? [];
  return HARNESS_PATHS.some((part) => part.toLowerCase() === top);
}

/** Always gives a value, so that `check` can describe it. It may be run only if no error was reported. */
export async function loadHarness(given: Loader): Promise<LoadedHarness> {
  const { source, problems } = given;
  const { toolFiles, declared } = await readToolFiles(given);
  const loader = { ...given, tools: [...given.tools, ...declared, { name: "Propose" }] };
  const settings = await readSettings(loader);
  const skills = await readSkills(loader);
  const agentFiles = [
    ...(await readAgents(loader, settings.names)),
    ...(await readClaudeAgents(loader, settings.names)),
  ];
  const { harness, defaultAgent, at } = await addProject(loader, settings, skills, agentFiles);
  const agents = byName(agentFiles, problems);
  const tools = loader.tools.filter(
    (tool, _, all) =>
      !tool.givesWay || !(agents.has(tool.name) || all.some((own) => own !== tool && own.name === tool.name)),
  );
  const known = { tools, agents: [...agents.keys()], servers: Object.keys(harness.servers) };
  checkRuleNames(harness.rules, known, problems);
  const plain = { agent: harness.plainAgent, at, ownServers: [], serverNames: [] };
  settleAgents([plain, ...agentFiles], skills, known, loader);
  checkMatchers(allHooks({ ...harness, agents, skills }), known, problems);
  const { onEnd } = harness.conversation;
  const shared = { briefing: harness.briefing, context: harness.context, model: harness.model };
  const staff = { agents, plainAgent: harness.plainAgent, known, onEnd, shared };
  const jobs = await readJobs(loader, staff);
  const canSend = tools.some(({ name, givesWay }) => name === "Send" && givesWay);
  if (!settings.isMailFaulty)
    checkMail({ ...harness, agents, jobs }, canSend, (...path) => at("mail", ...path), problems);
  if (onEnd) checkEnding(onEnd, jobs, at("on-end"), problems);
  const answerer = defaultAgent && agents.get(defaultAgent.name);
  if (defaultAgent && !answerer) {
    problems.error(
      defaultAgent.at,
      `Unknown agent "${defaultAgent.name}". ${suggest(defaultAgent.name, agents.keys())}`,
    );
  }
  for (const part of PARTS) for (const file of await source.list(part)) await source.include(file);
  for (const { folder, bundled } of skills.values())
    for (const file of bundled) await source.include(`${folder}/${file}`);
  const programs = ownPrograms({ ...harness, agents, skills });
  for (const file of scriptFilesOf(programs, harness.workspace)) await source.include(file);

  // Providers and the mail account always come from today's files, so the stored copy needs none of their secrets.
  const written = Object.values(harness.providers).flatMap(writtenSecrets);
  const blank = (text: string): string =>
    written.reduce((rest, key) => (key.length < 8 ? rest : rest.replaceAll(key, "redacted")), text);
  const files = Object.entries(source.files)
    .map(([path, text]) => [path, blank(withoutPassword(text, harness.mail))] as const)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    ...harness,
    version: hashOf(JSON.stringify(files)).slice(0, 16),
    files: Object.fromEntries(files),
    defaultAgent: answerer ?? harness.plainAgent,
    agents,
    jobs,
    skills,
    toolFiles,
  };
}

function byName(files: AgentFile[], problems: Problems): Map<string, Agent> {
  const agents = new Map<string, Agent>();
  for (const { agent, at } of files) {
    const twin = agents.get(agent.name);
    if (twin)
      problems.error(at("name"), `${twin.at.file} is also named "${agent.name}". Rename one of them.`);
    agents.set(agent.name, agent);
  }
  return agents;
}

/** Loading runs no code, so a file is taken to declare each `name: "…"` in it, or else its own name. */
async function readToolFiles(loader: Loader): Promise<{ toolFiles: string[]; declared: KnownTool[] }> {
  const toolFiles = (await loader.source.list("tools")).filter((file) =>
    /^tools\/[^/_][^/]*(?<!\.d|\.test)\.(ts|js|mjs)$/.test(file),
  );
  const declared: KnownTool[] = [];
  for (const file of toolFiles) {
    const named = [
      ...((await readFile(loader, file)) ?? "").matchAll(/\bname["']?\s*:\s*["'`]([\w-]+)["'`]/g),
    ].map(([, name = ""]) => name);
    declared.push(...(named.length > 0 ? named : [posix.parse(file).name]).map((name) => ({ name })));
  }
  return { toolFiles, declared };
}
