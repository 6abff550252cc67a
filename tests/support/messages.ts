import { createRequire } from "node:module";
import { zipSync } from "fflate";
import MailComposer from "nodemailer/lib/mail-composer";

const { burn } = createRequire(import.meta.url)("@kenjiuno/msgreader/lib/Burner.js");

const HEADERS = {
  from: "Adaé Okafor <ada@example.com>",
  to: "hiring@example.org",
  subject: "Bewerbung für den Vertrieb",
  date: new Date("2027-01-04T09:30:00Z"),
  messageId: "<one@example.com>",
};

/** A message as nodemailer writes it. */
export const eml = (options = {}) =>
  new MailComposer({ ...HEADERS, text: "I would like to join your team.", ...options }).compile().build();

export const zip = (files, options) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes)])),
      options,
    ),
  );

export const mbox = (...messages) =>
  messages
    .map(
      (message) =>
        `From ada@example.com Mon Jan  4 09:30:00 2027\n${message.toString().replace(/^(>*From )/gm, ">$1")}\n`,
    )
    .join("");

/** A message in Outlook's format, whose properties are streams that are named after their tags. */
export function msg({
  text,
  attachments = [],
  messageClass = "IPM.Note",
  headers = "Received: by example.org",
}) {
  const property = (tag, value) =>
    typeof value === "string"
      ? [`__substg1.0_${tag}001F`, Buffer.from(value, "utf16le")]
      : [`__substg1.0_${tag}0102`, value];
  const properties = (values) => Object.fromEntries(values.map(([tag, value]) => property(tag, value)));
  const sent = Buffer.alloc(48);
  sent.writeUInt32LE(0x00390040, 32);
  sent.writeBigUInt64LE((BigInt(HEADERS.date.getTime()) + 11_644_473_600_000n) * 10_000n, 40);
  const tree = {
    "__properties_version1.0": sent,
    ...properties([
      ["001A", messageClass],
      ["007D", headers],
      ["0037", HEADERS.subject],
      ["0C1A", "Adaé Okafor"],
      ["0C1F", "/O=EXCHANGE/CN=ADA"],
      ["5D01", "ada@example.com"],
      ["1035", HEADERS.messageId],
      ["1000", text],
    ]),
    "__recip_version1.0_#00000000": properties([["39FE", HEADERS.to]]),
    ...Object.fromEntries(
      attachments.map(({ filename, content }, index) => [
        `__attach_version1.0_#0000000${index}`,
        properties([
          ["3707", filename],
          ["3701", Buffer.from(content)],
        ]),
      ]),
    ),
  };
  const entries = [];
  const [FOLDER, STREAM, ROOT] = [1, 2, 5];
  function add(name, value, type = Buffer.isBuffer(value) ? STREAM : FOLDER) {
    const entry = { name, type, length: 0 };
    const index = entries.push(entry) - 1;
    if (type === STREAM)
      Object.assign(entry, { length: value.length, binaryProvider: () => new Uint8Array(value) });
    else entry.children = Object.entries(value).map(([own, inner]) => add(own, inner));
    return index;
  }
  add("Root Entry", tree, ROOT);
  return Buffer.from(burn(entries));
}
