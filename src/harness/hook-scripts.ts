// Which files a hook or a notice runs. They run outside the sandbox, so no agent may write them.
import { resolve } from "node:path";
import { within } from "../policy/workspace.ts";
import type { LoadedHarness } from "./harness.ts";
import type { Hook } from "./hooks.ts";
import { allHooks } from "./staff.ts";

export type Program = Pick<Hook, "command" | "args">;

const SCRIPT = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|lua|awk|jq)$/i;
const RUNS_ITS_ARGUMENT =
  /(^|\/)(\.|source|exec|env|nohup|run|(ba|z|da)?sh|node|tsx|bun|python[\d.]*|ruby|perl|php)$/;
const WORD = /(?:"[^"]*"|'[^']*'|[^\s"';&|()<>`])+|[;&|()<>`\n]/g;

/** Returns the commands of the harness's hooks and notices, which run outside the sandbox. */
export function ownPrograms(
  harness: Pick<LoadedHarness, "hooks" | "agents" | "skills" | "notify">,
): Program[] {
  const notices = harness.notify.filter(({ kind }) => kind === "command");
  return [...allHooks(harness), ...notices.map(({ to }) => ({ command: to, args: undefined }))];
}

/**
 * Absolute paths, present or not: a script that an agent could create would be run too. A file that the hook
 * only reads or appends to, such as a log, is not among them.
 */
export function scriptsOfHook({ command, args }: Program, workspace: string, project: string): string[] {
  const words = args ? [command, ...args] : (command.match(WORD) ?? []);
  return scriptsIn(words, workspace, project);
}

/** Returns the scripts of these hooks that are in the harness folder, as paths from there. */
export function scriptFilesOf(hooks: Program[], workspace: string): string[] {
  const project = resolve("/any/harness/folder");
  return hooks
    .flatMap((hook) => scriptsOfHook(hook, resolve(project, workspace), project))
    .flatMap((script) => within(project, script) || []);
}

function scriptsIn(words: string[], start: string, project: string): string[] {
  const scripts: string[] = [];
  let folder = start;
  let before = ";";
  for (const written of words) {
    const word = written
      .replace(/["']/g, "")
      .replace(/\$CLAUDE_PROJECT_DIR\b|\$\{CLAUDE_PROJECT_DIR(:-[^}]*)?\}/g, () => project);
    if (/^-\w*c$/.test(word) && /sh$/.test(before)) before = "-c";
    else if (before === "-c") {
      scripts.push(...scriptsIn(written.replace(/^(["'])(.*)\1$/s, "$2").match(WORD) ?? [], folder, project));
      before = "";
    } else if (!/^(-|\w+=)/.test(word)) {
      const isPath =
        /^[^$*~\n]+$/.test(word) && !word.includes("://") && !/[(){};]/.test(word.replace(project, ""));
      const isProgram = /^([;&|(`\n]|then|else|do|if)$/.test(before) && word.includes("/");
      const isRun = RUNS_ITS_ARGUMENT.test(before) && /[./]/.test(word);
      if (before === "cd") folder = resolve(folder, word);
      else if (isPath && before !== ">" && (isProgram || isRun || SCRIPT.test(word)))
        scripts.push(resolve(folder, word));
      before = word;
    }
  }
  return scripts;
}
