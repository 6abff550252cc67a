// Where a model's files lie while they arrive. Each process has a folder of its own, so there is no lock to go stale.
import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hashOf } from "../../store/ids.ts";
import { isAlive, newOwner } from "../../store/owner.ts";
import type { RemoteFile } from "./hub.ts";

const PREFIX = ".partial-";
const OWNER = "owner";
const PART = ".part";
const HOUR = 60 * 60 * 1000;
const KEPT_FOR = 30 * 24 * HOUR;

export interface DownloadFolder {
  folder: string;
  /** Where this file is to be downloaded. The start of it may be there already, from an interrupted download. */
  pathOf(file: RemoteFile): string;
  /** With `keep`, what has arrived is left for the next download to go on from. */
  close(keep: boolean): Promise<void>;
}

export async function openScratch(parent: string, wanted: RemoteFile[]): Promise<DownloadFolder> {
  await mkdir(parent, { recursive: true });
  const others = (await readdir(parent)).filter((name) => name.startsWith(PREFIX));
  const folder = await mkdtemp(join(parent, PREFIX));
  await writeFile(join(folder, OWNER), newOwner());
  for (const other of others) {
    // This fails if the other folder's owner finishes, or a third process takes it over, while we look.
    await takeOver(join(parent, other), folder, wanted.map(partName)).catch(() => {});
  }
  return {
    folder,
    pathOf: (file) => join(folder, partName(file)),
    async close(keep) {
      const names = await readdir(folder);
      if (!keep || !names.some(isPart)) return rm(folder, { recursive: true, force: true });
      for (const name of names.filter((name) => !isPart(name))) await rm(join(folder, name));
      await writeFile(join(folder, OWNER), "null");
    },
  };
}

/** A file that has changed on the hub gets another name, so that two versions are never joined. */
function partName({ name, size, tag }: RemoteFile): string {
  return hashOf(JSON.stringify([name, size, tag])).slice(0, 16) + PART;
}

function isPart(name: string): boolean {
  return name.endsWith(PART);
}

/** Takes the wanted parts from a folder whose owner has stopped, and removes it unless it holds another model's. */
async function takeOver(other: string, own: string, wanted: string[]): Promise<void> {
  const names = await readdir(other);
  const times = await Promise.all(
    ["", ...names].map(async (name) => (await stat(join(other, name))).mtimeMs),
  );
  const touched = Math.max(...times);
  const owner = names.includes(OWNER) ? await readFile(join(other, OWNER), "utf8") : "";
  const isInUse = owner ? owner !== "null" && isAlive(owner, touched + HOUR) : Date.now() < touched + HOUR;
  if (isInUse) return;
  for (const name of names.filter((name) => wanted.includes(name)))
    await rename(join(other, name), join(own, name));
  const hasOthers = names.some((name) => isPart(name) && !wanted.includes(name));
  if (!hasOthers || Date.now() > touched + KEPT_FOR) await rm(other, { recursive: true });
}
