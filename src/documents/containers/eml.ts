import { normalizeEncoding } from "@exodus/bytes/encoding.js";
import PostalMime, { type Address } from "postal-mime";
import { type Attempt, failure, success } from "../document.ts";
import type { Message } from "./container.ts";
import { DAMAGED, isAutomatic, messageOf, type Person } from "./message.ts";

/** What Notepad, Apple Mail and an mbox put above a message's headers. */
const PREAMBLE = /^(?:\xef\xbb\xbf)?\s*(?:From .*\r?\n|\d+ *\r?\n)?/;

const CUT_GAP = "The message stops before its end, so some of it may be missing.";

/** Mail programs state these without looking at the file, and its bytes tell the two apart more surely. */
const USUAL_ENCODINGS = ["utf-8", "windows-1252"];

/** One part of a message, as postal-mime holds it. Its types leave this out, and its attachments have no charset. */
interface Part {
  content: ArrayBuffer | null;
  contentType: { parsed: { params: { charset?: string } } };
  childNodes: Part[];
}

export async function readEml(bytes: Uint8Array): Promise<Attempt<Message>> {
  const start = PREAMBLE.exec(Buffer.from(bytes.subarray(0, 1000)).toString("latin1"))?.[0].length;
  // A forwarded message is kept as an attachment, so that its quotes name it.
  const parser = new PostalMime({ forceRfc822Attachments: true });
  const parsed = await parser.parse(bytes.subarray(start)).catch(() => undefined);
  if (!parsed?.headers.some(({ key }) => /^(from|to|subject|date|message-id|content-type)$/.test(key)))
    return failure(DAMAGED);
  const { subject, date, text, html } = parsed;
  const header = (name: string): string => parsed.headers.find(({ key }) => key === name)?.value ?? "";
  const charsets = new Map(charsetsIn((parser as unknown as { root: Part }).root));
  const message = await messageOf({
    isAutomatic: isAutomatic(header),
    replyTo: peopleIn(parsed.replyTo)[0]?.address,
    from: peopleIn(parsed.from && [parsed.from])[0],
    to: peopleIn(parsed.to),
    cc: peopleIn(parsed.cc),
    subject,
    date,
    id: parsed.messageId,
    references: parsed.references ?? parsed.inReplyTo,
    text,
    html,
    attachments: parsed.attachments.map(({ filename, mimeType, content, contentId }) => ({
      name: filename ?? "",
      bytes: success(new Uint8Array(content as ArrayBuffer)),
      mediaType: mimeType,
      charset: charsets.get(content),
      contentId,
    })),
  });
  const boundary = /^multipart\/.*\bboundary="?([^";]+)/is.exec(header("content-type"))?.[1];
  if (
    boundary &&
    !Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(`--${boundary.trim()}--`)
  )
    message.document.gaps.push(CUT_GAP);
  return success(message);
}

/** Returns the content of each part that states an unusual encoding, with that encoding. */
function charsetsIn({ content, contentType, childNodes }: Part): [content: unknown, charset: string][] {
  const charset = normalizeEncoding(contentType.parsed.params.charset ?? "");
  if (childNodes.length > 0) return childNodes.flatMap(charsetsIn);
  return charset && !USUAL_ENCODINGS.includes(charset) ? [[content, charset]] : [];
}

function peopleIn(addresses: Address[] = []): Person[] {
  return addresses.flatMap((address) => address.group ?? address);
}
