// This file turns an item's files into its documents, opening each container among them.
import { createHash } from "node:crypto";
import { type Attempt, type Document, failure, success } from "../document.ts";
import { extensionOf, isCompoundFile, isMail } from "../formats/unsupported.ts";
import type { ItemDocument, Mail } from "../item.ts";
import { badSize, Refusal } from "../limits.ts";
import { type ItemFile, MAX_DEPTH, plainName, TOO_DEEP, tooMuchForOneItem } from "./container.ts";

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
  message?: { mail: Mail; document: Document; hasBody: boolean; isAttached: boolean };
  isAttached?: boolean;
}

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
  const documents: Unpacked["documents"] = [];
  for (const file of withoutCopies(found)) {
    const { bytes, message } = file;
    const own = !bytes.ok
      ? { content: bytes }
      : message
        ? { content: success(message.document) }
        : await read({ ...file, bytes: bytes.value });
    if (isDecoration(file, own.content)) continue;
    const name = freeName(file.name, documents);
    documents.push({ name, ...own, bytes: bytes.ok && bytes.value.length > 0 ? bytes.value : undefined });
  }
  const [first, second] = found.flatMap(({ message }) => (message && !message.isAttached ? message : []));
  const [opening, ...others] = documents;
  // Headers alone are nothing to judge, when all that the sender had to say is in files that cannot be read.
  if (
    opening &&
    found[0]?.message?.hasBody === false &&
    others.length > 0 &&
    others.every(({ content }) => !content.ok)
  )
    opening.content = failure("The message has no text of its own.");
  return success({ documents, mail: second ? undefined : first?.mail });
}

/** `sizes` are those of the files met so far, in any container of the item. */
async function openAll(files: Found[], depth: number, sizes: number[]): Promise<Found[]> {
  const found: Found[] = [];
  for (const file of files) {
    const { name, bytes, isAttached = false } = file;
    const kind = bytes.ok ? containerOf(file, bytes.value) : undefined;
    if (kind && depth >= MAX_DEPTH) throw new Refusal(TOO_DEEP);
    sizes.push(bytes.ok ? bytes.value.length : 0);
    refuse(tooMuchForOneItem(sizes));
    if (!bytes.ok || !kind) found.push(file);
    else if (kind === "zip" || kind === "mbox") {
      sizes.pop();
      const inner = await (kind === "zip" ? filesOfZip(bytes.value, sizes) : filesOfMbox(bytes.value, sizes));
      if (!inner.ok) found.push({ name, bytes: inner });
      else
        found.push(
          ...(await openAll(
            inner.value.map((each) => ({ ...each, isAttached })),
            depth + 1,
            sizes,
          )),
        );
    } else {
      const message = await (kind === "eml"
        ? (await import("./eml.ts")).readEml(bytes.value)
        : (await import("./msg.ts")).readMsg(bytes.value));
      if (!message.ok) {
        found.push({ name, bytes: message });
        continue;
      }
      const attached = message.value.attachments
        .map((each) => ({ ...each, name: nameOfAttachment(each), isAttached: true }))
        .filter((each) => !SIGNATURE.test(each.name));
      found.push(
        { ...file, message: { ...message.value, isAttached } },
        ...(await openAll(attached, depth + 1, sizes)),
      );
    }
  }
  return found;
}

export function containerOf(
  { name, mediaType }: Pick<ItemFile, "name" | "mediaType">,
  bytes: Uint8Array,
): "zip" | "mbox" | "eml" | "msg" | undefined {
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
