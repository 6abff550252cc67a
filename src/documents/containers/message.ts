// A message reads the same whether it was saved as .eml or as .msg.
import { type Document, plainDocument } from "../document.ts";
import { PICTURE_GAP } from "../formats/notation.ts";
import type { ItemFile, Message } from "./container.ts";

export interface Person {
  name?: string;
  address?: string;
}

export interface ParsedMessage {
  from: Person | undefined;
  replyTo?: string;
  isAutomatic?: boolean;
  to: Person[];
  cc: Person[];
  subject: string | undefined;
  date: string | undefined;
  id: string | undefined;
  /** The References header, or else In-Reply-To. */
  references: string | undefined;
  text: string | undefined;
  html: string | undefined;
  attachments: (ItemFile & { contentId: string | undefined })[];
}

export const DAMAGED =
  "The file is damaged, or is not really a message. Save it again from the mail program.";

/** Returns whether the headers are those of an out-of-office reply (RFC 3834) or of a bounce (RFC 6522). */
export function isAutomatic(header: (name: string) => string | undefined): boolean {
  return (
    /^\s*auto-replied/i.test(header("auto-submitted") ?? "") ||
    /^\s*multipart\/report/i.test(header("content-type") ?? "")
  );
}

export async function messageOf(parsed: ParsedMessage): Promise<Message> {
  const { from, to, cc, html } = parsed;
  const subject = oneLine(parsed.subject);
  const time = new Date(parsed.date ?? "");
  const date = Number.isNaN(time.getTime()) ? "" : time.toISOString().replace(".000", "");
  const headers = {
    From: listed([from ?? {}]),
    To: listed(to),
    Cc: listed(cc),
    Date: date,
    Subject: subject,
  };
  const lines = Object.entries(headers).flatMap(([name, value]) => (value ? `${name}: ${value}\n` : []));
  const body = await bodyOf(parsed);
  return {
    mail: {
      from: oneLine(from?.address),
      name: oneLine(from?.name),
      to: to.flatMap(({ address }) => oneLine(address) || []),
      subject,
      date,
      id: idsIn(parsed.id)[0] ?? oneLine(parsed.id),
      references: idsIn(parsed.references),
      replyTo: oneLine(parsed.replyTo) || undefined,
      isAutomatic: parsed.isAutomatic || undefined,
    },
    document: { ...body, text: `${lines.join("")}\n${body.text.trim()}`.trimEnd().concat("\n") },
    hasBody: /[\p{L}\p{N}]/u.test(body.text),
    attachments: parsed.attachments.map(({ contentId, ...file }) => ({
      ...file,
      isEmbedded: file.isEmbedded || (!!contentId && html?.includes(`cid:${contentId.replace(/[<>]/g, "")}`)),
    })),
  };
}

/** A mail program shows the HTML where there is any, so the plain text may hold words that no person sees. */
async function bodyOf({ html, text = "" }: ParsedMessage): Promise<Document> {
  const plain = plainDocument(text.replace(/\r\n?/g, "\n").replaceAll("\0", ""));
  if (!html?.trim()) return plain;
  const { readHtml } = await import("../formats/html/read-html.ts");
  const read = readHtml(Buffer.from(html.replaceAll("\0", "")), "utf-8");
  if (!read.ok) return { ...plainDocument(""), gaps: [read.problem] };
  if (read.value.text.trim() === "" && read.value.gaps.length === 0) return plain;
  // A picture in the text is also an attachment, and is read as one.
  return { ...read.value, gaps: read.value.gaps.filter((gap) => gap !== PICTURE_GAP) };
}

function listed(people: Person[]): string {
  return people
    .map(({ name, address }) =>
      oneLine(name && address && name !== address ? `${name} <${address}>` : address || name),
    )
    .filter(Boolean)
    .join(", ");
}

function idsIn(header = ""): string[] {
  return header.match(/<[^<>\s]+>/g) ?? [];
}

function oneLine(text = ""): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}
