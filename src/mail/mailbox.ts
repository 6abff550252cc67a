// Lists and downloads the messages of one mailbox, and changes nothing in it.

import type { ImapFlow } from "imapflow";
import { tooLarge } from "../documents/limits.ts";
import { hashOf } from "../store/ids.ts";
import { examine, type Imap, search } from "./imap.ts";
import { MailError } from "./mail-error.ts";
import { MARK_HEADER, NOTICE_ID } from "./marks.ts";

const DAY_MS = 24 * 60 * 60_000;
const BATCH = 500;
const HEADERS = [
  ...["Message-ID", "From", "Date", "Subject"],
  ...["In-Reply-To", "References", "Auto-Submitted", "Content-Type", MARK_HEADER],
];

/** What is known of a message without downloading it. A header that it lacks is empty. */
export interface Listed {
  /** A UID names the same message for only as long as the mailbox keeps its UIDVALIDITY. */
  uid: number;
  validity: bigint;
  size: number;
  /** When the server received it. */
  arrived: Date;
  id: string;
  from: string;
  date: string;
  subject: string;
  /** Pitwall's mark. An automatic answer to a notice counts as a notice. */
  mark: string;
  /** Whether it is a report on another message's delivery. */
  isReport: boolean;
  /** What a download has shown. Only a report, or a message with no id, is downloaded to be listed. */
  content?: { hash: string; quotesNotice: boolean };
}

export class Mailbox {
  readonly #imap: Imap;
  readonly #path: string;
  /** A message never changes, so a process fetches its headers only once. */
  #known = new Map<number, Listed>();
  #validity: bigint | undefined;

  constructor(imap: Imap, path: string) {
    this.#imap = imap;
    this.#path = path;
  }

  /** Returns a text that changes when a message arrives. It costs one command. */
  stamp(signal: AbortSignal): Promise<string> {
    return this.#imap.use(signal, async (client) => {
      const { uidValidity, uidNext, exists } = await examine(client, this.#path);
      return `${uidValidity} ${uidNext} ${exists}`;
    });
  }

  /** Returns the messages that `isWanted` accepts, in order of arrival. `since` only spares the server some work. */
  list(
    since: string | undefined,
    isWanted: (message: Listed) => boolean,
    signal: AbortSignal,
  ): Promise<Listed[]> {
    return this.#imap.use(signal, async (client) => {
      const { uidValidity } = await examine(client, this.#path);
      if (uidValidity !== this.#validity) this.#known = new Map();
      this.#validity = uidValidity;
      // The server's day may begin at another time than the job's, so the search starts a day earlier.
      const uids = await search(
        client,
        since ? { since: new Date(Date.parse(since) - DAY_MS) } : { all: true },
      );
      const unknown = uids.filter((uid) => !this.#known.has(uid));
      for (let start = 0; start < unknown.length; start += BATCH)
        await this.#learn(client, unknown.slice(start, start + BATCH), uidValidity);
      const wanted = uids.flatMap((uid) => this.#known.get(uid) ?? []).filter(isWanted);
      const listed: Listed[] = [];
      for (const message of wanted) {
        if ((!message.id || message.isReport) && !message.content && !tooLarge(message.size)) {
          const bytes = await download(client, message);
          if (!bytes) continue;
          message.content = { hash: hashOf(bytes), quotesNotice: bytes.includes(`<${NOTICE_ID}`) };
        }
        listed.push(message);
      }
      return listed;
    });
  }

  /** Returns undefined if the message is no longer where it was listed. */
  download(message: Listed, signal: AbortSignal): Promise<Buffer | undefined> {
    return this.#imap.use(signal, async (client) => {
      const { uidValidity } = await examine(client, this.#path);
      return uidValidity === message.validity ? download(client, message) : undefined;
    });
  }

  async #learn(client: ImapFlow, uids: number[], validity: bigint): Promise<void> {
    const { default: PostalMime } = await import("postal-mime");
    const query = { size: true, internalDate: true, headers: HEADERS };
    const rows = await client.fetchAll(uids, query, { uid: true });
    for (const { uid, size = 0, internalDate = 0, headers } of rows) {
      // A server may add a row that only tells of a flag which another program has changed.
      if (!headers) continue;
      // Headers that cannot be parsed must not hide the other messages. This one is then known by its content.
      const email = await PostalMime.parse(headers).catch(() => undefined);
      const header = (name: string): string =>
        email?.headers.find(({ key }) => key === name.toLowerCase())?.value ?? "";
      const answersNotice =
        /^auto-/i.test(header("Auto-Submitted")) &&
        `${header("In-Reply-To")} ${header("References")}`.includes(`<${NOTICE_ID}`);
      this.#known.set(uid, {
        ...{ uid, validity, size, arrived: new Date(internalDate) },
        id: email?.messageId ?? "",
        from: email?.from?.address ?? "",
        date: header("Date"),
        subject: email?.subject ?? "",
        mark: answersNotice ? "notice" : header(MARK_HEADER),
        isReport: /^multipart\/report/i.test(header("Content-Type")),
      });
    }
    await requireGone(
      client,
      uids.filter((uid) => !this.#known.has(uid)),
    );
  }
}

/** ImapFlow fetches with BODY.PEEK, which does not mark a message as read. */
async function download(client: ImapFlow, { uid, size }: Listed): Promise<Buffer | undefined> {
  const fetched = await client.fetchOne(`${uid}`, { source: true }, { uid: true });
  const source = fetched ? fetched.source : undefined;
  if (source && (source.length > 0 || size === 0)) return source;
  await requireGone(client, [uid]);
  return undefined;
}

/** A server gives nothing for a message that has just been deleted. If it still lists the message, the fetch failed. */
async function requireGone(client: ImapFlow, uids: number[]): Promise<void> {
  if (uids.length > 0 && (await search(client, { uid: uids.join() })).length > 0)
    throw new MailError("refused", "The IMAP server lists a message that it does not hand over.");
}
