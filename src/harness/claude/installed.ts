// `init --claude` installs a hook and a skill for Claude Code. Pitwall recognises both, and leaves them out of its own runs.
import { isMap } from "../../documents/json.ts";

/** This line in a skill's front matter marks the skill that Pitwall installed. */
export const SKILL_MARK = "  installed-by: pitwall";

const HOOK_COMMAND =
  /^(?:npx )?(?:pitwall|node (?:"[^"]*|'[^']*|\S*)pitwall\.cjs["']?)(?: -C (?:"[^"]*"|'[^']*'|[^\s"';&|])+)? hook(?: \|\| exit 2)?$/;

/** Whether this command runs `pitwall hook`, and nothing else. */
export function isPitwallHook(command: string): boolean {
  return HOOK_COMMAND.test(command.trim());
}

export function isInstalledSkill(text: string): boolean {
  return text.split(/\r?\n/).includes(SKILL_MARK);
}

/** Returns the entries of a settings file that run `pitwall hook` before a call. */
export function pitwallHooksIn(settings: unknown): { command: string }[] {
  const listed = (parent: unknown, key: string): unknown[] => (isMap(parent) ? [parent[key]].flat() : []);
  return listed(settings, "hooks")
    .flatMap((events) => listed(events, "PreToolUse"))
    .flatMap((group) => listed(group, "hooks"))
    .filter((hook): hook is { command: string } => isMap(hook) && isPitwallHook(String(hook.command)));
}
