// A scratch folder is made to match a tree repeatedly. Only what differs is copied, so a repeat costs one walk.
import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join, posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Tree, TreeEntry } from "./list-tree.ts";

/** This time is long ago, so that any later write changes a file's time, however coarse the clock is. */
const WRITTEN = new Date("2000-01-01T00:00:00Z");

export class Scratch {
  readonly root: string;
  readonly #laid = new Map<string, { entry: TreeEntry; stamp: string }>();

  constructor(root: string) {
    this.root = root;
    mkdirSync(root);
  }

  /** Makes the folder match `tree`, but leaves the path `kept` as it is. */
  lay(tree: Tree, kept: string): void {
    const right = new Set<string>();
    const sweep = (folder: string): void => {
      for (const name of readdirSync(join(this.root, folder))) {
        const path = posix.join(folder, name);
        if (path === kept) continue;
        const [laid, absolute] = [this.#laid.get(path), join(this.root, path)];
        if (laid && laid.stamp === stampOf(absolute) && isDeepStrictEqual(laid.entry, tree.get(path))) {
          right.add(path);
          if (laid.entry.kind === "folder") sweep(path);
        } else {
          remove(absolute);
        }
      }
    };
    sweep("");
    for (const [path, entry] of tree) {
      const absolute = join(this.root, path);
      if (!right.has(path) && make(absolute, entry))
        this.#laid.set(path, { entry, stamp: stampOf(absolute) });
    }
  }
}

function stampOf(path: string): string {
  const stats = lstatSync(path);
  const { ino, mode, size, mtimeMs, ctimeMs } = stats;
  return stats.isDirectory() ? `${mode}` : `${mode} ${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** Returns false for a file that has gone since it was listed, or that the user cannot read. */
function make(path: string, entry: TreeEntry): boolean {
  if (entry.kind === "folder") mkdirSync(path);
  else if (entry.kind === "link") symlinkSync(entry.to, path, "junction");
  else if (entry.kind === "text") {
    writeFileSync(path, entry.text, { flag: "wx" });
    utimesSync(path, WRITTEN, WRITTEN);
  } else {
    try {
      const { atime, mtime } = statSync(entry.from);
      copyFileSync(entry.from, path, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
      utimesSync(path, atime, mtime);
    } catch (error) {
      if (/^(ENOENT|EACCES)$/.test((error as NodeJS.ErrnoException).code ?? "")) return false;
      throw error;
    }
  }
  return true;
}

/** Removes a path, even if a command has left a read-only folder inside it. */
export function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    open(path);
    rmSync(path, { recursive: true, force: true });
  }
}

function open(path: string): void {
  if (!lstatSync(path).isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) open(join(path, name));
}
