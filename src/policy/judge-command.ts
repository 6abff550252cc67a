// An allow must match each part of a command as it stands. A deny or an ask matches whatever a part may run.
import { posix } from "node:path";
import { type CommandPart, commandParts } from "./command-parts.ts";
import type { ActVerdict } from "./judge-path.ts";
import { fold } from "./path-pattern.ts";
import type { Permission, Policy } from "./policy.ts";
import { matchesWildcard } from "./wildcard.ts";

/** Programs that run some of their arguments as a command. */
const WRAPPER =
  /^(builtin|busybox|chrt|command|doas|env|exec|find|flock|ionice|nice|nohup|npx|setsid|stdbuf|strace|sudo|taskset|time|timeout|unshare|watch|xargs)$/;
/** Programs that run an argument, or their input, as shell code. */
const SHELL = /^((a|ba|da|k|z)?sh|env|eval|flock|script|su|trap|watch)$/;
const HARMLESS_VARIABLE = /^(CI|LANG|LC_ALL|NO_COLOR|NODE_ENV|PYTHON(DONTWRITEBYTECODE|UNBUFFERED)|TZ)=/;
const DEEPEST = 5;

export async function judgeCommand(policy: Policy, command: string): Promise<ActVerdict> {
  const rules = policy.permissions.filter((rule) => rule.tool === "Bash" && rule.specifier !== undefined);
  if (rules.length === 0) return undefined;

  const limits = rules.filter((rule) => rule.verdict !== "allow");
  if (limits[0]) {
    const seen = { forms: new Set<string>(), scripts: new Set<string>(), isKnown: true };
    await unwrap(command, seen, 0);
    const forms = [...seen.forms].map(fold);
    const met = limits.filter((rule) => forms.some((form) => matches(fold(rule.specifier ?? ""), form)));
    const rule = met.find(({ verdict }) => verdict === "deny") ?? met[0];
    if (rule) return { verdict: rule.verdict, rule };
    // It may be the very command that the rule forbids.
    if (!seen.isKnown) return { verdict: "ask", rule: limits[0], isUnsure: true };
  }
  const allows = rules.filter((rule) => rule.verdict === "allow");
  const rule = await allowing(allows, command, policy.sandbox === "off");
  return rule && { verdict: "allow", rule };
}

async function allowing(
  rules: Permission[],
  command: string,
  isBare: boolean,
): Promise<Permission | undefined> {
  const { parts, isKnown, evaluates, writes } = await commandParts(command);
  if (!isKnown) return undefined;
  const exact = rules.find(({ specifier }) => specifier === command.trim());
  // With no sandbox, nothing else holds a redirection to the rules for edits.
  if (exact || evaluates || (writes && isBare)) return exact;
  const found = parts.map((part) =>
    rules.find((rule) => spellings(part).some((text) => matches(rule.specifier ?? "", text))),
  );
  return found.every(Boolean) ? found[0] : undefined;
}

function spellings({ assignments, written, words }: CommandPart): string[] {
  const set = assignments.filter((assignment) => !HARMLESS_VARIABLE.test(assignment));
  // Without its quotes, a word with a space in it would pass for two.
  const forms = words.some((word) => /\s|^$/.test(word)) ? [written] : [written, words];
  return forms.flatMap((form) => [[...assignments, ...form].join(" "), [...set, ...form].join(" ")]);
}

interface Seen {
  forms: Set<string>;
  scripts: Set<string>;
  isKnown: boolean;
}

async function unwrap(command: string, seen: Seen, depth: number): Promise<void> {
  if (seen.scripts.has(command)) return;
  seen.scripts.add(command);
  const { parts, isKnown } = await commandParts(command);
  if (depth > DEEPEST || (depth === 0 && !isKnown)) seen.isKnown = false;
  if (depth > DEEPEST) return;
  seen.forms.add(command.trim());
  for (const { assignments, written, words, input } of parts) {
    seen.forms.add([...assignments, ...written].join(" ")).add(written.join(" "));
    const nameAt = (index: number) => fold(posix.basename(words[index] ?? ""));
    // Each wrapper has options of its own, so any later word is taken for the start of a command.
    const starts = WRAPPER.test(nameAt(0)) ? words.length : 1;
    if (starts > 1 && words.length > 500) seen.isKnown = false;
    for (let start = 0; start < Math.min(starts, 500); start++) {
      const name = nameAt(start);
      const args = words.slice(start + 1);
      seen.forms.add(words.slice(start).join(" ")).add([name, ...args].join(" "));
      if (name === "git") seen.forms.add([name, ...afterGitOptions(args)].join(" "));
      if (!SHELL.test(name)) continue;
      const scripts = name === "eval" ? [args.join(" ")] : [...args, ...input];
      for (const script of scripts) await unwrap(script, seen, depth + 1);
    }
  }
}

function afterGitOptions(args: string[]): string[] {
  let at = 0;
  while (args[at]?.startsWith("-"))
    at += /^(-[cC]|--(git-dir|work-tree|namespace))$/.test(args[at] ?? "") ? 2 : 1;
  return args.slice(at);
}

/** `ls *` and `ls:*` match `ls` and `ls -l`, and not `lsof`. */
function matches(specifier: string, text: string): boolean {
  const pattern = specifier.replace(/\s*:\*$/, " *");
  const tidy = pattern.replace(/[ \t]+/g, " ");
  return [pattern, tidy].some(
    (each) =>
      matchesWildcard(each, text) || (each.endsWith(" *") && matchesWildcard(each.slice(0, -2), text)),
  );
}
