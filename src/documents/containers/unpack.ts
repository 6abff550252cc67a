// This file turns an item's files into its documents, opening each container among them.
import { createHash } from "node:crypto";
import { type Attempt, type Document, failure, success } from "../document.ts";
import { extensionOf, isCompoundFile, isMail } from "../formats/unsupported.ts";
import type { ItemDocument, Mail } from "../item.ts";
import { badSize, Refusal } from "../limits.ts";
import {
  type ItemFile,
  MAX_DEPTH,
  type Message,
  plainName,
  TOO_DEEP,
  tooMuchForOneItem,
} from "./container.ts";

/** Reads a file that is no container. */
export type ReadFile = (
  file: Omit<ItemFile, "bytes"> & { bytes: Uint8Array },
) => Promise<Pick<ItemDocument, "content" | "languages">>;

export interface Unpacked {
  documents: (Omit<ItemDocument, "original"> & { bytes?: Uint8Array })[];
  /** The headers of the item's first message, unless it has several that are not attached to one another. */
  mail?: Mail;
}

interface Found extends ItemFile {
  /** Only a message has this, since its text is read as it is opened. */
  message?: Message & { isAttached: boolean };
  isAttached?: boolean;
}

type Kind = "zip" | "mbox" | "eml" | "msg";

const SEVERAL_FOLDERS =
  "Its attachments hold several folders, which may be about several people. They are read as one item.";

export const CONTAINERS = ["zip", "eml", "emlx", "msg", "mbox", "mbx"];

/** A mail program attaches these by itself: signatures, and the pieces of a text that an attachment has cut in two. */
const SIGNATURE = /^(smime\.p7s|(openpgp_)?signature\.asc)$/i;
const LEFT_OVER = /^(ATT\d+\.(txt|html?)|attachment(\.\w+)?)$/i;
/** A forwarded message may have lost the marks that its pictures were embedded, but they keep their names. */
const LOGO_NAME = /^(image\d*|outlook-.*|.*logo.*)\.\w+$/i;
const LOGO_BYTES = 100 * 1024;
const LOGO_WORDS = 15;

/** Fails if the item as a whole is past a limit. A file that cannot be read is a document with a problem. */
export async function unpack(files: ItemFile[], read: ReadFile): Promise<Attempt<Unpacked>> {
  let found: Found[];
  try {
    found = await openAll(files, 0, []);
  } catch (error) {
    if (error instanceof Refusal) return failure(error.message);
    throw error;
  }
  const all: [Found, Pick<ItemDocument, "content" | "languages">][] = [];
  for (const file of withoutCopies(found)) {
    const { bytes, message } = file;
    if (message) all.push([file, { content: success(message.document) }]);
    else all.push([file, bytes.ok ? await read({ ...file, bytes: bytes.value }) : { content: bytes }]);
  }
  // Headers alone are nothing to judge, when all that the sender had to say is in files that cannot be read.
  const isMute =
    all.some(([{ message }]) => !message) &&
    all.every(([{ message }, { content }]) => (message ? !message.hasBody : !content.ok));
  const documents: Unpacked["documents"] = [];
  for (const [file, own] of all) {
    const { bytes, message } = file;
    if (!isMute && isDecoration(file, own.content)) continue;
    documents.push({
      name: freeName(file.name, documents),
      ...(isMute && message ? { content: failure("The message has no text of its own.") } : own),
      bytes: bytes.ok && bytes.value.length > 0 ? bytes.value : undefined,
    });
  }
  const messages = found.flatMap(({ message }) => message ?? []);
  const [first, second] = messages.filter(({ isAttached }) => !isAttached);
  return success({ documents, mail: second ? undefined : first?.mail });
}

/** `sizes` are those of the files met so far, in any container of the item. */
async function openAll(files: Found[], depth: number, sizes: number[]): Promise<Found[]> {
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

/** A thread often has the same attachment several times. */
function withoutCopies(files: Found[]): Found[] {
  const seen = new Set<string>();
  return files.filter(({ bytes }) => {
    if (files.length === 1 || !bytes.ok || bytes.value.length === 0) return true;
    const hash = createHash("sha256").update(bytes.value).digest("hex");
    return !seen.has(hash) && seen.add(hash);
  });
}

/** Returns whether a file is a part of a message's looks, such as a logo, and so is neither a document nor a gap. */
function isDecoration(
  { name, bytes, mediaType, isEmbedded, isAttached }: Found,
  content: Attempt<Document>,
): boolean {
  if (!isAttached || !bytes.ok || bytes.value.length > LOGO_BYTES) return false;
  const words = content.ok ? (content.value.text.match(/\S+/g) ?? []).length : 0;
  if (mediaType?.startsWith("text/") && LEFT_OVER.test(name)) return words === 0;
  const isPicture = mediaType?.startsWith("image/") || /\.(png|jpe?g|gif)$/i.test(name);
  return isPicture && (isEmbedded || LOGO_NAME.test(name)) && words < LOGO_WORDS;
}

function freeName(name: string, taken: { name: string }[]): string {
  for (let number = 1; ; number++) {
    const free = number === 1 ? name : name.replace(/(\.\w+)?$/, ` (${number})$1`);
    if (taken.every((other) => other.name !== free)) return free;
  }
}

function refuse(problem: string | undefined): void {
  if (problem) throw new Refusal(problem);
}
