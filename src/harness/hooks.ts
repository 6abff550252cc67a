// Command hooks, shaped as in Claude Code's settings.

import { isMap } from "../documents/json.ts";
import { parsePattern } from "../policy/parse-pattern.ts";
import type { Pattern } from "../policy/policy.ts";
import { notHonoured } from "./claude/front-matter.ts";
import { isPitwallHook } from "./claude/installed.ts";
import { type At, type Problems, suggest } from "./problems.ts";

const HOOK_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "SubagentStop",
  "Stop",
  "SessionEnd",
] as const;

export type HookEvent = (typeof HOOK_EVENTS)[number];

export interface Hook extends At {
  event: HookEvent;
  /** The matcher as it was written. An empty one matches everything. */
  matcher: string;
  /** The rule in its `if`. */
  condition: Pattern | undefined;
  command: string;
  /** With these, `command` is a program and no shell reads it. */
  args: string[] | undefined;
  seconds: number;
  /** It was written to run in the background, so what it says decides nothing. */
  isAsync: boolean;
}

/** What is unknown or not honoured is an error in a native file, and a warning in a foreign one. */
export type Strictness = "native" | "foreign";

const KEYS = ["type", "command", "args", "timeout", "if", "async", "matcher", "statusMessage", "shell"];
const SECONDS: Partial<Record<HookEvent, number>> = { UserPromptSubmit: 30, SessionEnd: 60 };
export const NAMES_ONLY = /^[\w\s,|-]*$/;

export function matches({ matcher }: Pick<Hook, "matcher">, names: string[]): boolean {
  if (matcher === "") return true;
  if (NAMES_ONLY.test(matcher)) return matcher.split(/[|,]/).some((name) => names.includes(name.trim()));
  return names.some((name) => new RegExp(matcher).test(name));
}

export function nameOfHook({ event, matcher }: Hook): string {
  return matcher ? `${event}(${matcher})` : event;
}

export function describeHook({ command, args = [] }: Hook): string {
  return [command, ...args].join(" ");
}

export function readHooks(
  written: unknown,
  at: (...path: PropertyKey[]) => At,
  strictness: Strictness,
  problems: Problems,
): Hook[] {
  if (written === undefined) return [];
  if (!isMap(written))
    return (
      problems.error(at(), '"hooks" must be a map from events, such as PreToolUse, to their hooks.') ?? []
    );
  const reading = {
    problems,
    strictness,
    unknown: strictness === "native" ? problems : problems.asWarnings(),
  };
  return Object.entries(written).flatMap(([name, groups]) => {
    const event = HOOK_EVENTS.find((known) => known === name);
    if (!event) {
      const isSlip = HOOK_EVENTS.some(
        (known) => known.toLowerCase() === name.toLowerCase().replace(/[-_]/g, ""),
      );
      const remedy = isSlip ? suggest(name, HOOK_EVENTS) : `It fires ${HOOK_EVENTS.join(", ")}.`;
      return (
        (isSlip ? problems : reading.unknown).error(at(name), notHonoured(`the event "${name}"`, remedy)) ??
        []
      );
    }
    return [groups].flat().flatMap((group: unknown, index) => {
      if (!isMap(group) || !("hooks" in group)) return readHook(event, group, at(name, index), reading) ?? [];
      const { hooks, matcher, ...others } = group;
      for (const key of Object.keys(others))
        reading.unknown.error(at(name, index, key), notHonoured(`"${key}" beside a list of hooks`));
      return [hooks].flat().flatMap((hook: unknown, place) => {
        const whole = { matcher, ...(isMap(hook) ? hook : { command: hook }) };
        return readHook(event, whole, at(name, index, "hooks", place), reading) ?? [];
      });
    });
  });
}

function readHook(
  event: HookEvent,
  written: unknown,
  at: At,
  { problems, unknown, strictness }: { problems: Problems; unknown: Problems; strictness: Strictness },
): Hook | undefined {
  const hook = isMap(written) ? written : { command: written };
  const { type = "command", shell = "bash", command, args, timeout = SECONDS[event] ?? 600 } = hook;
  if (type !== "command" || shell !== "bash") {
    const what = type === "command" ? `a hook for ${shell}` : `a hook of the type "${type}"`;
    return unknown.error(at, notHonoured(what, `This ${event} hook never fires, and stops nothing.`));
  }
  for (const key of Object.keys(hook).filter((key) => !KEYS.includes(key)))
    unknown.error(at, notHonoured(`"${key}" in a hook`));
  if (typeof command !== "string" || command.trim() === "")
    return problems.error(at, 'A hook needs a "command".');
  // That hook holds Claude Code to the rules which a run enforces by itself.
  if (strictness === "foreign" && args === undefined && isPitwallHook(command)) return undefined;
  if (args !== undefined && !Array.isArray(args)) return problems.error(at, '"args" must be a list.');
  if (typeof timeout !== "number" || timeout <= 0)
    return problems.error(at, '"timeout" must be seconds, more than 0.');
  if (hook.async) problems.warning(at, 'Pitwall waits for an "async" hook, and ignores what it says.');

  const takesMatcher = event !== "UserPromptSubmit" && event !== "Stop";
  const matcher = takesMatcher && hook.matcher !== "*" ? [hook.matcher ?? []].flat().join("|").trim() : "";
  try {
    RegExp(matcher);
  } catch {
    return problems.error(
      at,
      `The matcher "${matcher}" is neither a list of names nor a regular expression.`,
    );
  }
  const condition = hook.if === undefined ? undefined : parsePattern(String(hook.if));
  if (condition?.ok === false) return problems.error(at, condition.problem);
  if (condition && !event.endsWith("ToolUse"))
    return unknown.error(at, `This hook never fires: "if" is about a tool call, and ${event} has none.`);
  return {
    event,
    matcher,
    condition: condition?.value,
    command,
    args: args?.map(String),
    seconds: timeout,
    isAsync: !!hook.async,
    file: at.file,
    line: at.line,
  };
}
