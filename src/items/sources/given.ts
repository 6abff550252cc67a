// A caller may give a run its items, in place of those that the job's `for-each` finds.
import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { plainName } from "../../documents/containers/container.ts";
import { success } from "../../documents/document.ts";
import { isPlainText } from "../../documents/read-document.ts";
import { PitwallError } from "../../harness/pitwall-error.ts";
import { isSecret, realPath, within } from "../../policy/workspace.ts";
import type { Access, Candidate, ItemSource } from "../source.ts";
import { itemOfFolder, itemsOfFile } from "./file-items.ts";
import { filesAt, loaded, onDisk } from "./listed-files.ts";

/** A `path` names a file or a folder. With `bytes`, the extension of `name` says what format they are in. */
export type GivenItem =
  { path: string } | { name: string; text: string } | { name: string; bytes: Uint8Array };

/** Throws if a path names nothing that could be an item, so that no run is started for it. */
export async function givenSource(items: GivenItem[], workspace: string): Promise<ItemSource> {
  const finders = await Promise.all(
    items.map((item) => ("path" in item ? atPath(item.path, workspace) : inMemory(item))),
  );
  return {
    label: "the given items",
    find: async ({ read }) => (await Promise.all(finders.map((find) => find(read)))).flat(),
  };
}

type Finder = (read: Access["read"]) => Promise<Candidate[]>;

function inMemory(item: Exclude<GivenItem, { path: string }>): Finder {
  const path = plainName(item.name) || "item";
  const bytes = "text" in item ? Buffer.from(item.text) : item.bytes;
  const file = { path, size: bytes.length, load: async () => loaded(path, success(bytes)) };
  // A caller who gives the text of "cv.pdf" has already extracted it.
  const isExtracted = "text" in item && !isPlainText(path) && !/\.(x?html?|eml|mbox)$/i.test(path);
  return (read) =>
    itemsOfFile(file, (subject, files) =>
      read(subject, isExtracted ? files.map((each) => ({ ...each, name: `${each.name}.txt` })) : files),
    );
}

/** The path starts at the workspace, or else at the current folder, which is how a shell completes it. */
async function atPath(written: string, workspace: string): Promise<Finder> {
  const real = [resolve(workspace, written), resolve(written)]
    .map(realPath)
    .find((path) => path && statSync(path, { throwIfNoEntry: false }));
  if (!real) throw new PitwallError(`There is no file or folder ${written}, in ${workspace} or here.`);
  const inside = within(workspace, real);
  if (isSecret(written) || isSecret(inside ?? real)) throw new PitwallError(`${written} is protected.`);
  const [root, key] = inside ? [workspace, inside] : [dirname(real), basename(real)];
  if (statSync(real).isDirectory() && (await onDisk(real, "**/*")).length === 0)
    throw new PitwallError(`The folder ${written} has no files in it.`);
  return (read) => itemsAt(root, key, read);
}

/** Returns the items of the file or folder that is at `path` from `root`. */
export async function itemsAt(root: string, path: string, read: Access["read"]): Promise<Candidate[]> {
  const place = join(root, path);
  if (!statSync(place, { throwIfNoEntry: false })?.isDirectory())
    return (await Promise.all(filesAt(root, path).map((file) => itemsOfFile(file, read)))).flat();
  const files = (await onDisk(place, "**/*")).flatMap((inner) => filesAt(root, `${path}/${inner}`));
  return files.length > 0 ? [await itemOfFolder(path.normalize(), files, read)] : [];
}
