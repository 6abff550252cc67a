// A letter is a message that Pitwall writes. No text that goes into one can add a header or a recipient.

import type { Mail } from "../documents/item.ts";
import { type Person, parsePerson } from "../harness/mail.ts";
import { hashOf } from "../store/ids.ts";

/** A Message-ID that is safe to repeat in a header: printable ASCII between one pair of angle brackets. */
const MESSAGE_ID = /<[!-;=?-~]{1,900}>/;
const MOST_REFERENCES = 20;

export interface Attachment {
  /** The name that the recipient sees. */
  name: string;
  bytes: Buffer;
}

export interface Letter {
  from: Person | undefined;
  /** Bare addresses, as `recipientsOf` gives them. */
  to: string[];
  subject: string;
  body: string;
  attachments: Attachment[];
  /** The ids of the thread that it continues, ending with the message that it answers. */
  thread: string[];
}

/** Throws unless each text is exactly one address. A name beside an address is dropped, since it could mislead. */
export function recipientsOf(written: string[]): string[] {
  const addresses = written.map((text) => {
    const person = parsePerson(text);
    if (person) return person.address;
    throw new Error(
      `${JSON.stringify(text.slice(0, 200))} is not one address, such as ada@example.com. For several, give a list.`,
    );
  });
  return [...new Set(addresses)];
}

/** Turns line breaks, and the characters that steer a terminal or reverse text, into spaces. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ").trim();
}

/** The ids come from a stranger's message, so any that is not well formed is left out. */
export function threadOf(mail: Mail | undefined): string[] {
  const idIn = (text: string): string[] => MESSAGE_ID.exec(text)?.slice(0, 1) ?? [];
  const own = idIn(mail?.id ?? "");
  if (!mail || own.length === 0) return [];
  const earlier = mail.references.flatMap(idIn);
  // A long thread keeps its first message, by which mail programs group it, and its latest ones.
  return [...earlier.slice(0, 1), ...earlier.slice(1).slice(-MOST_REFERENCES), ...own];
}

/** Returns a hash that changes with any part of the letter. */
export function digestOf({ attachments, ...rest }: Letter): string {
  return hashOf(JSON.stringify([rest, attachments.map(({ name, bytes }) => [name, hashOf(bytes)])]));
}

/** `unique` is the part of the id before its @. */
export function messageIdOf({ from }: Letter, unique: string): string {
  return `<${unique}@${/@([\w.-]+)$/.exec(from?.address ?? "")?.[1] ?? "pitwall.invalid"}>`;
}

export async function compose(letter: Letter, id: string, headers: Record<string, string>): Promise<Buffer> {
  const { default: MailComposer } = await import("nodemailer/lib/mail-composer");
  const { encodeWord } = await import("nodemailer/lib/mime-funcs");
  const { from, to, body, attachments, thread } = letter;
  // A mail program would decode =?…?=, and so show another subject than the one that was approved.
  const subject = letter.subject.includes("=?") ? encodeWord(letter.subject, "B", 52) : letter.subject;
  return new MailComposer({
    ...{ from, subject, headers, messageId: id },
    to: to.map((address) => ({ name: "", address })),
    text: body.replace(/\r\n?/g, "\n") || "\n",
    attachments: attachments.map(({ name, bytes }) => ({ filename: name, content: bytes })),
    ...(thread.length > 0 && { inReplyTo: thread.at(-1), references: thread }),
    ...{ newline: "win", disableFileAccess: true, disableUrlAccess: true },
  })
    .compile()
    .build();
}
