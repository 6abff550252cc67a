// A glob names files or, if it ends in a slash, folders. It reaches into a zip as into a folder.

import { existsSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { sharedFolder } from "../../documents/containers/open-all.ts";
import type { Attempt } from "../../documents/document.ts";
import { failure } from "../../documents/document.ts";
import { groupBy } from "../../documents/grouping.ts";
import { severalInZip } from "../several-items.ts";
import type { Access, Candidate, ItemSource } from "../source.ts";
import { itemOfFolder, itemsOfFile } from "./file-items.ts";
import { filesAt, filesInZip, type ListedFile, loaded, onDisk } from "./listed-files.ts";

export function fileSource(written: string): ItemSource {
  const pattern = written.replace(/^(\.\/)+(?=.)/, "");
  const { files, zips } = partsOf(pattern);
  return {
    label: written,
    find: (access) => findFileItems(access, pattern),
    files: {
      start: fixedPartOf(zips ?? pattern),
      list: async (workspace) => [...(await onDisk(workspace, files)), ...(await onDisk(workspace, zips))],
      of: (key) => /^.*?(\.zip|[./]mbo?x)(?=\/)/i.exec(key)?.[0] ?? key,
    },
  };
}

/** `files` matches each file that belongs to an item. If it reaches into zips, `zips` matches those. */
function partsOf(pattern: string): { files: string; zips?: string; inZip?: string } {
  const files = pattern.endsWith("/") ? `${pattern}**/*` : pattern;
  const [, zips, inZip] = /^(.*?\.zip)\/(.+)$/is.exec(files) ?? [];
  return { files, zips, inZip };
}

/** Throws if the pattern's folder does not exist, so that a misspelt folder is not mistaken for an empty one. */
async function findFileItems(access: Access, pattern: string): Promise<Candidate[]> {
  const { workspace, read } = access;
  const { files, zips, inZip = "" } = partsOf(pattern);
  const isOfFolders = pattern.endsWith("/");
  if (isOfFolders && pattern.includes("**"))
    throw new Error(
      `"for-each" is ${pattern}, which names folders within folders. Write one * for each level.`,
    );
  // A plain "inbox/" more likely means each file in it than one item of them all.
  if (!zips && fixedPartOf(pattern) === pattern) explainNone(workspace, pattern);
  const listed = (await onDisk(workspace, files)).flatMap((path) => filesAt(workspace, path));
  const candidates: Candidate[] = [];
  for (const zip of (await onDisk(workspace, zips)).flatMap((path) => filesAt(workspace, path))) {
    const inside = unlessOneFolderOfMany(zip, await filesInZip(zip), inZip);
    if (inside.ok) listed.push(...(await matchingIn(zip, inside.value, inZip, access)));
    else
      candidates.push(
        ...(await itemsOfFile({ ...zip, load: async () => loaded(zip.path, inside, `${zip.size}`) }, read)),
      );
  }
  if (listed.length + candidates.length === 0) explainNone(workspace, zips ?? pattern, zips !== undefined);
  await tellLeftOut(access, pattern);
  if (!isOfFolders) for (const file of listed) candidates.push(...(await itemsOfFile(file, read)));
  else
    for (const [folder, own] of byFolder(listed, pattern.split("/").length - 1))
      candidates.push(await itemOfFolder(folder, own, read));
  return candidates;
}

/** A zip that was made from a folder has that folder at its top, and a pattern that misses this would take all its people as one. */
function unlessOneFolderOfMany(
  zip: ListedFile,
  files: Attempt<ListedFile[]>,
  pattern: string,
): Attempt<ListedFile[]> {
  const paths =
    files.ok && pattern === "*/**/*" ? files.value.map(({ path }) => path.slice(zip.path.length + 1)) : [];
  const problem = sharedFolder(paths) !== "" && severalInZip(zip.path, paths);
  return problem ? failure(problem) : files;
}

async function matchingIn(
  zip: ListedFile,
  files: ListedFile[],
  pattern: string,
  { notice }: Access,
): Promise<ListedFile[]> {
  const isMatch = (await import("picomatch")).default(pattern, { nocase: true });
  const isTaken = ({ path }: ListedFile): boolean => isMatch(path.slice(zip.path.length + 1));
  const left = files.filter((file) => !isTaken(file));
  if (left[0])
    notice(
      `"for-each" does not match ${left[0].path}${left[1] ? `, or ${left.length - 1} more in that zip` : ""}.`,
    );
  return files.filter(isTaken);
}

function byFolder(files: ListedFile[], depth: number): Map<string, ListedFile[]> {
  return groupBy(files, ({ path }) => path.split("/", depth).join("/"));
}

/** A person who drops a folder among files, or a file among folders, expects it to be taken. */
async function tellLeftOut({ workspace, notice }: Access, pattern: string): Promise<void> {
  if (/^[^*]+\/\*$/.test(pattern)) {
    const [deeper] = await onDisk(workspace, `${pattern}/*`);
    if (deeper)
      notice(
        `${pattern} does not reach into folders, so ${deeper} is not taken. For that, write ${pattern}*. For an item from each folder, write ${pattern}/.`,
      );
  } else if (/^[^*]+\/\*\/$/.test(pattern)) {
    const [loose] = await onDisk(workspace, pattern.slice(0, -1));
    if (loose)
      notice(`${pattern} takes only folders, so ${loose} is not taken. Put it in a folder of its own.`);
  }
}

/** Returns the start of a pattern, up to the first segment that has a wildcard. */
function fixedPartOf(pattern: string): string {
  return /^(.*?)(?:\/?[^/]*[*?[{(].*)?$/s.exec(pattern)?.[1] ?? "";
}

function explainNone(workspace: string, pattern: string, isOfZips = false): void {
  const fixed = fixedPartOf(pattern);
  if (!existsSync(join(workspace, fixed))) {
    throw new Error(
      `"for-each" names ${fixed}, which is not in the workspace ${workspace}. Create it, or correct the job.`,
    );
  }
  if (!isOfZips && fixed === pattern && statSync(join(workspace, fixed)).isDirectory()) {
    throw new Error(
      `"for-each" names the folder ${fixed}. For each file in it, write ${posix.join(fixed, "*")}.`,
    );
  }
}
