// This file works out the rules that apply to a run's calls, and the paths that no call may change.
import { realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Agent, LoadedHarness, Skill } from "../harness/harness.ts";
import { ownPrograms, scriptsOfHook } from "../harness/hook-scripts.ts";
import { fillPlaces } from "../harness/invoke-skill.ts";
import { HARNESS_PATHS } from "../harness/load-harness.ts";
import { scriptsOf } from "../harness/servers.ts";
import type { Permission, Policy, Sandbox } from "../policy/policy.ts";
import { within } from "../policy/workspace.ts";
import type { Setup } from "../runtime/runtime.ts";

type Place = Pick<Setup, "folder" | "workspace" | "env" | "today" | "modelsFor">;

/** Today's rules can only make a run stricter. A limit in either version applies, and an allow must be in both. */
export function policyOf(
  setup: Place,
  began: LoadedHarness,
  today: LoadedHarness,
  agents: Agent[],
  skills: Skill[] = [],
): Policy {
  const harness = realpathSync.native(setup.folder);
  const rulesOf = (version: LoadedHarness): Permission[] => [
    ...version.rules.permissions,
    ...agents.flatMap(
      (agent) => (version === began ? agent : version.agents.get(agent.name))?.rules.permissions ?? [],
    ),
    ...skills.flatMap(({ name }) => rulesOfSkill(version.skills.get(name), harness)),
  ];
  const then = rulesOf(began);
  const now = began === today ? then : rulesOf(today);
  const isAllow = ({ verdict }: Permission): boolean => verdict === "allow";
  const permissions = [
    ...new Set([...then, ...now].filter((rule) => !isAllow(rule))),
    ...then.filter(
      (rule) => isAllow(rule) && now.some((other) => isAllow(other) && other.written === rule.written),
    ),
  ];
  return {
    workspace: setup.workspace,
    harness,
    protected: protectedPaths(setup, harness, today, began),
    permissions,
    sandbox: stricter(began.sandbox, today.sandbox),
  };
}

/** A skill may pre-approve its own script, as `Bash(${CLAUDE_SKILL_DIR}/run.sh *)`. */
function rulesOfSkill(skill: Skill | undefined, project: string): Permission[] {
  return (
    skill?.permissions.map(({ specifier, ...rule }) => ({
      ...rule,
      specifier: specifier && fillPlaces(specifier, skill, { project, session: "" }),
    })) ?? []
  );
}

function stricter(a: Sandbox, b: Sandbox): Sandbox {
  if (a === "off" || b === "off") return a === "off" ? b : a;
  const both = (key: keyof typeof a): string[] => a[key].filter((entry) => b[key].includes(entry));
  return { read: both("read"), write: both("write"), network: both("network") };
}

function protectedPaths(
  { workspace, env, today, modelsFor }: Place,
  folder: string,
  harness: LoadedHarness,
  began: LoadedHarness,
): string[] {
  // If the harness is in a subfolder of its workspace, that whole subfolder is protected.
  const parts = within(workspace, folder) ? [folder] : HARNESS_PATHS.map((part) => join(folder, part));
  const scripts = Object.values(harness.servers).flatMap((server) => scriptsOf(server, env));
  // The run that commits a proposal has its setup from before the change, which may have named the first model.
  const order = harness.model && today.model ? modelsFor(harness.plainAgent) : (harness.model ?? []);
  const replies = order.flatMap(({ model }) => /^script\/(.+)/.exec(model)?.[1] ?? []);
  const isFile = (path: string): boolean =>
    path.length < 1000 && !!statSync(path, { throwIfNoEntry: false })?.isFile();
  const named = [
    ...Object.keys(harness.files).map((path) => resolve(folder, path)),
    ...[...scripts, ...replies].map((path) => resolve(folder, path)).filter(isFile),
    ...[harness, began].flatMap(ownPrograms).flatMap((hook) => scriptsOfHook(hook, workspace, folder)),
  ];
  return [
    ...parts,
    ...new Set(named.filter((path) => parts.every((part) => within(part, path) === undefined))),
  ];
}
