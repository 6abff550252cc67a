// A harness's terms are its limits, and what it lets happen without asking. loosening.ts compares those of two versions.
import type { Provider } from "../harness/engines.ts";
import type { MailboxListing } from "../harness/for-each.ts";
import type { Agent, Check, Job, LoadedHarness, Rules, Skill, Stage } from "../harness/harness.ts";
import { describeHook, type Hook, nameOfHook } from "../harness/hooks.ts";
import { writtenSecrets } from "../harness/providers.ts";
import { NO_RULES } from "../harness/rules.ts";
import { describeServer } from "../harness/servers.ts";
import { redaction } from "../harness/variables.ts";

/** The phrase for each hook starts with this. */
export const HOOK = "the hook";

/** Each limit and grant is a phrase for a person. They are compared as text, so one thing must have one phrase. */
interface Terms {
  limits: string[];
  grants: string[];
}

export function termsOf(harness: LoadedHarness): Terms {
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
      `sets the workspace to ${harness.workspace}`,
      `has ${who(defaultAgent)} answer by default`,
      ...Object.entries(servers).map(
        ([name, server]) => `connects the server ${name}, ${describeServer(server)}${variablesOf(server)}`,
      ),
      ...Object.entries(providers).flatMap(([name, provider]) => providerGrants(name, provider)),
    ],
  };
  const all = [
    own,
    ruleTerms(harness.rules, ""),
    hookTerms(harness.hooks, ""),
    ...[...harness.skills.values()].map(skillTerms),
    ...[harness.plainAgent, ...harness.agents.values()].map(agentTerms),
    ...[...harness.jobs.values()].flatMap((job) => [
      jobTerms(job),
      ...job.stages.map((stage) => stageTerms(stage, job)),
    ]),
  ];
  return { limits: all.flatMap(({ limits }) => limits), grants: all.flatMap(({ grants }) => grants) };
}

function jobTerms({ name, forEach, schedule, watch, after, monitor, failIf, trust }: Job): Terms {
  const percent = (share: number): string => `${Number((share * 100).toFixed(2))}%`;
  const limits = [
    failIf && `the gate \`${failIf.text}\` of the job ${name}`,
    trust && `the promise that ${percent(trust.agree)} of the sure results of the job ${name} match`,
    trust?.check && `the blind check of ${percent(trust.check)} of the results of the job ${name}`,
  ];
  const grants = [
    forEach?.kind === "mailbox" && `has the job ${name} read ${describeMailbox(forEach)}`,
    schedule && `runs the job ${name} by itself at "${schedule.cron}"`,
    watch && `runs the job ${name} by itself when an item arrives`,
    after && `runs the job ${name} by itself after ${after.job}`,
    monitor.schedule && `monitors the job ${name} at "${monitor.schedule.cron}"`,
  ];
  return { limits: limits.flatMap((limit) => limit || []), grants: grants.flatMap((grant) => grant || []) };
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
function variablesOf(server: object): string {
  const names = [...new Set(JSON.stringify(server).match(/\$\{\w+/g))].map((name) => name.slice(2));
  return names.length > 0 ? `, with ${names.join(", ")}` : "";
}

function ruleTerms({ permissions, guards, advisory }: Rules, owner: string): Terms {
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
  const [rules, checks] = [ruleTerms(agent.rules, owner), checkTerms(agent.checks, owner)];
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
  const [rules, own] = [ruleTerms({ ...NO_RULES, permissions }, owner), hookTerms(hooks, owner)];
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

function stageTerms(
  { name, doer, owes, checks, when, writes, isSandboxed, goesOnUnresolved }: Stage,
  job: Job,
): Terms {
  const owner = `, in the stage ${name} of ${job.name}`;
  const condition = when ? ` when ${when.text}` : "";
  const own = checkTerms(checks, condition + owner);
  // An approval or a review that is moved after a stage no longer guards that stage.
  const later = job.stages.slice(job.stages.findIndex((stage) => stage.name === name) + 1);
  const guarding = (what: string): string[] => [
    `${what}${condition}${owner}`,
    ...later.map((stage) => `${what} ahead of ${stage.name}${owner}`),
  ];
  const limits = [
    doer.kind === "approval" && guarding("the approval"),
    owes.kind === "findings" &&
      guarding(`the ${owes.unresolved === "block" ? "blocking " : ""}review of ${owes.of}`),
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

export function who({ name }: Agent): string {
  return name ? `the agent ${name}` : "the briefing on its own";
}
