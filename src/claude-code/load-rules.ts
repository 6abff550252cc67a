// This file loads a harness, and takes from it the rules that the hook applies.
import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { isForeign, MEMORIES } from "../harness/claude/files.ts";
import { loadFolder, type StampedFolder } from "../harness/load-folder.ts";
import { HARNESS_PATHS } from "../harness/load-harness.ts";
import { describeProblem, errorsIn, type Problem } from "../harness/problems.ts";
import { BRIEFINGS } from "../harness/settings.ts";
import { rulesForSuppliedTools } from "../harness/supplied-tools.ts";
import { messageOf } from "../journal/stops.ts";
import { namesTool } from "../policy/parse-pattern.ts";
import type { Permission } from "../policy/policy.ts";
import { policyOf } from "../runs/policy.ts";
import { environmentFor, knownTools } from "../runtime/harnesses.ts";
import { placeholdersOf } from "../tools/shell/placeholders.ts";
import type { HookRule, HookRules, Unreadable } from "./answer.ts";
import { cacheRules } from "./rules-cache.ts";

/** Claude Code has no tools of these names, and does their work with these commands. */
const GIT_COMMANDS = { Commit: "git commit *", Push: "git push *" };

/** `workspace` replaces the harness's own. This never throws. */
export async function loadRules(path: string, workspace?: string): Promise<HookRules | Unreadable> {
  const folder = resolve(path);
  const unreadable = (problem: string, errors: Problem[] = []): Unreadable => ({
    problem,
    mendable: [...HARNESS_PATHS, ...errors.map(({ file }) => file)].map((part) => join(folder, part)),
  });
  try {
    const { today, errors } = await loadWithErrors(folder);
    if (errors.length > 0) return unreadable(errors.map(describeProblem).join("\n"), errors);
    // The folder .claude/ alone loads as a harness, so a briefing that was moved away would silently take its rules along.
    if (!hasBriefing(folder)) return unreadable(`There is no HARNESS.md or CLAUDE.md in ${folder}.`);
    const rules = rulesOf(today, folder, resolve(workspace ?? resolve(folder, today.harness.workspace)));
    if (workspace === undefined) cacheRules(folder, rules, today.stamps);
    return rules;
  } catch (error) {
    return unreadable(messageOf(error));
  }
}

export function hasBriefing(folder: string): boolean {
  return [...BRIEFINGS, ...MEMORIES].some((file) => existsSync(join(folder, file)));
}

/** A job holds no rules, so an error that goes away without the jobs is left out. Someone may be writing that job. */
async function loadWithErrors(folder: string): Promise<{ today: StampedFolder; errors: Problem[] }> {
  const load = (supplied: Permission[], ...ignored: string[]): Promise<StampedFolder> =>
    loadFolder(
      folder,
      [...knownTools([]), ...supplied.map(({ tool }) => ({ name: tool }))],
      new Set([...placeholdersOf(folder), ...ignored]),
    );
  const today = await load([]);
  const errors = errorsIn(today.problems);
  if (errors.length === 0) return { today, errors };
  const { problems } = await load(rulesForSuppliedTools(today), join(folder, "jobs"));
  const lasting = new Set(problems.map(describeProblem));
  return { today, errors: errors.filter((error) => lasting.has(describeProblem(error))) };
}

function rulesOf(today: StampedFolder, folder: string, workspace: string): HookRules {
  const { harness } = today;
  const place = {
    folder,
    workspace: realpathSync.native(workspace),
    today: harness,
    env: environmentFor(today),
    modelsFor: () => harness.model ?? [],
  };
  const policy = policyOf(place, harness, harness, []);
  return {
    policy: { ...policy, workspace, permissions: policy.permissions.flatMap(inClaudeCode) },
    agents: [...harness.agents.values()].map((agent) => ({
      name: agent.name,
      isDefault: agent === harness.defaultAgent,
      permissions: agent.rules.permissions.flatMap(inClaudeCode),
    })),
  };
}

/** Returns the rules that hold Claude Code to this one. */
export function inClaudeCode(rule: Permission): HookRule[] {
  // A person can leave a mode such as `plan` during a session, which the hook must not prevent.
  if (rule.isImplied) return [];
  const isClaudes = isForeign(rule.file) && rule.sentence === undefined;
  const commands = Object.entries(GIT_COMMANDS)
    .filter(([tool]) => rule.verdict !== "allow" && namesTool(rule, tool))
    .map(([, specifier]) => ({ ...rule, tool: "Bash", specifier }));
  return [{ ...rule, isClaudes }, ...commands];
}
