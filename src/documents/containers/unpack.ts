// This file turns an item's files into its documents.
import { hashOf } from "../../store/ids.ts";
import { type Attempt, type Document, failure, success } from "../document.ts";
import type { ItemDocument, Mail } from "../item.ts";
import { Refusal } from "../limits.ts";
import type { ItemFile } from "./container.ts";
import { type Found, openAll } from "./open-all.ts";

/** Reads a file that is no container. */
export type ReadFile = (
  file: Omit<ItemFile, "bytes"> & { bytes: Uint8Array },
) => Promise<Pick<ItemDocument, "content" | "languages">>;

export interface Unpacked {
  documents: (Omit<ItemDocument, "original"> & { bytes?: Uint8Array })[];
  /** The headers of the item's first message, unless it has several that are not attached to one another. */
  mail?: Mail;
}

/** A mail program attaches the pieces of a text that an attachment has cut in two. */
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

/** A thread often has the same attachment several times. */
function withoutCopies(files: Found[]): Found[] {
  const seen = new Set<string>();
  return files.filter(({ bytes }) => {
    if (files.length === 1 || !bytes.ok || bytes.value.length === 0) return true;
    const hash = hashOf(bytes.value);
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
