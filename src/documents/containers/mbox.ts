// An mbox is many messages in one file. Each follows a line such as "From ada@example.com Mon Jan  4 09:00:00 2027".
import { addressParser } from "postal-mime";

const SEPARATOR = /^(?:\xef\xbb\xbf)?From (?:\S* *|.*\b\d{1,2}:\d\d.*)\r?\n(?=[!-9;-~]+:)/gm;
/** A separator and the name of the header after it are never longer than this. */
const LONGEST = 1000;
/** A mail program keeps its own marks in these headers, and rewrites them when a message is read or moved. */
const MARKS =
  /^(?:(?:x-)?status|x-(?:keywords|uid|imapbase|mozilla-[\w-]+|gmail-labels)|content-length):.*\r?\n(?:[ \t].*\r?\n)*/gim;

export const NO_MESSAGES = "The file is not really an mbox, or has no messages in it. Export it again.";

/** Returns where each message starts and ends, in bytes. It holds one chunk at a time, since an mbox may be huge. */
export async function messagesIn(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<{ start: number; end: number }[]> {
  const separators = new Map<number, number>();
  let [text, offset] = ["", 0];
  for await (const chunk of chunks) {
    text += Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString("latin1");
    for (const { 0: line, index } of text.matchAll(SEPARATOR))
      if (offset + index === 0 || text[index - 1] === "\n") separators.set(offset + index, line.length);
    offset += Math.max(text.length - LONGEST, 0);
    text = text.slice(-LONGEST);
  }
  const all = [...separators];
  return all.map(([at, length], index) => ({
    start: at + length,
    end: all[index + 1]?.[0] ?? offset + text.length,
  }));
}

/** The message as it was received, without what the mbox and its mail program added. */
export function asReceived(stored: Uint8Array): Uint8Array {
  const text = Buffer.from(stored).toString("latin1");
  const body = text.search(/(?<=\n)\r?\n|$/);
  const unescaped = text.slice(body).replace(/^>(?=>*From )/gm, "");
  return Buffer.from(
    `${text.slice(0, body).replace(MARKS, "")}${unescaped}`.replace(/[\r\n]*$/, "\n"),
    "latin1",
  );
}

/** Returns the address in a message's From header, or an empty text. */
export function senderOf(message: Uint8Array): string {
  const header = /^from:(.*(?:\r?\n[ \t].*)*)/im.exec(
    Buffer.from(message.subarray(0, 65_536)).toString(),
  )?.[1];
  return addressParser(header ?? "", { flatten: true })[0]?.address ?? "";
}
