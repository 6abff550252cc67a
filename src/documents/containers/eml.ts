import PostalMime, { type Address } from "postal-mime";
import { type Attempt, failure, success } from "../document.ts";
import type { Message } from "./container.ts";
import { DAMAGED, messageOf, type Person } from "./message.ts";

/** What Notepad, Apple Mail and an mbox put above a message's headers. */
const PREAMBLE = /^(?:\xef\xbb\xbf)?\s*(?:From .*\r?\n|\d+ *\r?\n)?/;

const CUT_GAP = "The message stops before its end, so some of it may be missing.";

export async function readEml(bytes: Uint8Array): Promise<Attempt<Message>> {
  const start = PREAMBLE.exec(Buffer.from(bytes.subarray(0, 1000)).toString("latin1"))?.[0].length;
  // A forwarded message is kept as an attachment, so that its quotes name it.
  const parsed = await PostalMime.parse(bytes.subarray(start), { forceRfc822Attachments: true }).catch(
    () => undefined,
  );
  if (!parsed?.headers.some(({ key }) => /^(from|to|subject|date|message-id|content-type)$/.test(key)))
    return failure(DAMAGED);
  const { subject, date, text, html } = parsed;
  const header = (name: string): string => parsed.headers.find(({ key }) => key === name)?.value ?? "";
  const message = await messageOf({
    isAutomatic:
      /^auto-replied/i.test(header("auto-submitted")) || /^multipart\/report/i.test(header("content-type")),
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

function peopleIn(addresses: Address[] = []): Person[] {
  return addresses.flatMap((address) => address.group ?? address);
}
