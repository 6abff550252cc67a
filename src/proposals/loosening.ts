// A change loosens a harness if it drops or raises a limit, or lets something happen without asking.

import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Provider } from "../harness/engines.ts";
import type { MailboxListing } from "../harness/for-each.ts";
import type { Agent, Budget, Check, Job, LoadedHarness, Rules, Skill, Stage } from "../harness/harness.ts";
import { ownPrograms, scriptFilesOf } from "../harness/hook-scripts.ts";
import { describeHook, type Hook, nameOfHook } from "../harness/hooks.ts";
import type { MailSettings } from "../harness/mail.ts";
import { writtenSecrets } from "../harness/providers.ts";
import { NO_RULES } from "../harness/rules.ts";
import { describeServer, scriptsOf } from "../harness/servers.ts";
import { redaction } from "../harness/variables.ts";
import { MAIL_TOOLS } from "../mail/tools.ts";

const HOOK = "the hook";

/** Each limit and grant is a phrase for a person. They are compared as text, so one thing must have one phrase. */
interface Terms {
  limits: string[];
  grants: string[];
}

/** `paths` are the files that the change touches. */
export function loosening(before: LoadedHarness, after: LoadedHarness, paths: string[]): string[] {
  const [then, now] = [termsOf(before), termsOf(after)];
  const [kept, known] = [new Set(now.limits), new Set(then.grants)];
  // A tool's file may load any other in its folder.
  const changedCode = paths.filter((path) => path.startsWith("tools/") && !/\.md$/i.test(path));
  const served = Object.values(after.servers).flatMap((server) => scriptsOf(server));
  const pairs = <T>(a: Map<string, T>, b: Map<string, T>): [T, T][] =>
    [...a].flatMap(([name, old]) => (b.has(name) ? [[old, b.get(name) as T]] : []));
  const agents: [Agent, Agent][] = [
    [before.plainAgent, after.plainAgent],
    ...pairs(before.agents, after.agents),
  ];
  const lines = [
    ...then.limits.filter((limit) => !kept.has(limit)).map((limit) => `It drops or changes ${limit}.`),
    ...now.grants.filter((grant) => !known.has(grant)).map((grant) => `It ${grant}.`),
    ...changedCode.map((file) => `It adds or changes ${file}, code that runs outside the sandbox.`),
    ...changedScripts(scriptFilesOf(ownPrograms(after), after.workspace), paths, "a hook"),
    ...changedScripts(served.map(posix.normalize), paths, "a server"),
    ...changedMail(before.mail, after.mail),
    ...raised("the harness", before.budget, after.budget),
    ...agents.flatMap(([old, agent]) => [
      ...gained(old, agent),
      ...raised(who(agent), old.budget, agent.budget),
    ]),
    ...pairs(before.jobs, after.jobs).flatMap(([old, job]) =>
      raised(`the job ${job.name}`, old.budget, job.budget),
    ),
  ];
  return [...new Set(lines)];
}

/** Returns the limits that a change adds. A hook does not count, because a failing hook lets the action go on. */
export function tightening(before: LoadedHarness, after: LoadedHarness): string[] {
  const known = new Set(termsOf(before).limits);
  return [...new Set(termsOf(after).limits)].filter((limit) => !known.has(limit) && !limit.startsWith(HOOK));
}

function termsOf(harness: LoadedHarness): Terms {
  const { sandbox, servers, providers, defaultAgent } = harness;
  const opened =
    sandbox === "off"
      ? ["turns the sandbox off"]
      : Object.entries(sandbox).flatMap(([key, list]) =>
          list.map((entry) => `adds ${entry} to sandbox.${key}`),
        );
  const own: Terms = {
    limits: [],
    grants: [
      ...opened,
      `keeps its runs in ${harness.database?.replace(/\/\/.*@/, "//") ?? ".pitwall/"}`,
      ...harness.notify.map(({ kind, to, events }) =>
        kind === "mail"
          ? `mails notices and reports to ${to.replaceAll("\n", ", ")} when a run is ${events.join(" or ")}`
          : `sends notices to the ${kind} \`${to}\``,
      ),
      ...[...harness.jobs.values()].flatMap(({ name, forEach, schedule, watch, after, monitor }) =>
        [
          forEach?.kind === "mailbox" && `has the job ${name} read ${describeMailbox(forEach)}`,
          schedule && `runs the job ${name} by itself at "${schedule.cron}"`,
          watch && `runs the job ${name} by itself when an item arrives`,
          after && `runs the job ${name} by itself after ${after.job}`,
          monitor.schedule && `monitors the job ${name} at "${monitor.schedule.cron}"`,
        ].flatMap((line) => line || []),
      ),
      `sets the workspace to ${harness.workspace}`,
      `has ${who(defaultAgent)} answer by default`,
      ...Object.entries(servers).map(
        ([name, server]) => `connects the server ${name}, ${describeServer(server)}${hidden(server)}`,
      ),
      ...Object.entries(providers).flatMap(([name, provider]) => providerGrants(name, provider)),
    ],
  };
  const all = [
    own,
    rulesOf(harness.rules, ""),
    hookTerms(harness.hooks, ""),
    ...[...harness.skills.values()].map(skillTerms),
    ...[harness.plainAgent, ...harness.agents.values()].map(agentTerms),
    ...[...harness.jobs.values()].flatMap((job) => job.stages.map((stage) => stageTerms(stage, job))),
  ];
  return { limits: all.flatMap(({ limits }) => limits), grants: all.flatMap(({ grants }) => grants) };
}

/** A changed server would be sent the password, so every change counts. A password that is written out is not shown. */
function changedMail(before: MailSettings, after: MailSettings): string[] {
  const keys = Object.keys({ ...before, ...after }) as (keyof MailSettings)[];
  return keys.flatMap((key) => {
    if (isDeepStrictEqual(before[key], after[key])) return [];
    if (after[key] === undefined) return `It removes mail.${key}.`;
    const isSecret = key === "password" && !after.password?.includes("${");
    return `It sets mail.${key}${isSecret ? "" : ` to ${JSON.stringify(after[key])}`}.`;
  });
}

function describeMailbox({ mailbox, since, subject }: MailboxListing): string {
  return `the mailbox ${mailbox}${since ? ` since ${since}` : ""}${subject ? `, for the subject ${subject}` : ""}`;
}

/** A header can carry any variable away, `body` can have a router pass requests on, and a cloud is sent its credentials. */
function providerGrants(name: string, provider: Provider): string[] {
  const { url, api, key, headers = {}, body } = provider;
  const shown = redaction(writtenSecrets(provider)).error;
  const cloud = api === "bedrock" || api === "vertex" ? [`signs in to ${name} as to ${api}`] : [];
  return [
    `sends requests for ${name} to ${url ?? "its usual address"}${key?.includes("${") ? `, with ${key}` : ""}`,
    ...cloud,
    ...Object.entries(headers).map(
      ([header, value]) => `sends ${name} the header ${header}: ${shown(value)}`,
    ),
    ...Object.entries(body ?? {}).map(
      ([field, value]) => `sends ${name} the field ${field}: ${JSON.stringify(value)}`,
    ),
  ];
}

/** Names the environment variables that a server is given, since they may hold secrets. */
function hidden(server: object): string {
  const names = [...new Set(JSON.stringify(server).match(/\$\{\w+/g))].map((name) => name.slice(2));
  return names.length > 0 ? `, with ${names.join(", ")}` : "";
}

function rulesOf({ permissions, guards, advisory }: Rules, owner: string): Terms {
  const sentences = [...permissions, ...guards, ...advisory].flatMap(({ sentence }) => sentence || []);
  const tags = [
    ...permissions.flatMap(({ verdict, written }) => (verdict === "allow" ? [] : `${verdict}: ${written}`)),
    ...guards.map((guard) =>
      "pattern" in guard ? `${guard.kind}: ${guard.pattern}` : `judge: ${guard.sentence}`,
    ),
  ];
  return {
    limits: [
      ...tags.map((tag) => `\`${tag}\`${owner}`),
      ...sentences.map((text) => `the rule "${text}"${owner}`),
    ],
    grants: permissions.flatMap(({ verdict, written }) =>
      verdict === "allow" ? `allows ${written} without asking${owner}` : [],
    ),
  };
}

function agentTerms(agent: Agent): Terms {
  const owner = `, for ${who(agent)}`;
  const [rules, checks] = [rulesOf(agent.rules, owner), checkTerms(agent.checks, owner)];
  const bound = Object.entries(agent.bind).flatMap(([tool, args]) =>
    Object.entries(args).map(
      ([arg, value]) => `the binding of ${tool}'s ${arg} to ${JSON.stringify(value)}${owner}`,
    ),
  );
  const withheld = agent.withheld.map((tool) => `the withholding of ${tool}${owner}`);
  const hooks = hookTerms(agent.hooks, owner);
  const confined = agent.confinedTo.map(({ tool }) => `the limit on what ${tool} may do${owner}`);
  const within = agent.confinedTo.flatMap(({ rules }) =>
    rules.map(({ written }) => `gives ${who(agent)} ${written}`),
  );
  return {
    limits: [...rules.limits, ...checks.limits, ...hooks.limits, ...bound, ...withheld, ...confined],
    grants: [...rules.grants, ...checks.grants, ...hooks.grants, ...within],
  };
}

function skillTerms({ name, permissions, hooks, isOffered, fork }: Skill): Terms {
  const owner = `, in the skill ${name}`;
  const [rules, own] = [rulesOf({ ...NO_RULES, permissions }, owner), hookTerms(hooks, owner)];
  return {
    limits: [
      ...rules.limits,
      ...own.limits,
      ...(isOffered ? [] : [`the limit that only a person starts the skill ${name}`]),
      ...(fork ? [`the limit that the skill ${name} runs in the agent ${fork.agent}`] : []),
    ],
    grants: [...rules.grants, ...own.grants],
  };
}

/** A hook runs outside the sandbox and may also block actions, so any change to the hooks counts as loosening. */
function hookTerms(hooks: Hook[], owner: string): Terms {
  const terms = hooks.map((hook) => {
    const { condition, seconds, isAsync } = hook;
    const when = condition ? `, if ${condition.tool}(${condition.specifier ?? "*"})` : "";
    return `${HOOK} ${nameOfHook(hook)} \`${describeHook(hook)}\` (${isAsync ? "async, " : ""}${seconds} s${when})${owner}`;
  });
  return { limits: terms, grants: terms.map((hook) => `adds ${hook}, which runs outside the sandbox`) };
}

/** A command can stay the same while its script changes, or a file beside it that the script loads. */
function changedScripts(scripts: string[], paths: string[], runner: string): string[] {
  const folders = scripts.map((script) => `${posix.dirname(script)}/`);
  return paths
    .filter(
      (path) =>
        scripts.includes(path) || (!/\.md$/i.test(path) && folders.some((folder) => path.startsWith(folder))),
    )
    .map((path) => `It adds or changes ${path}, which ${runner} may run outside the sandbox.`);
}

function stageTerms(
  { name, doer, owes, checks, when, writes, isSandboxed, goesOnUnresolved }: Stage,
  job: Job,
): Terms {
  const owner = `, in the stage ${name} of ${job.name}`;
  const condition = when ? ` when ${when.text}` : "";
  const own = checkTerms(checks, condition + owner);
  // An approval or a review that is moved after a stage no longer guards that stage.
  const later = job.stages.slice(job.stages.findIndex((stage) => stage.name === name) + 1);
  const gate = (what: string): string[] => [
    `${what}${condition}${owner}`,
    ...later.map((stage) => `${what} ahead of ${stage.name}${owner}`),
  ];
  const limits = [
    doer.kind === "approval" && gate("the approval"),
    owes.kind === "findings" &&
      gate(`the ${owes.unresolved === "block" ? "blocking " : ""}review of ${owes.of}`),
    owes.kind === "json" && `the schema${owner}`,
    owes.kind === "fields" &&
      owes.fields.flatMap(({ name: field, required }) => [
        `the field ${field}${owner}`,
        ...(required ? [`the need for ${field}${owner}`] : []),
      ]),
    !goesOnUnresolved &&
      (owes.kind === "fields" || checks.some(({ kind }) => kind === "assert")) &&
      `the block on what stays unresolved${owner}`,
    owes.kind === "scorecard" && [
      `the rubric${owner}`,
      ...owes.rubric.criteria.flatMap(({ id, must }) =>
        must === undefined ? [] : `the must-have ${id}: ${must}${owner}`,
      ),
    ],
  ];
  const grants = [
    doer.kind === "agent" && doer.agent.tools?.length !== 0 && `has ${who(doer.agent)} work${owner}`,
    doer.kind === "run" && `runs \`${doer.command.text}\` without asking${owner}`,
    doer.kind === "tool" && `calls ${doer.tool} ${JSON.stringify(doer.args)} without asking${owner}`,
    writes && `writes ${writes.path.text} without asking${owner}`,
    !isSandboxed && `turns the sandbox off${owner}`,
  ];
  return {
    limits: [...own.limits, ...limits.flatMap((limit) => limit || [])],
    grants: [...own.grants, ...grants.flatMap((grant) => grant || [])],
  };
}

function checkTerms(checks: Check[], owner: string): Terms {
  const limits = checks.flatMap(({ file: _file, line: _line, timeout: _timeout, kind, ...terms }) => {
    const text = JSON.stringify(terms, (key, value) =>
      value instanceof RegExp
        ? String(value)
        : key === "command" || key === "expression"
          ? value.text
          : value || undefined,
    );
    return `the check ${kind}${text === "{}" ? "" : ` ${text}`}${owner}`;
  });
  const grants = checks.flatMap((check) =>
    check.kind === "command" ? `runs \`${check.command.text}\` without asking${owner}` : [],
  );
  return { limits, grants };
}

function gained({ tools: before }: Agent, agent: Agent): string[] {
  if (before && !agent.tools) return [`It gives ${who(agent)} every tool.`];
  // An agent that lists no tools has all but those for mail.
  const isNew = (tool: string): boolean => (before ? !before.includes(tool) : MAIL_TOOLS.includes(tool));
  const tools = (agent.tools ?? []).filter(isNew);
  return tools.length > 0 ? [`It gives ${who(agent)} ${tools.join(", ")}.`] : [];
}

function raised(owner: string, before: Budget, after: Budget): string[] {
  return (Object.keys(before) as (keyof Budget)[]).flatMap((key) => {
    const [old, now] = [before[key], after[key]];
    if (old === undefined || (now !== undefined && now <= old)) return [];
    return `It raises the budget of ${owner} from ${old} ${key} to ${now ?? "no limit"}.`;
  });
}

function who({ name }: Agent): string {
  return name ? `the agent ${name}` : "the briefing on its own";
}
