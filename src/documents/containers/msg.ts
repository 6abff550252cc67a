// Outlook's own format for one message.
import { createRequire } from "node:module";
import type library from "@kenjiuno/msgreader";
import type { FieldsData } from "@kenjiuno/msgreader";
import { type Attempt, failure, success } from "../document.ts";
import type { Message } from "./container.ts";
import { DAMAGED, isAutomatic, messageOf, type ParsedMessage, type Person } from "./message.ts";

/** The package is CommonJS with a default export, which Node and bundlers each import in their own way. */
const MsgReader: typeof library.default = createRequire(import.meta.url)("@kenjiuno/msgreader").default;

/** These are the classes that Exchange gives to a report on delivery, and to an automatic reply. */
const AUTOMATIC_CLASS = /^(REPORT\.|IPM\.Note\.Rules\.)/i;

const RICH_TEXT_GAP = "The message's own text is only in Outlook's rich text, which is not read.";

export async function readMsg(bytes: Uint8Array): Promise<Attempt<Message>> {
  let parsed: ParsedMessage & { isRich: boolean };
  try {
    parsed = parse(bytes);
  } catch {
    return failure(DAMAGED);
  }
  const message = await messageOf(parsed);
  if (parsed.isRich && !parsed.text && !parsed.html) message.document.gaps.push(RICH_TEXT_GAP);
  return success(message);
}

function parse(bytes: Uint8Array): ParsedMessage & { isRich: boolean } {
  const { buffer } = new Uint8Array(bytes);
  const open = (codePage?: number): library.default => {
    const reader = new MsgReader(buffer);
    reader.parserConfig = { ansiEncoding: encodingOf(codePage) };
    return reader;
  };
  // An older message holds its text in a code page, which is known only once the message has been read.
  const reader = open(open().getFileData().messageCodepage);
  const data = reader.getFileData();
  if (data.error || !(data.messageClass ?? data.subject)) throw new Error("It is not a message.");
  const header = (name: string): string | undefined =>
    new RegExp(`^${name}:(.*(?:\\r?\\n[ \\t].*)*)`, "im").exec(data.headers ?? "")?.[1];
  const recipients = (type: string): Person[] =>
    (data.recipients ?? [])
      .filter(({ recipType = "to" }) => recipType === type)
      .map(({ name, smtpAddress, email }) => ({ name, address: addressAmong(smtpAddress, email) }));
  return {
    from: {
      name: data.senderName,
      address: addressAmong(data.sentRepresentingSmtpAddress, data.senderSmtpAddress, data.senderEmail),
    },
    replyTo: /[^\s<>",]+@[^\s<>",]+/.exec(header("reply-to") ?? "")?.[0],
    isAutomatic: isAutomatic(header) || AUTOMATIC_CLASS.test(data.messageClass ?? ""),
    to: recipients("to"),
    cc: recipients("cc"),
    subject: data.subject,
    date: data.clientSubmitTime ?? data.messageDeliveryTime,
    id: data.messageId ?? header("message-id"),
    references: header("references") ?? header("in-reply-to"),
    text: data.body,
    html: data.bodyHtml ?? htmlOf(data),
    isRich: !!data.compressedRtf,
    attachments: (data.attachments ?? []).map((attached) => ({
      name: attached.innerMsgContent
        ? `${attached.name ?? "message"}.msg`
        : (attached.fileName ?? attached.fileNameShort ?? attached.name ?? ""),
      bytes:
        attached.innerMsgContent || attached.dataId !== undefined
          ? success(reader.getAttachment(attached).content)
          : failure("It is a link to a file, and not the file. Download it, and put it beside the message."),
      mediaType: attached.attachMimeTag,
      contentId: attached.pidContentId,
      isEmbedded: attached.attachmentHidden,
    })),
  };
}

/** Within Exchange an address is a directory's path, such as /O=EXCHANGELABS/CN=ADA, to which nothing can be sent. */
function addressAmong(...candidates: (string | undefined)[]): string | undefined {
  return candidates.find((address) => address?.includes("@"));
}

function encodingOf(codePage = 1252): string {
  return codePage === 65001 ? "utf-8" : `cp${codePage}`;
}

/** Where the HTML is in another encoding, the plain text that Outlook saves beside it is read. */
function htmlOf({ html, internetCodepage, body }: FieldsData): string | undefined {
  return html && (internetCodepage === 65001 || !body) ? Buffer.from(html).toString() : undefined;
}
