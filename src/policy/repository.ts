import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isFolder } from "./path-pattern.ts";
import { realPath } from "./workspace.ts";

export interface GitFolders {
  top: string;
  /** The folder that holds the index. */
  folder: string;
  /** The folder that holds the history. For a linked work tree it differs from `folder`. */
  common: string;
}

/** The git repository that a folder is in. Git is not asked: a command could steer it by what it leaves there. */
export function repositoryOf(top: string): GitFolders | undefined {
  const entry = join(top, ".git");
  const folder = isFolder(entry) ? realPath(entry) : pointer(entry, /^gitdir: (.*)/);
  if (folder && existsSync(join(folder, "HEAD"))) {
    return { top, folder, common: pointer(join(folder, "commondir"), /^(.*)/) ?? folder };
  }
  return dirname(top) === top ? undefined : repositoryOf(dirname(top));
}

function pointer(file: string, form: RegExp): string | undefined {
  try {
    const target = form.exec(readFileSync(file, "utf8"))?.[1];
    return target && realPath(resolve(dirname(file), target));
  } catch {
    return undefined;
  }
}
