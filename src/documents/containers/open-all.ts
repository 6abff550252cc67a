// This file opens each container among an item's files, and each container within those.
import { type Attempt, failure, success } from "../document.ts";
import { extensionOf, isCompoundFile, isMail } from "../formats/unsupported.ts";
import { badSize, Refusal } from "../limits.ts";
import {
  type ItemFile,
  MAX_DEPTH,
  type Message,
  plainName,
  TOO_DEEP,
  tooMuchForOneItem,
} from "./container.ts";

export interface Found extends ItemFile {
  /** Only a message has this, since its text is read as it is opened. */
  message?: Message & { isAttached: boolean };
  isAttached?: boolean;
}

type Kind = "zip" | "mbox" | "eml" | "msg";

const SEVERAL_FOLDERS =
  "Its attachments hold several folders, which may be about several people. They are read as one item.";

export const CONTAINERS = ["zip", "eml", "emlx", "msg", "mbox", "mbx"];

/** A mail program attaches a digital signature by itself. */
const SIGNATURE = /^(smime\.p7s|(openpgp_)?signature\.asc)$/i;

/** `sizes` are those of the files met so far, in any container of the item. */
export async function openAll(files: Found[], depth: number, sizes: number[]): Promise<Found[]> {
  const found: Found[] = [];
  for (const file of files) {
    const { name, bytes, isAttached = false } = file;
    const kind = bytes.ok ? containerOf(file, bytes.value) : undefined;
    if (kind && depth >= MAX_DEPTH) throw new Refusal(TOO_DEEP);
    // A zip or an mbox is no document itself, so only what it holds is counted.
    if (kind !== "zip" && kind !== "mbox") sizes.push(bytes.ok ? bytes.value.length : 0);
    refuse(tooMuchForOneItem(sizes));
    const opened = bytes.ok && kind ? await open(kind, bytes.value, sizes) : undefined;
    if (!opened?.ok) {
      found.push(opened ? { name, bytes: opened } : file);
      continue;
    }
    const { message, files: inner } = opened.value;
    if (message) found.push({ ...file, message: { ...message, isAttached } });
    // Beside other zips, a zip's name may be all that tells its files from theirs.
    const above =
      !message && files.some((other) => other !== file && extensionOf(other.name) === "zip")
        ? `${name}/`
        : "";
    const named = inner.map((each) => ({
      ...each,
      name: above + each.name,
      isAttached: isAttached || !!message,
    }));
    const below = await openAll(named, depth + 1, sizes);
    if (message && !isAttached && foldersOf(below.map((each) => each.name)).length > 1)
      message.document.gaps.push(SEVERAL_FOLDERS);
    found.push(...below);
  }
  return found;
}

async function open(
  kind: Kind,
  bytes: Uint8Array,
  sizes: number[],
): Promise<Attempt<{ message?: Message; files: ItemFile[] }>> {
  if (kind === "zip" || kind === "mbox") {
    const files = await (kind === "zip" ? filesOfZip : filesOfMbox)(bytes, sizes);
    return files.ok ? success({ files: files.value }) : files;
  }
  const message = await (kind === "eml"
    ? (await import("./eml.ts")).readEml
    : (await import("./msg.ts")).readMsg)(bytes);
  if (!message.ok) return message;
  const files = message.value.attachments.map((each) => ({ ...each, name: nameOfAttachment(each) }));
  return success({ message: message.value, files: files.filter(({ name }) => !SIGNATURE.test(name)) });
}

/** Returns the folders in which these paths start. */
export function foldersOf(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => /^[^/]+(?=\/)/.exec(path) ?? []))];
}

export function containerOf(
  { name, mediaType }: Pick<ItemFile, "name" | "mediaType">,
  bytes: Uint8Array,
): Kind | undefined {
  if (badSize(bytes)) return undefined;
  const extension = extensionOf(name);
  if (extension === "zip") return "zip";
  if (isMbox(name)) return "mbox";
  if (!["eml", "emlx", "msg"].includes(extension) && mediaType !== "message/rfc822" && !isMail(bytes))
    return undefined;
  return isCompoundFile(Buffer.from(bytes.subarray(0, 8))) ? "msg" : "eml";
}

/** Apple Mail exports a folder whose name ends in .mbox, with the messages in a file called "mbox". */
export function isMbox(name: string): boolean {
  return /(^|[./])mbo?x$/i.test(name);
}

async function filesOfZip(zip: Uint8Array, sizes: number[]): Promise<Attempt<ItemFile[]>> {
  const entries = await (await import("./zip.ts")).listZip(zip);
  if (!entries.ok) return entries;
  refuse(tooMuchForOneItem([...sizes, ...entries.value.map(({ size }) => size)]));
  const top = sharedFolder(entries.value.map(({ path }) => path));
  const files: ItemFile[] = [];
  for (const { path, read } of entries.value)
    files.push({ name: path.slice(top.length), bytes: await read() });
  return files.length > 0 ? success(files) : failure("The zip has no files in it. Make it again.");
}

async function filesOfMbox(mbox: Uint8Array, sizes: number[]): Promise<Attempt<ItemFile[]>> {
  const { asReceived, messagesIn, NO_MESSAGES } = await import("./mbox.ts");
  const messages = await messagesIn([mbox]);
  refuse(tooMuchForOneItem([...sizes, ...messages.map(({ start, end }) => end - start)]));
  if (messages.length === 0) return failure(NO_MESSAGES);
  return success(
    messages.map(({ start, end }) => ({
      name: "message.eml",
      bytes: success(asReceived(mbox.subarray(start, end))),
    })),
  );
}

/** Returns the folders that all the paths start with, with a closing slash. A zip of one folder has such a start. */
export function sharedFolder(paths: string[]): string {
  const [first = ""] = paths;
  let end = first.lastIndexOf("/") + 1;
  for (const path of paths)
    while (!path.startsWith(first.slice(0, end))) end = first.lastIndexOf("/", end - 2) + 1;
  return first.slice(0, end);
}

function nameOfAttachment({ name, mediaType }: ItemFile): string {
  return (
    plainName(name).replaceAll("/", " ") || (mediaType === "message/rfc822" ? "forwarded.eml" : "attachment")
  );
}

function refuse(problem: string | undefined): void {
  if (problem) throw new Refusal(problem);
}
