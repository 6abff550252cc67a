// This file lays out the scratch copies of one workspace, and lends each copy to one rehearsal at a time.
import { mkdtempSync, realpathSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, posix } from "node:path";
import { contentOf } from "../documents/item.ts";
import { isPlainText } from "../documents/read-document.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import { leavesFolder } from "../policy/find-files.ts";
import { repositoryOf } from "../policy/repository.ts";
import { isSecret, realPath, within } from "../policy/workspace.ts";
import { isHeld, newOwner } from "../store/owner.ts";
import { GitMissing, gitIn } from "../tools/git/run-git.ts";
import { placeholdersOf } from "../tools/shell/placeholders.ts";
import { isJunit } from "./is-junit.ts";
import { listTree, namesIn, plant, type Tree, type TreeEntry } from "./list-tree.ts";
import type { FilesNeeded } from "./reach.ts";
import type { Scene } from "./rehearsal.ts";
import { remove, Scratch } from "./scratch.ts";

/** Both folders are given as real paths. */
export interface Folders {
  workspace: string;
  harness: string;
}

export interface Original extends Folders {
  /** The harness's files as they are in its folder. */
  files: Record<string, string>;
  /** The reports' paths, relative to the workspace. Reports hold the earlier verdicts from which cases are made. */
  reports: string[];
}

export interface Need {
  harness: LoadedHarness;
  scene: Scene;
  reach: FilesNeeded;
  /** The files that real runs of the scene's job wrote, relative to the workspace. */
  written: string[];
}

const PREFIX = "pitwall-rehearsal-";

export class Copies {
  readonly root: string;
  readonly #original: Original;
  /** The paths of the workspace and the harness inside a copy. */
  readonly #inside: Folders;
  readonly #free: Scratch[];
  readonly #waiting: ((scratch: Scratch) => void)[] = [];
  #listed: Tree | undefined;

  constructor(original: Original, width: number) {
    removeAbandoned();
    this.#original = original;
    this.#inside = layoutOf(original);
    this.root = realpathSync.native(
      mkdtempSync(join(tmpdir(), `${PREFIX}${encodeURIComponent(newOwner())}+`)),
    );
    this.#free = Array.from({ length: width }, (_, index) => new Scratch(join(this.root, `${index}`)));
  }

  /** The folders of installed packages that the copies link to. */
  get shared(): string[] {
    return [...this.#workspace().values()].flatMap((entry) =>
      entry.kind === "link" && entry.isShared ? entry.to : [],
    );
  }

  async use<T>(need: Need, signal: AbortSignal, work: (copy: Folders) => Promise<T>): Promise<T> {
    const scratch =
      this.#free.pop() ?? (await new Promise<Scratch>((resolve) => this.#waiting.push(resolve)));
    try {
      signal.throwIfAborted();
      const { workspace, harness } = this.#inside;
      const copy = { workspace: join(scratch.root, workspace), harness: join(scratch.root, harness) };
      // .pitwall/ is kept because it holds the Search index, which would otherwise be built again for each repeat.
      scratch.lay(this.#treeOf(need), posix.join(harness, ".pitwall"));
      // If the copy had no repository of its own, a commit could go into one that contains the temporary folder.
      if (need.reach === "git" && [this.#original.workspace, this.root].some(repositoryOf))
        await startHistory(copy, signal);
      return await work(copy);
    } finally {
      const next = this.#waiting.shift();
      if (next) next(scratch);
      else this.#free.push(scratch);
    }
  }

  close(): void {
    remove(this.root);
  }

  #workspace(): Tree {
    const { workspace, harness, reports } = this.#original;
    const cases = join(harness, "evals");
    const left = [
      cases,
      realPath(cases) ?? cases,
      this.root,
      ...reports.map((path) => join(workspace, path)),
    ];
    this.#listed ??= new Map(
      [...listTree(workspace, new Set([...left, ...placeholdersOf(harness)]))].filter(
        ([path, entry]) => !(entry.kind === "file" && /\.xml$/i.test(path) && isJunit(entry.from)),
      ),
    );
    return this.#listed;
  }

  #treeOf({ harness, scene, reach, written }: Need): Tree {
    const [inside, original] = [this.#inside, this.#original];
    const tree: Tree = new Map();
    for (const folder of [inside.workspace, inside.harness]) plant(tree, folder, { kind: "folder" });
    if (reach === "nothing") return tree;

    const left = new Set(written);
    const laidOver = scene.files === undefined ? [] : listTree(scene.files, new Set());
    for (const [path, entry] of [
      ...[...this.#workspace()].filter(([path]) => !left.has(path)),
      ...laidOver,
      ...itemOf(harness, scene, this.#workspace()),
    ])
      plant(tree, posix.join(inside.workspace, path), entry);
    for (const path of Object.keys({ ...original.files, ...harness.files })) {
      const [at, text] = [posix.join(inside.harness, path), harness.files[path]];
      if (leavesFolder(at) || at.startsWith(`${inside.harness}/evals/`)) continue;
      if (text === undefined) tree.delete(at);
      // A version stores a document as text and a script without its mode, so an unchanged file is copied from disk.
      else if (text === original.files[path])
        plant(tree, at, { kind: "file", from: join(original.harness, path) });
      else plant(tree, at, { kind: "text", text });
    }
    return tree;
  }
}

/** If either of the workspace and the harness folder contains the other, it does so in the copy too. */
function layoutOf({ workspace, harness }: Folders): Folders {
  const [below, above] = [within(workspace, harness), within(harness, workspace)];
  const top = basename(above === undefined ? workspace : harness) || "workspace";
  if (below !== undefined) return { workspace: top, harness: posix.join(top, below) };
  return above === undefined
    ? { workspace: top, harness: `${top}-harness` }
    : { workspace: posix.join(top, above), harness: top };
}

/** Returns the item's file for the copy, because an agent or a command may open the item by its key. */
function itemOf({ jobs }: LoadedHarness, { task, itemFile }: Scene, workspace: Tree): [string, TreeEntry][] {
  if (!("job" in task) || !task.item || jobs.get(task.job)?.forEach?.kind !== "glob") return [];
  const [{ key }, content] = [task.item, contentOf(task.item)];
  if (leavesFolder(key) || isSecret(key)) return [];
  if (itemFile !== undefined) return [[key, { kind: "file", from: itemFile }]];
  return content.ok && isPlainText(key) && workspace.get(key)?.kind !== "folder"
    ? [[key, { kind: "text", text: content.value.text }]]
    : [];
}

/** The copy gets one commit and no remote. The real history holds the cases, and may hold the fix that one asks for. */
async function startHistory({ workspace }: Folders, signal: AbortSignal): Promise<void> {
  const git = gitIn(workspace, { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" }, signal);
  try {
    await git(["init", "--quiet", "--template=", "--initial-branch=main"]);
  } catch (error) {
    if (error instanceof GitMissing) return;
    throw error;
  }
  const settings = { "user.name": "Rehearsal", "user.email": "rehearsal@invalid", "commit.gpgsign": "false" };
  for (const setting of Object.entries({ ...settings, "gc.auto": "0" })) await git(["config", ...setting]);
  await git(["-c", "core.compression=0", "add", "--all"]);
  await git(["commit", "--quiet", "--allow-empty", "--message", "Start"]);
}

/** Removes the copies that a killed process left behind, since they hold the workspace's files. */
function removeAbandoned(): void {
  for (const name of namesIn(tmpdir()).filter((each) => each.startsWith(PREFIX))) {
    try {
      const path = join(tmpdir(), name);
      const owner = decodeURIComponent(name.slice(PREFIX.length, name.lastIndexOf("+")));
      const { uid, mtimeMs } = statSync(path);
      if (uid === (process.getuid?.() ?? uid) && !isHeld({ owner, expires: mtimeMs + 7 * 86_400_000 }))
        remove(path);
    } catch {
      // Another process removed this folder first.
    }
  }
}
