// Sets of absolute, normal paths.
import { dirname } from "node:path";

export function isUnder(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

export function isUnderAny(path: string, folders: string[]): boolean {
  return folders.some((folder) => isUnder(path, folder));
}

/** Returns the folders above a path, from its parent up to the root. */
export function ancestors(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestors(parent)];
}

/** Returns the paths that are not inside another of them. */
export function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => !ancestors(path).some((parent) => all.has(parent)));
}
