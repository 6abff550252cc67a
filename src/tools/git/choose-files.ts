// Which files a commit may hold.
import { lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import { Blocked } from "../../journal/stops.ts";
import { pathJudge } from "../../policy/judge-path.ts";
import { within } from "../../policy/workspace.ts";
import type { ToolContext } from "../tool.ts";
import { type Baseline, changedSince, filesOf, uncommittedAt } from "./changes.ts";
import type { Opened } from "./open-repository.ts";
import { entriesOf } from "./run-git.ts";

export interface ChosenFiles {
  files: string[];
  /** How many of the changes under a folder are protected or denied. Their names may be secret too. */
  withheld: number;
}

/** A file stands for itself, and a folder for the run's changes in it. */
export async function chooseFiles(
  paths: string[],
  { git }: Opened,
  context: ToolContext,
): Promise<ChosenFiles> {
  const { policy } = context;
  // Another stage's artifact is closed to changes, and a commit makes none.
  const permissions = policy.permissions.filter((rule) => !("stage" in rule));
  const judge = pathJudge({ ...policy, permissions }, "write");
  const isClosed = (path: string): boolean => judge(join(policy.workspace, path))?.verdict === "deny";
  const changed = await changedSince(policy, baselineOf(context));
  const known = [...(await filesOf(policy, git)), ...changed];
  const chosen = paths.flatMap((given) => {
    const path = within(policy.workspace, resolve(policy.workspace, given));
    if (path === undefined) throw new Error(`${given} is outside the workspace.`);
    if (path === "") return changed;
    const isUnder = (file: string): boolean => file.startsWith(`${path}/`);
    if (known.some(isUnder)) return changed.filter((file) => file === path || isUnder(file));
    if (isClosed(path)) throw new Error(`${given} is protected or denied, and cannot be committed.`);
    if (
      known.includes(path) &&
      !lstatSync(join(policy.workspace, path), { throwIfNoEntry: false })?.isDirectory()
    )
      return [path];
    throw new Error(
      `There is no file ${given} to commit, or git ignores it. Give exact paths, or none for all that this run changed.`,
    );
  });
  const unique = [...new Set(chosen)];
  const files = unique.filter((path) => !isClosed(path));
  return { files, withheld: unique.length - files.length };
}

/** Blocks the run rather than commit a person's unfinished work under the run's message. */
export async function refuseEarlierEdits(
  files: string[],
  head: string,
  { git }: Opened,
  context: ToolContext,
): Promise<void> {
  const baseline = baselineOf(context);
  const earlier = await uncommittedAt(context.policy, baseline);
  const [exact, folders] = [new Set(earlier), earlier.filter((path) => path.endsWith("/"))];
  const mixed = files.filter((file) => exact.has(file) || folders.some((folder) => file.startsWith(folder)));
  if (mixed.length === 0) return;
  // A file that has been committed since has had a person's decision, so a resumed run can go on.
  const start = baseline.repository?.head || (await git(["hash-object", "-t", "tree", "--stdin"]));
  const settled = head
    ? entriesOf(await git(["diff-tree", "-r", "-z", "--name-only", "--relative", start, head]))
    : [];
  const open = mixed.filter((file) => !settled.includes(file));
  if (open.length === 0) return;
  throw new Blocked(
    `Nothing was committed: ${open.join(", ")} already had uncommitted edits when this run began, and a commit would mix them with the run's. Commit what you want of ${open.length > 1 ? "these files" : "that file"} yourself, and then resume the run.`,
  );
}

function baselineOf({ baseline }: ToolContext): Baseline {
  if (!baseline)
    throw new Error(
      "This run has no record of the workspace at its start, so it cannot commit. Start a new run.",
    );
  return baseline as Baseline;
}
