// When a job starts by itself, files may still be being copied into its folder. So it waits until they stop changing.

import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunInput } from "../records/run-input.ts";
import type { Access, Candidate, ItemSource } from "./source.ts";

export const QUIET_MS = 3000;
const MOST_WAITS = 20;

/** Returns a stamp for each of a source's files. A stamp starts with the file's mtime, and changes with the file. */
export async function stampsOf(
  source: ItemSource | undefined,
  workspace: string,
): Promise<Map<string, string>> {
  const paths = (await source?.files?.list(workspace)) ?? [];
  return new Map(
    paths.map((path) => {
      const stats = statSync(join(workspace, path), { throwIfNoEntry: false });
      // A program that copies a file can set its mtime, but not its ctime.
      return [path.normalize(), `${stats?.mtimeMs} ${stats?.size} ${stats?.ctimeMs}`];
    }),
  );
}

/** Returns the items whose files have stopped changing. A file that is still growing is left for a later run. */
export async function findWholeItems(
  source: ItemSource,
  access: Access,
  settling: RunInput<"for-each">["settling"],
  signal: AbortSignal,
): Promise<Candidate[]> {
  const { files } = source;
  if (!files || !settling) return source.find(access);
  let before = await stampsOf(source, access.workspace);
  const isFresh = (stamp: string): boolean => Date.now() - Number.parseFloat(stamp) < QUIET_MS;
  if (settling === "if-fresh" && ![...before.values()].some(isFresh)) return source.find(access);
  for (let waits = 1; ; waits++) {
    await sleep(QUIET_MS, undefined, { signal }).catch(() => signal.throwIfAborted());
    // A half-written table may be unreadable, so an error counts only once the file has stopped changing.
    const found = await source.find(access).catch((error: Error) => error);
    const after = await stampsOf(source, access.workspace);
    const moving = new Set([...after.keys()].filter((key) => after.get(key) !== before.get(key)));
    before = after;
    if (moving.size > 0 && waits < MOST_WAITS) continue;
    if (moving.size > 0)
      access.notice(`Still being written, and left for a later run: ${[...moving].join(", ")}.`);
    // An item may be any folder above a file that is still growing.
    const unsettled = new Set(
      [...moving].flatMap((path) =>
        path.split("/").map((_, end, parts) => parts.slice(0, end + 1).join("/")),
      ),
    );
    if (!(found instanceof Error))
      return found.filter(({ key }) => !unsettled.has(files.of(key).normalize()));
    if (moving.size > 0) return [];
    throw found;
  }
}
