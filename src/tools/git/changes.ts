// What a run has changed. The workspace is stored as git trees in a private object folder, so the person's
// index, objects and refs are only ever read, and their `git gc` takes nothing away.
import {
  accessSync,
  constants,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { Blocked } from "../../journal/stops.ts";
import type { Policy } from "../../policy/policy.ts";
import { isSecret } from "../../policy/workspace.ts";
import { placeholdersOf } from "../shell/placeholders.ts";
import { findRepository, headOf, plantedProgram } from "./repository.ts";
import { entriesOf, type Git, GitMissing, gitIn } from "./run-git.ts";
import { copyIndex, isPresent, stage } from "./staging.ts";

export type TrackedFolders = Pick<Policy, "workspace" | "harness">;

export interface Baseline {
  /** The workspace's files, as a tree in the private folder. Null where git is not installed. */
  tree: string | null;
  /** `uncommitted` names a private blob, since that list can be long. */
  repository: { gitDir: string; head: string; uncommitted: string } | null;
}

const AS_THEY_ARE = "* -text -filter -ident -working-tree-encoding\n";

export async function snapshot(place: TrackedFolders): Promise<Baseline> {
  const git = gitIn(place.workspace, process.env);
  try {
    return await withPrivateGit(place, async (own, index) => {
      const found = await findRepository(git);
      const tree = await storeTree(place, "top" in found ? git : own, own, index);
      // `status` runs the filters that the settings name.
      if (!("top" in found) || (await plantedProgram(git, found, place.workspace)))
        return { tree, repository: null };
      const options = [
        "--porcelain",
        "-z",
        "--no-renames",
        "-uall",
        "--ignored=matching",
        "--ignore-submodules=all",
      ];
      const status = entriesOf(await git(["status", ...options, "--", "."]));
      const input = status.map((entry) => entry.slice("XY ".length + found.prefix.length)).join("\0");
      const uncommitted = await own(["hash-object", "-w", "--stdin"], { input });
      return { tree, repository: { gitDir: found.gitDir, head: await headOf(git), uncommitted } };
    });
  } catch (error) {
    if (error instanceof GitMissing) return { tree: null, repository: null };
    throw error;
  }
}

/** The files that were added, changed or deleted, as sorted paths from the workspace. */
export async function changedSince(place: TrackedFolders, { tree }: Baseline): Promise<string[]> {
  if (tree === null)
    throw new Blocked(
      "A run's changes are measured with git, which was not installed. Install it, and start a new run.",
    );
  const git = gitIn(place.workspace, process.env);
  return withPrivateGit(place, async (own, index) => {
    await requireObject(own, tree);
    const now = await storeTree(place, "top" in (await findRepository(git)) ? git : own, own, index);
    const compare = async (filter: string): Promise<string[]> =>
      entriesOf(await own(["diff-tree", "-r", "-z", "--name-only", `--diff-filter=${filter}`, tree, now]));
    // A file that has come to be ignored leaves the tree without having been deleted.
    const deleted = (await compare("D")).filter((path) => !isPresent(place.workspace, path));
    return [...(await compare("d")), ...deleted].sort();
  });
}

/** A unified diff of these files, from the baseline to now. */
export async function diffSince(place: TrackedFolders, { tree }: Baseline, paths: string[]): Promise<string> {
  if (tree === null || paths.length === 0) return "";
  const git = gitIn(place.workspace, process.env);
  return withPrivateGit(place, async (own, index) => {
    const now = await storeTree(place, "top" in (await findRepository(git)) ? git : own, own, index);
    const parts: string[] = [];
    // In batches, since a command line has a limit.
    for (let from = 0; from < paths.length; from += 500) {
      parts.push(
        await own([
          "diff-tree",
          "-r",
          "-p",
          "--no-ext-diff",
          "--no-textconv",
          tree,
          now,
          "--",
          ...paths.slice(from, from + 500),
        ]),
      );
    }
    return parts.join("\n");
  });
}

/** What was edited, untracked or ignored in the repository when the run began. A folder ends in `/`. */
export async function uncommittedAt(place: TrackedFolders, { repository }: Baseline): Promise<string[]> {
  if (!repository) return [];
  return withPrivateGit(place, async (own) => {
    await requireObject(own, repository.uncommitted);
    return entriesOf(await own(["cat-file", "blob", repository.uncommitted]));
  });
}

/** The files that git tracks, present or not, and those that it would add. */
export async function filesOf(place: TrackedFolders, git: Git): Promise<string[]> {
  const listed = await git([
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "--exclude=.pitwall",
    // What Write and Edit are about to rename.
    "--exclude=.pitwall-*.tmp",
  ]);
  const placeholders = placeholdersOf(place.harness);
  return [...new Set(entriesOf(listed))].filter(
    (path) => !isSecret(path) && !placeholders.has(join(place.workspace, path)),
  );
}

async function storeTree(place: TrackedFolders, lister: Git, own: Git, index: string): Promise<string> {
  const files = new Set((await filesOf(place, lister)).filter((path) => isStorable(place.workspace, path)));
  // The last index of any run spares reading the files that have not changed since.
  const last = join(privateFolder(place), "index");
  copyIndex(last, index);
  const gone = entriesOf(await own(["ls-files", "-z"])).filter((path) => !files.has(path));
  await stage(own, [...files], gone, {});
  const tree = await own(["write-tree"]);
  renameSync(index, last);
  return tree;
}

/** One file that the person cannot read must not stop every run. */
function isStorable(workspace: string, path: string): boolean {
  if (!isPresent(workspace, path)) return false;
  try {
    accessSync(join(workspace, path), constants.R_OK);
    return true;
  } catch {
    return lstatSync(join(workspace, path), { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  }
}

async function requireObject(own: Git, id: string): Promise<void> {
  if (await own(["cat-file", "-t", id], { no: [128] })) return;
  throw new Blocked(
    "The record of the workspace at this run's start is gone from .pitwall/changes/. Start a new run.",
  );
}

export function privateFolder({ harness }: TrackedFolders): string {
  return join(harness, ".pitwall", "changes");
}

/** Each use has a repository of its own, with no settings, so runs share only objects and need no lock. */
export async function withPrivateGit<T>(
  place: TrackedFolders,
  use: (own: Git, index: string) => Promise<T>,
): Promise<T> {
  const objects = join(privateFolder(place), "objects");
  if (mkdirSync(objects, { recursive: true, mode: 0o700 }))
    writeFileSync(join(privateFolder(place), ".gitignore"), "*\n");
  const gitDir = mkdtempSync(join(privateFolder(place), "in-use-"));
  try {
    for (const folder of ["refs", "info"]) mkdirSync(join(gitDir, folder));
    writeFileSync(join(gitDir, "HEAD"), "ref: refs/heads/none\n");
    writeFileSync(join(gitDir, "info", "attributes"), AS_THEY_ARE);
    const git = gitIn(place.workspace, { PATH: process.env.PATH });
    const env = {
      GIT_DIR: gitDir,
      GIT_WORK_TREE: place.workspace,
      GIT_OBJECT_DIRECTORY: objects,
      GIT_CONFIG_NOSYSTEM: "1",
    };
    return await use((args, call) => git(args, { ...call, env }), join(gitDir, "index"));
  } finally {
    rmSync(gitDir, { recursive: true, force: true });
  }
}
