// Puts files into an index by their exact names. Git reads none of them as an option or a pattern.
import { copyFileSync, lstatSync, realpathSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Git, GitOptions } from "./run-git.ts";

/** Whether git can store what is there. A folder here is another repository, which is never entered. */
export function isPresent(workspace: string, path: string): boolean {
  const absolute = join(workspace, path);
  try {
    const stats = lstatSync(absolute);
    return (
      (stats.isFile() || stats.isSymbolicLink()) &&
      realpathSync.native(dirname(absolute)) === dirname(absolute)
    );
  } catch {
    return false;
  }
}

export async function stage(
  git: Git,
  present: string[],
  gone: string[],
  env: GitOptions["env"],
): Promise<void> {
  const update = async (options: string[], paths: string[]): Promise<unknown> =>
    paths.length > 0 &&
    git(["update-index", ...options, "-z", "--stdin"], { input: `${paths.join("\0")}\0`, env });
  await update(["--force-remove"], gone);
  await update(["--add", "--remove", "--replace"], present);
}

/** Git trusts a file's size and time only if they are older than the index, so the copy must not seem newer. */
export function copyIndex(from: string, to: string): void {
  const stats = statSync(from, { throwIfNoEntry: false });
  if (!stats) return;
  copyFileSync(from, to);
  utimesSync(to, stats.atime, Math.floor(stats.mtimeMs / 1000));
}
