// `/skill args` at the start of a person's prompt, and the arguments of a skill however it is started.
import { type Attempt, failure, success } from "../documents/document.ts";
import type { Agent, LoadedHarness, Skill } from "./harness.ts";
import { suggest } from "./problems.ts";
import { INLINE_COMMAND } from "./skills.ts";
import { forkOf } from "./staff.ts";

export interface Invocation {
  /** What the model is given in place of what was typed. */
  prompt: string;
  /** Its pre-approvals, limits and hooks hold for this turn. */
  skill?: Skill;
  /** Who does it, with none of the conversation, in place of the agent that was asked. */
  fork?: Agent;
}

/** What `${CLAUDE_…}` stands for. */
export interface Whereabouts {
  /** The harness folder. */
  project: string;
  session: string;
}

/** Undefined for a prompt that starts with no command, or with a path such as /etc/hosts. */
export function commandIn(
  { skills }: LoadedHarness,
  prompt: string,
): Attempt<{ skill: Skill; args: string }> | undefined {
  const [, typed, args = ""] = /^\s*\/([^\s/]+)(?:\s+(.*))?$/s.exec(prompt) ?? [];
  if (typed === undefined || skills.size === 0) return undefined;
  const name = typed.normalize();
  const all = [...skills.values()];
  const skill =
    skills.get(name) ?? all.find(({ file }) => file === `.claude/commands/${name.replaceAll(":", "/")}.md`);
  if (!skill) {
    const names = all.flatMap((each) => (each.isInvocable ? each.name : []));
    return failure(`There is no skill "${name}". ${suggest(name, names)}`);
  }
  return skill.isInvocable
    ? success({ skill, args })
    : failure(`The skill "${name}" is not one that a person starts. See ${skill.file}.`);
}

export function invokeSkill(
  harness: LoadedHarness,
  asked: Agent,
  prompt: string,
  where: Whereabouts,
): Attempt<Invocation> {
  const command = commandIn(harness, prompt);
  if (!command?.ok) return command ?? success({ prompt });
  const { skill, args } = command.value;
  const files =
    skill.bundled.length > 0 ? `\n\nThe skill's files stand in ${where.project}/${skill.folder}/.` : "";
  return success({
    prompt: expandSkill(skill, args, where) + files,
    skill,
    fork: forkOf(harness, skill, asked),
  });
}

/** Fills in a skill's arguments in one pass, so that nothing in an argument is itself replaced. */
export function expandSkill(skill: Skill, given: string, where: Whereabouts): string {
  const args = given.trim();
  const words = (args.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
  let isUsed = false;
  const text = fillPlaces(skill.instructions, skill, where).replace(
    /(\\*)\$(?:ARGUMENTS\[(\d+)\]|(\d+)(?!\w)|([A-Za-z_]\w*))/g,
    (whole, slashes: string, indexed?: string, numbered?: string, name = "") => {
      const place = skill.argumentNames.indexOf(name);
      if (name !== "" && name !== "ARGUMENTS" && place < 0) return whole;
      if (slashes.length === 1) return whole.slice(1);
      const value =
        name === "ARGUMENTS" ? args : name ? (words[place] ?? "") : words[Number(indexed ?? numbered)];
      isUsed ||= value !== undefined;
      return value === undefined ? whole : slashes + value;
    },
  );
  return [
    text || `Use the skill ${skill.name}.`,
    !isUsed && args && `ARGUMENTS: ${args}`,
    INLINE_COMMAND.test(skill.instructions) &&
      "The commands marked with ! have not been run. Run those that you need.",
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function fillPlaces(
  text: string,
  { folder }: Pick<Skill, "folder">,
  { project, session }: Whereabouts,
): string {
  const places: Record<string, string> = {
    SKILL_DIR: `${project}/${folder}`,
    PROJECT_DIR: project,
    SESSION_ID: session,
  };
  return text.replace(/\$\{CLAUDE_([A-Z_]+)\}/g, (whole, name: string) => places[name] ?? whole);
}
