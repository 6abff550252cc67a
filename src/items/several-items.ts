// A file that holds the documents of many people must not be scored as one person.
import type { ItemFile } from "../documents/containers/container.ts";
import { containerOf, sharedFolder } from "../documents/containers/unpack.ts";
import type { Subject } from "../documents/item.ts";

/** Says how to split an item that is one such file. */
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
  const paths = entries.ok ? entries.value.map(({ path }) => path) : [];
  const top = sharedFolder(paths);
  const folders = [...new Set(paths.flatMap((path) => /^[^/]+(?=\/)/.exec(path.slice(top.length)) ?? []))];
  if (folders.length < 2) return undefined;
  const whole = key.replace(/[^/]*$/, "*.zip/");
  const each = `${whole}${top.replace(/[^/]+/g, "*")}*/`;
  const named = `${folders.slice(0, 3).join(", ")}${folders.length > 3 ? ", and more" : ""}`;
  return `The zip holds ${folders.length} folders (${named}), so it is probably several items. For an item from each folder, write "for-each: ${each}". If it is one item, write "for-each: ${whole}".`;
}
