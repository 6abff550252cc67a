// This file lists what a scratch copy is to hold. It copies nothing.
import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import { dirname, join, posix, relative, resolve } from "node:path";
import { Blocked } from "../journal/stops.ts";
import { isSecret, realPath, within } from "../policy/workspace.ts";

export type TreeEntry =
  | { kind: "folder" }
  | { kind: "file"; from: string }
  | { kind: "text"; text: string }
  /** `isShared` marks a folder of installed packages, which is linked to because it is too large to copy. */
  | { kind: "link"; to: string; isShared?: boolean };

/** A tree's keys are paths, with `/` between their segments. */
export type Tree = Map<string, TreeEntry>;

const INSTALLED = new Set(["node_modules", ".venv", "venv"]);
const MOST_FILES = 100_000;
const MOST_BYTES = 2e9;

/** Lists what is under a real path, except secrets, git's history, and the absolute paths in `left`. */
export function listTree(root: string, left: Set<string>): Tree {
  const tree: Tree = new Map();
  let bytes = 0;
  function walk(folder: string): void {
    for (const name of namesIn(join(root, folder))) {
      const path = posix.join(folder, name);
      const from = join(root, path);
      const stats = lstatSync(from, { throwIfNoEntry: false });
      if (!stats || isSecret(name) || name === ".git" || left.has(from)) continue;
      if (INSTALLED.has(name) && !stats.isFile()) {
        tree.set(path, { kind: "link", to: realPath(from) ?? from, isShared: true });
      } else if (stats.isSymbolicLink()) {
        tree.set(path, { kind: "link", to: targetOf(root, from) });
      } else if (stats.isDirectory()) {
        tree.set(path, { kind: "folder" });
        walk(path);
      } else if (stats.isFile()) {
        tree.set(path, { kind: "file", from });
        bytes += stats.size;
      }
      if (tree.size > MOST_FILES || bytes > MOST_BYTES)
        throw new Blocked(
          `${root} is too large to copy for a rehearsal: over ${MOST_FILES} files or 2 GB. Name a smaller folder with --workspace.`,
        );
    }
  }
  walk("");
  return tree;
}

/** Adds an entry and its parent folders. A parent that is a link is replaced, since writes would go through it. */
export function plant(tree: Tree, path: string, entry: TreeEntry): void {
  const above = posix.dirname(path);
  if (above !== "." && tree.get(above)?.kind !== "folder") plant(tree, above, { kind: "folder" });
  if (tree.get(path)?.kind === "folder" && entry.kind !== "folder")
    for (const other of tree.keys()) if (other.startsWith(`${path}/`)) tree.delete(other);
  tree.set(path, entry);
}

/** A link to a place inside `root` becomes relative, so that it leads to the same place in the copy. */
function targetOf(root: string, link: string): string {
  const written = resolve(dirname(link), readlinkSync(link));
  const target = realPath(written) ?? written;
  return within(root, target) === undefined ? target : relative(dirname(link), target) || ".";
}

/** An unreadable folder counts as empty, since no agent could list it either. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
