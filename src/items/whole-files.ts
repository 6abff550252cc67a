// When a job starts by itself, nobody has seen that a copy into its folder has finished. So it waits for that.

import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunInput } from "../records/run-input.ts";
import type { Access, Candidate, ItemSource } from "./source.ts";

export const QUIET_MS = 3000;
const MOST_WAITS = 20;

/** A stamp for each of a source's files, which changes when the file does. It starts with the time of modification. */
export async function stampsOf(
  source: ItemSource | undefined,
  workspace: string,
): Promise<Map<string, string>> {
  const paths = (await source?.files?.list(workspace)) ?? [];
  return new Map(
    paths.map((path) => {
      const stats = statSync(join(workspace, path), { throwIfNoEntry: false });
      // A copy may set the time of modification, but not that of the change.
      return [path.normalize(), `${stats?.mtimeMs} ${stats?.size} ${stats?.ctimeMs}`];
    }),
  );
}

/** The items whose files have stayed as they are for a while. One that is still growing is left for a later run. */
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
    // Half a table may not be readable, so its fault counts only once it has stopped changing.
    const found = await source.find(access).catch((error: Error) => error);
    const after = await stampsOf(source, access.workspace);
    const moving = new Set([...after.keys()].filter((key) => after.get(key) !== before.get(key)));
    before = after;
    if (moving.size > 0 && waits < MOST_WAITS) continue;
    if (moving.size > 0)
      access.notice(`Still being written, and left for a later run: ${[...moving].join(", ")}.`);
    if (!(found instanceof Error)) return found.filter(({ key }) => !moving.has(files.of(key).normalize()));
    if (moving.size > 0) return [];
    throw found;
  }
}
