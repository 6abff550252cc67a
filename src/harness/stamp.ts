// A stamp tells whether a file has changed, without reading the file.
import { type Stats, statSync } from "node:fs";

/** Returns undefined for a path that is not there, or cannot be reached. */
export function peek(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "";
}

/** `stamps` has the stamp that each absolute path once had. */
export function anyChanged(stamps: Iterable<[string, string]>): boolean {
  return [...stamps].some(([path, stamp]) => stampOf(peek(path)) !== stamp);
}
