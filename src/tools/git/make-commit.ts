// Built from git's plumbing. `git commit` would look into submodules, and run what their settings name.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ToolContext } from "../tool.ts";
import { privateFolder } from "./changes.ts";
import { refuseEarlierEdits } from "./choose-files.ts";
import { lockIndex } from "./index-lock.ts";
import type { Opened } from "./open-repository.ts";
import { headOf } from "./repository.ts";
import { entriesOf, type GitOptions } from "./run-git.ts";
import { copyIndex, isPresent, stage } from "./staging.ts";

const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

interface Draft {
  head: string;
  tree: string;
  /** The files that differ from `head`. */
  files: string[];
  diff(): Promise<string>;
}

/** The diff that a commit of these files would hold. It adds nothing to the repository. */
export function previewCommit(files: string[], opened: Opened, context: ToolContext): Promise<string> {
  return inScratch(context, async (scratch) => {
    const objects = resolve(
      context.policy.workspace,
      await opened.git(["rev-parse", "--git-path", "objects"]),
    );
    mkdirSync(join(scratch, "info"));
    writeFileSync(join(scratch, "info", "alternates"), `${objects}\n`);
    const env = { GIT_INDEX_FILE: join(scratch, "index"), GIT_OBJECT_DIRECTORY: scratch };
    return (await draft(files, env, opened, context)).diff();
  });
}

/** Undefined where the files hold nothing new. */
export async function makeCommit(
  message: string,
  chosen: string[],
  opened: Opened,
  context: ToolContext,
): Promise<{ id: string; files: string[] } | undefined> {
  const { git, gitDir } = opened;
  const index = join(gitDir, "index");
  const lock = await lockIndex(opened, context);
  try {
    return await inScratch(context, async (scratch) => {
      const { head, tree, files } = await draft(
        chosen,
        { GIT_INDEX_FILE: join(scratch, "index") },
        opened,
        context,
      );
      if (files.length === 0) return undefined;
      const signs = (await git(["config", "--bool", "commit.gpgSign"], { no: [1] })) === "true";
      const options = [...(head ? ["-p", head] : []), ...(signs ? ["-S"] : [])];
      const id = await git(["commit-tree", ...options, tree], { input: `${message.trim()}\n` });
      // The person's index follows for these files alone, or they would show as staged to be undone.
      const next = join(scratch, "next");
      copyIndex(index, next);
      await stageFiles(files, { GIT_INDEX_FILE: next }, opened, context);
      lock.fill(next, id);
      await git(["update-ref", "-m", `commit: ${message.trim().split("\n")[0]}`, "HEAD", id, head]);
      lock.commit();
      return { id, files };
    });
  } finally {
    lock.release();
  }
}

async function draft(
  chosen: string[],
  env: GitOptions["env"],
  opened: Opened,
  context: ToolContext,
): Promise<Draft> {
  const { git, gitDir } = opened;
  if (UNFINISHED.some((name) => existsSync(join(gitDir, name))))
    throw new Error("A merge, rebase, revert or cherry-pick is under way. A person must finish it first.");
  const head = await headOf(git);
  await git(["read-tree", head || "--empty"], { env });
  const base = await git(["write-tree"], { env });
  await stageFiles(chosen, env, opened, context);
  const tree = await git(["write-tree"], { env });
  const compare = (...options: string[]): Promise<string> =>
    git(["diff-tree", "-r", "--relative", ...options, base, tree], { env });
  const files = entriesOf(await compare("-z", "--name-only"));
  await refuseEarlierEdits(files, head, opened, context);
  return { head, tree, files, diff: () => compare("-p", "--no-ext-diff", "--no-textconv") };
}

function stageFiles(
  files: string[],
  env: GitOptions["env"],
  { git }: Opened,
  { policy }: ToolContext,
): Promise<void> {
  const present = new Set(files.filter((path) => isPresent(policy.workspace, path)));
  return stage(
    git,
    [...present],
    files.filter((path) => !present.has(path)),
    env,
  );
}

/** The folder is not in the system's temporary folder, where a command could change the draft. */
async function inScratch<T>({ policy }: ToolContext, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(privateFolder(policy), "in-use-"));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
