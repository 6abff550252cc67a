// A file that holds the documents of many people must not be scored as one person.

import type { ItemFile } from "../documents/containers/container.ts";
import {
  CONTAINERS,
  containerOf,
  foldersOf,
  isMbox,
  sharedFolder,
} from "../documents/containers/open-all.ts";
import { extensionOf } from "../documents/formats/unsupported.ts";
import type { Subject } from "../documents/item.ts";
import { firstFew } from "./first-few.ts";

/** If the item is one such file, returns a problem that says how to split it. */
export async function severalItemsIn(
  { key, name }: Subject,
  [file, other]: ItemFile[],
): Promise<string | undefined> {
  if (other || file?.name !== name || !file.bytes.ok) return undefined;
  const bytes = file.bytes.value;
  const kind = containerOf(file, bytes);
  if (kind === "zip") return foldersIn(bytes, key);
  if (kind !== "eml" && kind !== "mbox") return undefined;
  const messages = await (await import("../documents/containers/mbox.ts")).messagesIn([bytes]);
  return messages.length > 1 && (messages[0]?.start ?? 0) <= Buffer.from(bytes).indexOf("\n") + 1
    ? `The file is an mbox of ${messages.length} messages. For an item from each, put it in the job's folder under a name that ends in .mbox.`
    : undefined;
}

async function foldersIn(zip: Uint8Array, key: string): Promise<string | undefined> {
  const entries = await (await import("../documents/containers/zip.ts")).listZip(zip);
  return severalInZip(key, entries.ok ? entries.value.map(({ path }) => path) : []);
}

/** `paths` are those within the zip. */
export function severalInZip(zip: string, paths: string[]): string | undefined {
  const top = sharedFolder(paths);
  const folders = foldersOf(paths.map((path) => path.slice(top.length)));
  const containers = paths.filter((path) => CONTAINERS.includes(extensionOf(path)));
  const whole = zip.replace(/[^/]*$/, "*.zip/");
  const advice = (holds: string[], each: string, pattern: string): string =>
    `The zip is probably several items, since it holds ${firstFew(holds, 3)}. For an item from each ${each}, write "for-each: ${whole}${pattern}". If it is one item, write "for-each: ${whole}". Use a job of its own for that, or this job's other files will not be taken.`;
  if (folders.length > 1)
    return advice(
      folders.map((name) => `${name}/`),
      "folder",
      `${top.replace(/[^/]+/g, "*")}*/`,
    );
  return containers.length > 1 || paths.some(isMbox) ? advice(paths, "file and message", "**") : undefined;
}
