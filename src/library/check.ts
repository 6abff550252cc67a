// The verb `check` reports all that can be known about a harness without running anything.
import { existsSync, realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { usdCannotHold } from "../agent/call-model.ts";
import { gradeInClaudeCode } from "../claude-code/grade.ts";
import { isRegistered } from "../claude-code/register.ts";
import { languageData } from "../documents/recognition/languages.ts";
import { checkCases } from "../evals/cases.ts";
import type { ModelChoice } from "../harness/engines.ts";
import type { Agent, LoadedHarness } from "../harness/harness.ts";
import { scriptsOfHook } from "../harness/hook-scripts.ts";
import type { LoadedFolder } from "../harness/load-folder.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { type At, errorsIn, Problems } from "../harness/problems.ts";
import { allHooks, calleesOf } from "../harness/staff.ts";
import { rulesForSuppliedTools } from "../harness/supplied-tools.ts";
import { TemplateError, textsIn } from "../harness/templates.ts";
import { listsTool } from "../harness/tool-names.ts";
import { firstUnset, notSet } from "../harness/variables.ts";
import { sourceOf } from "../items/source-of.ts";
import { checkTables } from "../jobs/check-tables.ts";
import { reportPath } from "../jobs/write-report.ts";
import { inspectModel } from "../models/inspect.ts";
import { within } from "../policy/workspace.ts";
import { PROPOSE } from "../proposals/propose-tool.ts";
import { gradeRules, trustedPrograms } from "../runs/grade-rules.ts";
import type { Runtime, Setup } from "../runtime/runtime.ts";
import { NO_MODEL, setupOf } from "../runtime/setup.ts";
import { BUILT_IN_TOOLS } from "../tools/built-in.ts";
import { SKILL } from "../tools/skill.ts";
import type { CheckResult } from "./interface.ts";

export async function check(runtime: Runtime): Promise<CheckResult> {
  const problems = new Problems();
  const today = await withSuppliedTools(runtime, problems);
  const { version, agents, jobs, skills, plainAgent } = today.harness;
  let rules: CheckResult["rules"] = [];
  for (const problem of today.problems) problems.add(problem);
  await reporting(plainAgent.at, problems, async () => {
    const setup = setupOf(runtime, today);
    await checkModels(setup, today, problems);
    checkHooks(setup, problems);
    checkLanguages(setup, problems);
    checkScorers(today.harness, problems);
    checkUnattended(setup, problems);
    const place = { folder: realpathSync.native(setup.folder), workspace: setup.workspace };
    rules = gradeRules(setup, isRegistered(place) ? gradeInClaudeCode : undefined);
    // If a job did not load, each of its cases and assertions would be reported as wrong too.
    if (!errorsIn(today.problems).some(({ file }) => file.startsWith("jobs/"))) {
      await checkCases(setup, problems);
      for (const job of jobs.values()) await checkTables(job, setup.workspace, problems);
    }
    for (const { name, report } of jobs.values()) {
      const heading = { date: "2000-01-01", job: name, run: { id: "run" } };
      if (report && !/\binput\b/.test(report.to.text))
        await reporting(report.to, problems, () => reportPath(setup, report, heading));
    }
  });
  return {
    version,
    agents: [...agents.values()].map((agent) => ({
      name: agent.name,
      description: agent.description,
      tools: toolNamesOf(agent, today.harness),
    })),
    skills: [...skills.values()].map(({ name, description }) => ({ name, description })),
    trusted: trustedPrograms(today.harness),
    jobs: [...jobs.values()].map(({ name, description, stages }) => ({
      name,
      description,
      stages: stages.map((stage) => stage.name),
    })),
    rules,
    problems: problems.list(),
  };
}

/** Loads today's harness. A rule for a tool that only a program could supply is a warning here, and not an error. */
async function withSuppliedTools({ harnesses }: Runtime, problems: Problems): Promise<LoadedFolder> {
  const today = await harnesses.today();
  const rules = rulesForSuppliedTools(today);
  if (rules.length === 0 || !harnesses.supposing) return today;
  for (const rule of rules)
    problems.warning(
      rule,
      `This folder has no tool ${rule.tool}, so the harness runs only in a program that gives openHarness a tool of that name.`,
    );
  return harnesses.supposing(rules.map(({ tool }) => tool));
}

/** Returns the names of an agent's tools, as far as they can be known without running code or starting a server. */
function toolNamesOf(agent: Agent, harness: LoadedHarness): string[] {
  const { tools, withheld, bind } = agent;
  const { privateServers, skills, toolFiles } = harness;
  const servers = Object.keys(harness.servers).filter(
    (name) => !privateServers.includes(name) || agent.servers.includes(name),
  );
  const every = [
    ...BUILT_IN_TOOLS.filter(({ name, mustBind }) => !mustBind || bind[name]).map(({ name }) => name),
    ...(skills.size > 0 ? [SKILL] : []),
    PROPOSE,
    ...toolFiles.map((file) => posix.parse(file).name),
    ...servers.map((server) => `mcp__${server}__*`),
    ...(calleesOf(harness, agent).length > 0 ? ["Agent"] : []),
  ];
  return (tools ?? every).filter((name) => !withheld.some((listed) => listsTool(listed, name)));
}

/** Warns about a scorer's needless tools. Every request describes them, which costs time and distracts the model. */
function checkScorers(harness: LoadedHarness, problems: Problems): void {
  for (const { name, doer, owes, instructions } of [...harness.jobs.values()].flatMap(
    ({ forEach, stages }) => (forEach ? stages : []),
  )) {
    if (owes.kind !== "scorecard" || doer.kind !== "agent") continue;
    const { agent } = doer;
    const count = toolNamesOf(agent, harness).length;
    if (owes.scoring === "each" && agent.tools?.length) {
      problems.warning(
        instructions,
        `With "scoring: each", the stage ${name} is offered none of its agent's tools. Give the agent "tools: []", or remove "scoring".`,
      );
    } else if (owes.scoring !== "each" && agent === harness.plainAgent && !agent.tools) {
      problems.warning(
        instructions,
        `The stage ${name} has a rubric and names no agent, so a large model is offered all ${count} tools, which scoring seldom needs, and a small one none. Name an agent that has "tools: []", or put that line in HARNESS.md.`,
      );
    }
  }
}

/** Checks notices, schedules and watches in advance, because nobody will be present when they go wrong. */
function checkUnattended({ today, workspace, env }: Setup, problems: Problems): void {
  for (const recipient of today.notify) {
    const unset = recipient.kind !== "command" && firstUnset(recipient.to, env);
    if (unset) problems.warning(recipient, `${notSet(unset)}.`);
  }
  const unset = firstUnset(textsIn(today.mail).join(" "), env);
  if (unset) problems.warning(today.plainAgent.at, `${notSet(unset)}.`);
  for (const job of today.jobs.values()) {
    const start = (job.schedule || job.watch) && sourceOf(job)?.files?.start;
    if (start && job.forEach && !existsSync(join(workspace, start)))
      problems.warning(job.forEach.at, `${start} is not in the workspace. Create it, or correct the job.`);
  }
}

function checkLanguages({ folder, today }: Setup, problems: Problems): void {
  for (const code of today.languages) {
    const data = languageData(code, folder);
    if (!data.ok) problems.error(today.plainAgent.at, data.problem);
  }
}

function checkHooks({ folder, today, workspace }: Setup, problems: Problems): void {
  for (const hook of allHooks(today)) {
    for (const script of scriptsOfHook(hook, workspace, folder).filter((path) => !existsSync(path))) {
      const name = within(folder, script) ?? script;
      problems.warning(
        hook,
        `This hook names ${name}, which is not there. A hook that cannot run stops nothing.`,
      );
    }
  }
}

/** Returns each model that an agent may call, with the first agent that names it. */
export function modelsInUse({ today, modelsFor, overrides }: Setup): { choice: ModelChoice; agent: Agent }[] {
  const found = new Map<string, { choice: ModelChoice; agent: Agent }>();
  for (const agent of [today.plainAgent, ...today.agents.values()]) {
    for (const choice of overrides.model || agent.model || today.model ? modelsFor(agent) : []) {
      if (!found.has(choice.model)) found.set(choice.model, { choice, agent });
    }
  }
  return [...found.values()];
}

async function checkModels(setup: Setup, today: LoadedFolder, problems: Problems): Promise<void> {
  const { harness } = today;
  const inUse = modelsInUse(setup);
  if (inUse.length === 0 && errorsIn(today.problems).length === 0)
    problems.warning(harness.plainAgent.at, NO_MODEL);
  for (const { choice, agent } of inUse) {
    const found = await inspectModel(choice, { engines: harness, folder: setup.folder, env: setup.env });
    for (const { severity, message, file = agent.at.file, line = agent.at.line } of found.problems) {
      problems.add({ severity, message, file, line });
    }
    if (!found.priced && limitsCost(harness)) problems.warning(agent.at, usdCannotHold(choice.model));
  }
}

function limitsCost(harness: LoadedHarness): boolean {
  return [harness, ...harness.agents.values(), ...harness.jobs.values()].some(
    ({ budget }) => budget.usd !== undefined,
  );
}

/** Runs `work`, and turns an error that would refuse a run into one of the reported problems. */
async function reporting(at: At, problems: Problems, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    // The loader has already reported a faulty template.
    if (error instanceof PitwallError) problems.error(at, error.message);
    else if (!(error instanceof TemplateError)) throw error;
  }
}
