import PostalMime, { type Address } from "postal-mime";
import { type Attempt, failure, success } from "../document.ts";
import type { Message } from "./container.ts";
import { DAMAGED, messageOf, type Person } from "./message.ts";

/** What Notepad, Apple Mail and an mbox put above a message's headers. */
const PREAMBLE = /^(?:\xef\xbb\xbf)?\s*(?:From .*\r?\n|\d+ *\r?\n)?/;

export async function readEml(bytes: Uint8Array): Promise<Attempt<Message>> {
  const start = PREAMBLE.exec(Buffer.from(bytes.subarray(0, 1000)).toString("latin1"))?.[0].length;
  // A forwarded message is kept as an attachment, so that its quotes name it.
  const parsed = await PostalMime.parse(bytes.subarray(start), { forceRfc822Attachments: true }).catch(
    () => undefined,
  );
  if (!parsed?.headers.some(({ key }) => /^(from|to|subject|date|message-id|content-type)$/.test(key)))
    return failure(DAMAGED);
  const { subject, date, text, html } = parsed;
  return success(
    await messageOf({
      from: peopleIn(parsed.from && [parsed.from])[0],
      to: peopleIn(parsed.to),
      cc: peopleIn(parsed.cc),
      subject,
      date,
      id: parsed.messageId,
      references: parsed.references ?? parsed.inReplyTo,
      text,
      html,
      attachments: parsed.attachments.map(({ filename, mimeType, content, contentId, disposition }) => ({
        name: filename ?? "",
        bytes: success(new Uint8Array(content as ArrayBuffer)),
        mediaType: mimeType,
        contentId,
        isEmbedded: disposition === "inline",
      })),
    }),
  );
}

function peopleIn(addresses: Address[] = []): Person[] {
  return addresses.flatMap((address) => address.group ?? address);
}
