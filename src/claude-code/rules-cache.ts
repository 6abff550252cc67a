// Loading a harness takes several times as long as starting Node, so the hook keeps the rules until a file changes.
import { mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { anyChanged, peek, stampOf } from "../harness/stamp.ts";
import type { HookRules } from "./answer.ts";

interface Kept {
  /** The stamp of the program that wrote this. Another release or build might read the same files differently. */
  program: string;
  stamps: [string, string][];
  rules: HookRules;
}

/** Returns undefined if no rules are kept for this folder, or if a file that they depend on has changed. */
export function cachedRules(folder: string): HookRules | undefined {
  try {
    const { program, stamps, rules }: Kept = JSON.parse(readFileSync(fileFor(folder), "utf8"));
    return program === thisProgram() && !anyChanged(stamps) ? rules : undefined;
  } catch {
    return undefined;
  }
}

export function cacheRules(folder: string, rules: HookRules, stamps: Iterable<[string, string]>): void {
  try {
    const file = fileFor(folder);
    const kept: Kept = { program: thisProgram(), stamps: [...stamps], rules };
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.${process.pid}`, JSON.stringify(kept));
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // Without a cache the hook is only slower.
  }
}

function fileFor(folder: string): string {
  const root = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return join(root, "pitwall", "rules", realpathSync.native(folder).replace(":", ""), "rules.json");
}

function thisProgram(): string {
  return stampOf(peek(fileURLToPath(import.meta.url)));
}
