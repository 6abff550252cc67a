// Loads a harness from its folder, and names what stands there without being loaded.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { decodeText } from "../documents/text.ts";
import { notHonoured } from "./claude/front-matter.ts";
import { FolderSource } from "./folder-source.ts";
import type { LoadedHarness } from "./harness.ts";
import { loadHarness } from "./load-harness.ts";
import type { KnownTool } from "./loader.ts";
import { errorsIn, type Problem, Problems } from "./problems.ts";
import { BRIEFINGS } from "./settings.ts";

const UNLOADED = [".claude-plugin", ".claude/output-styles", ".claude/workflows", ".claude/agent-memory"];

export interface LoadedFolder {
  harness: LoadedHarness;
  problems: Problem[];
  /** From .env, which is no part of the version. */
  env: Record<string, string | undefined>;
  /** Whether the folder has no harness at all, and no other error. */
  isEmpty?: boolean;
  hasChanged(): boolean;
}

/** By the `stamps` of its files, another process can tell whether the folder has changed. */
export type StampedFolder = LoadedFolder & { stamps: Map<string, string> };

/** `ignored` are absolute paths that count as absent. */
export async function loadFolder(
  folder: string,
  tools: KnownTool[],
  ignored: Set<string>,
): Promise<StampedFolder> {
  const source = new FolderSource(folder, ignored);
  const problems = new Problems();
  const harness = { readAt: Date.now(), ...(await loadHarness({ source, problems, tools })) };
  const env = readEnv(folder, source, problems);
  const isEmpty =
    ![...BRIEFINGS, ".claude", ".agents"].some((file) => source.stat(file)) &&
    harness.agents.size + harness.jobs.size + harness.skills.size === 0;
  const misnamed =
    !source.stat("HARNESS.md") && source.names(".").find((name) => /^harness\.md(\.txt)?$/i.test(name));
  if (misnamed) {
    problems.error({ file: misnamed, line: 1 }, "This file is not loaded. Rename it to HARNESS.md.");
  } else if (isEmpty) {
    const remedy = 'Name its folder with -C, or start one with "pitwall init" or "pitwall new".';
    problems.error({ file: "HARNESS.md", line: 1 }, `There is no harness in ${folder}. ${remedy}`);
  }
  nameUnloaded(harness, source, problems);
  const found = problems.list();
  return {
    harness,
    problems: found,
    env,
    stamps: source.stamps,
    isEmpty: isEmpty && !misnamed && errorsIn(found).length === 1,
    hasChanged: () => source.hasChanged(),
  };
}

function readEnv(folder: string, source: FolderSource, problems: Problems): LoadedFolder["env"] {
  if (!source.stat(".env")?.isFile()) return {};
  const text = decodeText(readFileSync(join(folder, ".env")));
  return text.ok ? parseEnv(text.value) : (problems.error({ file: ".env", line: 1 }, text.problem) ?? {});
}

/** What Claude Code would use, and Pitwall passes over. */
function nameUnloaded({ files }: LoadedHarness, source: FolderSource, problems: Problems): void {
  for (const file of ["CLAUDE.md", "CLAUDE.local.md"]) {
    if (source.stat(file)?.isFile() && !(file in files))
      problems.warning(
        { file, line: 1 },
        `This is not loaded, since HARNESS.md has a briefing. Import it there: @${file}`,
      );
  }
  for (const file of UNLOADED) if (source.stat(file)) problems.warning({ file, line: 1 }, notHonoured(file));
}
