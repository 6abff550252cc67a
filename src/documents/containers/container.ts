// A container is a file that holds other files: a message with its attachments, a zip, or an mbox of messages.
import type { Attempt, Document } from "../document.ts";
import type { Mail } from "../item.ts";

/** A file on its way to being read. The extension of its `name` says what format its bytes are in. */
export interface ItemFile {
  name: string;
  bytes: Attempt<Uint8Array>;
  /** The type that a message states for its attachment, whose name may have no extension. */
  mediaType?: string;
  /** The encoding that a message states for an attached text. */
  charset?: string;
  /** The file is shown within a message's text, as a logo is. */
  isEmbedded?: boolean;
}

export interface Message {
  mail: Mail;
  /** The headers and the body. */
  document: Document;
  hasBody: boolean;
  attachments: ItemFile[];
}

const MB = 1024 * 1024;

const MAX_FILES = 200;
export const MAX_DEPTH = 5;
const MAX_ITEM_BYTES: number = 200 * MB;

const TOO_MANY_FILES = `It holds over ${MAX_FILES} files, which is the limit for one item. Split it.`;
export const TOO_DEEP = `Its messages and zips are nested over ${MAX_DEPTH} deep, which is the limit. Take the files out.`;
export const TOO_LARGE = `Its files come to over ${MAX_ITEM_BYTES / MB} MB, which is the limit for one item. Split it.`;

/** Why so many files, of these sizes, cannot be one item, if they cannot. */
export function tooMuchForOneItem(sizes: number[]): string | undefined {
  if (sizes.length > MAX_FILES) return TOO_MANY_FILES;
  return sizes.reduce((sum, size) => sum + size, 0) > MAX_ITEM_BYTES ? TOO_LARGE : undefined;
}

/** A name from a zip or a message is only ever shown. Even so, it is left with nothing that leads out of a folder. */
export function plainName(written: string): string {
  const parts = written
    .normalize()
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, " ")
    .split(/[\\/]/)
    .map((part) => part.trim().slice(-200));
  return parts.filter((part) => !/^(\.*|[a-z]:)$/i.test(part)).join("/");
}
