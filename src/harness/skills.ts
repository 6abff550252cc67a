// Skills in the Agent Skills format, and Claude Code's commands, which are skills of one file.
import { posix } from "node:path";
import { type Format, looseFlag, looseText, notHonoured, readLoose } from "./claude/front-matter.ts";
import { isInstalledSkill } from "./claude/installed.ts";
import { readRule } from "./claude/permissions.ts";
import { readList } from "./claude/tool-list.ts";
import type { Skill } from "./harness.ts";
import { readHooks } from "./hooks.ts";
import { type Loader, listPart, readFile } from "./loader.ts";

const SKILL_FOLDERS = ["skills", ".claude/skills", ".agents/skills"];
/** Claude Code runs these as it loads a skill. */
export const INLINE_COMMAND = /(^|\s)!`[^`\n]+`|^```!/m;

const LONGEST_DESCRIPTION = 1536;
const NOT_HONOURED = {
  model: "The skill is used with the agent's model.",
  effort: "",
  paths: "The skill is offered whatever files are read.",
  shell: "",
};
const FORMAT: Format = {
  limits: ["allowed-tools", "disallowed-tools", "disable-model-invocation", "user-invocable", "hooks"],
  others: [
    ...["name", "description", "when_to_use", "argument-hint", "arguments", "context", "agent", "background"],
    ...["license", "compatibility", "metadata", ...Object.keys(NOT_HONOURED)],
  ],
};

type Found = Pick<Skill, "name" | "file" | "bundled">;

/** If two have the same name, the first is used, so a skill wins over a command. */
export async function readSkills(loader: Loader): Promise<Map<string, Skill>> {
  const { problems, source } = loader;
  const skills = new Map<string, Skill>();
  for (const found of [...(await findSkills(loader)), ...(await findCommands(loader))]) {
    const text = (await readFile(loader, found.file)) ?? "";
    if (isInstalledSkill(text)) {
      // It is meant for a coding agent, so it is no part of the harness or of its version.
      delete source.files[found.file];
      continue;
    }
    const twin = skills.get(found.name);
    if (!twin) skills.set(found.name, readSkill(loader, found, text));
    // One folder is often a link to the other.
    else if (source.files[twin.file] !== text)
      problems.warning({ file: found.file, line: 1 }, `This is not loaded: ${twin.file} has the same name.`);
  }
  return skills;
}

async function findSkills({ source, problems }: Loader): Promise<Found[]> {
  const found: Found[] = [];
  for (const top of SKILL_FOLDERS) {
    const files = await source.list(top);
    const mains = files.filter((file) => /^\/[^/]+\/skill\.md$/i.test(file.slice(top.length)));
    const folders = mains.map((file) => `${posix.dirname(file)}/`);
    for (const file of files) {
      const isStray = /^\/(?!readme\.md$)[^/]+\.md$|\/skill\.md$/i.test(file.slice(top.length));
      if (isStray && !folders.some((folder) => file.startsWith(folder))) {
        const name = posix.parse(file.replace(/(?<=\/.*)\/skill\.md$/i, "")).name;
        const remedy = `A skill is a folder: move it to ${top}/${name}/SKILL.md.`;
        problems.warning({ file, line: 1 }, `This is not loaded. ${remedy}`);
      }
    }
    for (const file of mains) {
      const folder = posix.dirname(file);
      const bundled = files.flatMap((other) =>
        other !== file && other.startsWith(`${folder}/`) ? other.slice(folder.length + 1) : [],
      );
      found.push({ name: posix.basename(folder).normalize(), file, bundled });
    }
  }
  return found;
}

/** A command in a subfolder is named `folder:name` only if another command has the same name. */
async function findCommands(loader: Loader): Promise<Found[]> {
  const commands = await listPart(loader, ".claude/commands");
  const shorts = commands.map(({ name }) => posix.basename(name));
  return commands.map(({ name, file }) => {
    const short = posix.basename(name);
    const isShared = shorts.indexOf(short) !== shorts.lastIndexOf(short);
    return { name: isShared ? name.replaceAll("/", ":") : short, file, bundled: [] };
  });
}

function readSkill(loader: Loader, found: Found, text: string): Skill {
  const { problems } = loader;
  const loose = readLoose(found.file, text, FORMAT, problems);
  const { data, at, body } = loose;
  const list = (key: string): string[] => readList(data[key], key, at(key), problems);
  for (const [key, outcome] of Object.entries(NOT_HONOURED))
    if (data[key] && data[key] !== "inherit")
      problems.warning(at(key), notHonoured(`"${key}" in a skill`, outcome));
  if (data.context && data.context !== "fork")
    problems.warning(at("context"), notHonoured('a skill\'s "context" other than fork'));
  const inline = INLINE_COMMAND.exec(body.text);
  if (inline) {
    const line = body.line + body.text.slice(0, inline.index + 1).split("\n").length - 1;
    const outcome = "The agent is told to run it, under the rules.";
    problems.warning({ file: found.file, line }, notHonoured("a command marked with !", outcome));
  }
  const instructions = body.text.trim();
  const description =
    looseText(data.description) || (instructions.split(/\n\s*\n/)[0] ?? "").replace(/^#+ /, "");
  return {
    ...found,
    folder: posix.dirname(found.file),
    description: `${description} ${looseText(data.when_to_use)}`.trim().slice(0, LONGEST_DESCRIPTION),
    instructions,
    isOffered: !looseFlag(loose, "disable-model-invocation", problems),
    isInvocable: looseFlag(loose, "user-invocable", problems) ?? true,
    hint: looseText(data["argument-hint"]),
    argumentNames: readList(data.arguments, "arguments", at("arguments"), problems.asWarnings()),
    permissions: [
      ...list("allowed-tools").flatMap((rule) => readRule("allow", rule, at("allowed-tools"), loader)),
      ...list("disallowed-tools").flatMap((rule) => readRule("deny", rule, at("disallowed-tools"), loader)),
    ],
    hooks: readHooks(data.hooks, (...path) => at("hooks", ...path), "foreign", problems),
    fork:
      data.context === "fork"
        ? { agent: looseText(data.agent) || "general-purpose", at: at("agent") }
        : undefined,
  };
}
