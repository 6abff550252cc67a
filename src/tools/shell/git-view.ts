// To git in the sandbox a hidden file looks deleted or changed, and `git diff` would print it from the index.

import { execFile } from "node:child_process";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { GitFolders } from "../../policy/repository.ts";
import { copyIndex } from "../git/staging.ts";

/** A copy of the index, in `scratch`, that tells git not to look at hidden files. None if it tracks none. */
export async function privateIndex(
  { top, folder }: GitFolders,
  isHidden: (path: string) => boolean,
  scratch: string,
  path: string,
): Promise<string | undefined> {
  const index = join(folder, "index");
  if (!lstatSync(index, { throwIfNoEntry: false })?.isFile()) return undefined;
  const copy = join(scratch, "index");
  copyIndex(index, copy);
  const env = { PATH: path, GIT_DIR: folder, GIT_WORK_TREE: top, GIT_INDEX_FILE: copy };
  const tracked = await git(top, env, ["ls-files", "-z", "-t"]);
  // A file in conflict (M) takes no such mark.
  const names = tracked.split("\0").flatMap((line) => (line.startsWith("H ") ? line.slice(2) : []));
  const hidden = names.filter((name) => isHidden(join(top, name)));
  if (hidden.length === 0) return undefined;
  await git(top, env, ["update-index", "-z", "--skip-worktree", "--stdin"], hidden.join("\0"));
  return copy;
}

function git(cwd: string, env: Record<string, string>, args: string[], input = ""): Promise<string> {
  const settings = ["core.fsmonitor=false", "core.hooksPath=/dev/null", "core.splitIndex=false"];
  const all = [...settings.flatMap((setting) => ["-c", setting]), ...args];
  return new Promise((resolve, reject) => {
    const child = execFile("git", all, { cwd, env, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
      // With no git, there is none in the sandbox either.
      if (!error || error.code === "ENOENT") resolve(stdout);
      else reject(new Error(`Denied files could not be hidden from git. Repair ${cwd}: ${stderr.trim()}`));
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}
