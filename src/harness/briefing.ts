// Which files make up the briefing.
import { joinProse, readMemory, readRuleFiles } from "./claude/briefing.ts";
import { MEMORIES } from "./claude/files.ts";
import type { PathRule } from "./harness.ts";
import { type Loader, readFile } from "./loader.ts";
import type { Stretch } from "./markdown.ts";
import { type Prose, readProse } from "./prose.ts";

/** `body` is that of the file with the settings. Beside a HARNESS.md that has one, only .claude/ adds to it. */
export async function readBriefing(
  loader: Loader,
  body: Stretch,
): Promise<Prose & { pathRules: PathRule[] }> {
  const isNative = body.file === "HARNESS.md";
  const seen = new Set<string>();
  const parts = [isNative ? await readProse(loader, body) : await readMemory(loader, body, seen)];
  const add = async (file: string): Promise<void> => {
    const text = seen.has(file) ? undefined : await readFile(loader, file);
    if (text !== undefined) parts.push(await readMemory(loader, { file, line: 1, text }, seen));
  };
  const standsIn = !isNative || body.text.trim() === "";
  for (const file of standsIn ? MEMORIES : [".claude/CLAUDE.md"]) await add(file);
  if (standsIn && seen.size === 0) await add("AGENTS.md");
  const { pathRules, ...rules } = await readRuleFiles(loader, seen);
  return { ...joinProse([...parts, rules]), pathRules };
}
