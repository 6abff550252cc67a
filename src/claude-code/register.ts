// This file puts the hook and the skill into a project's .claude/ folder, and tells whether the hook is there.
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { isMap, parseJson } from "../documents/json.ts";
import { decodeText } from "../documents/text.ts";
import { pitwallHooksIn } from "../harness/claude/installed.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { realPath, within } from "../policy/workspace.ts";
import { skillText } from "./words.ts";

const SETTINGS = ".claude/settings.json";
const SKILL = ".claude/skills/pitwall/SKILL.md";

/** Where a harness is. Links in both paths have been followed. */
export interface Place {
  folder: string;
  workspace: string;
}

/** Claude Code is started in the project's top folder. That is the workspace, if the harness lies inside it. */
function projectOf({ folder, workspace }: Place): string {
  return within(workspace, folder) ? workspace : folder;
}

export function isRegistered(place: Place): boolean {
  return [SETTINGS, ".claude/settings.local.json"].some((file) =>
    pitwallHooksIn(parseJson(textOf(join(projectOf(place), file)) ?? "")).some((hook) => isFor(place, hook)),
  );
}

/** Returns the files that it wrote. `installation` is the folder of Pitwall's own package. */
export function register(place: Place, installation: string): string[] {
  const project = projectOf(place);
  const program = programIn(project, installation);
  const settings = withHook(join(project, SETTINGS), place, program);
  const manual = join(installation, "docs");
  const skill = skillText({
    command: program.forPeople,
    manual: within(project, manual) ?? manual,
    harness: within(project, place.folder) || ".",
  });
  const files = { [SETTINGS]: settings, [SKILL]: existsSync(join(project, SKILL)) ? undefined : skill };
  return Object.entries(files).flatMap(([name, text]) => {
    if (text === undefined) return [];
    const file = join(project, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    return file;
  });
}

/** Returns the new text of a settings file, or undefined if it needs no change. */
function withHook(file: string, place: Place, program: Program): string | undefined {
  const text = textOf(file);
  const settings = text?.trim() === "" ? {} : parseJson(text ?? "");
  const hooks = isMap(settings) ? (settings.hooks ?? {}) : undefined;
  const groups = isMap(hooks) ? (hooks.PreToolUse ?? []) : undefined;
  if (!isMap(settings) || !isMap(hooks) || !Array.isArray(groups))
    throw new PitwallError(
      `${file} must be one JSON object, in which "hooks.PreToolUse" is a list if it is there. Mend it, and try again.`,
    );
  // Claude Code lets a call go on if a hook cannot start, unless the exit code is 2.
  const command = `${program.forHook} -C ${folderWord(place)} hook || exit 2`;
  const known = pitwallHooksIn(settings).find((hook) => isFor(place, hook));
  if (known?.command === command) return undefined;
  if (known) known.command = command;
  else
    settings.hooks = {
      ...hooks,
      PreToolUse: [...groups, { matcher: "*", hooks: [{ type: "command", command }] }],
    };
  const written = `${JSON.stringify(settings, null, /^[ \t]+/m.exec(text ?? "")?.[0] ?? 2)}\n`;
  return text && readFileSync(file).includes("\r\n") ? written.replaceAll("\n", "\r\n") : written;
}

/** A project may have several harnesses, each with a hook of its own. */
function isFor(place: Place, { command }: { command: string }): boolean {
  return command.includes(` -C ${folderWord(place)} `) || !command.includes(" -C ");
}

function folderWord(place: Place): string {
  return pathWord(projectOf(place), place.folder);
}

/** How Pitwall is started, by the hook and at a prompt. */
interface Program {
  forHook: string;
  forPeople: string;
}

/** The settings are shared, so they name this machine's own path only if Pitwall can be found in no other way. */
function programIn(project: string, installation: string): Program {
  const script = realpathSync.native(join(installation, "dist/cli/pitwall.cjs"));
  const byPath = `node ${pathWord(project, script)}`;
  // The hook does not use npx, which takes several times as long to start.
  if (within(project, script) !== undefined) return { forHook: byPath, forPeople: "npx pitwall" };
  const isOnPath = (process.env.PATH ?? "")
    .split(delimiter)
    .some((folder) => !folder.includes("node_modules") && realPath(join(folder, "pitwall")) === script);
  const command = isOnPath ? "pitwall" : byPath;
  return { forHook: command, forPeople: command };
}

/** Writes a path as one word for a shell, from the project's folder if it is in there. */
function pathWord(project: string, path: string): string {
  const inside = within(project, path);
  const escaped = (inside ?? path).replace(/["$`\\]/g, "\\$&");
  return inside === undefined ? `"${escaped}"` : `"$CLAUDE_PROJECT_DIR${escaped && `/${escaped}`}"`;
}

/** Returns an empty text for a file that is not there, and undefined for one that is not text. */
function textOf(file: string): string | undefined {
  if (!existsSync(file)) return "";
  const text = decodeText(readFileSync(file));
  return text.ok ? text.value : undefined;
}
