// A change loosens a harness if it drops or raises a limit, or lets something happen without asking.

import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Agent, Budget, LoadedHarness } from "../harness/harness.ts";
import { ownPrograms, scriptFilesOf } from "../harness/hook-scripts.ts";
import type { MailSettings } from "../harness/mail.ts";
import { scriptsOf } from "../harness/servers.ts";
import { MAIL_TOOLS } from "../mail/tools.ts";
import { HOOK, termsOf, who } from "./terms.ts";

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
