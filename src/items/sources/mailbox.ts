import { type Attempt, failure, success } from "../../documents/document.ts";
import { groupBy } from "../../documents/grouping.ts";
import { itemOfOne } from "../../documents/item.ts";
import { tooLarge } from "../../documents/limits.ts";
import type { MailboxListing } from "../../harness/for-each.ts";
import { MailError } from "../../mail/mail-error.ts";
import type { Listed } from "../../mail/mailbox.ts";
import { dateIn } from "../../runs/date.ts";
import { hashOf } from "../../store/ids.ts";
import { firstFew } from "../first-few.ts";
import { type Access, type Candidate, type ItemSource, messageSubject, type ReadItem } from "../source.ts";

const SECONDS_BETWEEN_LOOKS = 5;

/** Each message in the mailbox is an item. `timezone` is the job's, in which `since` is a day. */
export function mailboxSource(listing: MailboxListing, timezone: string | undefined): ItemSource {
  return {
    label: `mailbox ${listing.mailbox}`,
    find: (access) => findMessages(access, listing, timezone),
    watch: {
      seconds: SECONDS_BETWEEN_LOOKS,
      isRemote: true,
      stamp: async ({ mail, signal }) => (await mail()).mailbox(listing.mailbox).stamp(signal),
    },
  };
}

async function findMessages(
  { mail, signal, notice, read }: Access,
  { mailbox: path, since, subject }: MailboxListing,
  timezone: string | undefined,
): Promise<Candidate[]> {
  const client = await mail();
  const mailbox = client.mailbox(path);
  const isWanted = (message: Listed): boolean =>
    (!since || dateIn(timezone, message.arrived) >= since) && (subject?.test(message.subject) ?? true);
  const isOwn = ({ mark, from, isReport, content }: Listed): boolean =>
    mark === "notice" ||
    (isReport && !!content?.quotesNotice) ||
    (mark === "sent" && from.toLowerCase() === client.address?.toLowerCase());
  const list = async (): Promise<Map<string, Listed[]>> =>
    groupBy(
      (await mailbox.list(since, isWanted, signal)).filter((message) => !isOwn(message)),
      identityOf,
    );

  let listed = await list();
  const unlike = [...listed].filter(([, copies]) => new Set(copies.map(({ size }) => size)).size > 1);
  if (unlike.length > 0) {
    const keys = unlike.map(([identity, [first]]) => messageSubject(path, first?.from ?? "", identity).key);
    notice(
      `Each of these is in the mailbox more than once, with the same Message-ID, sender and date but another size, and only the first is taken: ${firstFew(keys)}.`,
    );
  }

  /** Returns undefined if the message has left the mailbox. */
  async function download(identity: string): Promise<Attempt<Uint8Array> | undefined> {
    // A message gets a new UID when it is moved out and back, or when the server numbers the mailbox anew.
    for (const isFresh of [false, true]) {
      if (isFresh) listed = await list();
      const [message] = listed.get(identity) ?? [];
      if (!message) return undefined;
      const problem = tooLarge(message.size);
      if (problem) return failure(problem);
      const bytes = await mailbox.download(message, signal);
      if (bytes) return success(bytes);
    }
    return undefined;
  }

  // Once the server has been given up on, the remaining messages do not each wait for it.
  let outage: MailError | undefined;
  return [...listed].map(([identity, [first]]) => {
    const named = messageSubject(path, first?.from ?? "", identity);
    return {
      key: named.key,
      identity,
      async read(): Promise<ReadItem> {
        if (outage) throw outage;
        const bytes = await download(identity).catch((error) => {
          if (error instanceof MailError && error.kind !== "refused") outage = error;
          throw error;
        });
        if (bytes) return { identity, ...(await read(named, [{ name: "message.eml", bytes }])) };
        const gone = failure("The message is no longer in the mailbox.");
        return { identity: `unread:${hashOf(identity)}`, item: itemOfOne(named, gone) };
      },
    };
  });
}

/**
 * Some web forms give each message the same Message-ID, and a sender can copy another's. So the sender and the date
 * count too, which every true copy of a message shares.
 */
function identityOf({ id, from, date, subject, size, content }: Listed): string {
  if (id) return `message:${hashOf(`${id} ${from.toLowerCase()} ${date}`)}`;
  return content ? `content:${content.hash}` : `unread:${hashOf(`${from} ${date} ${subject} ${size}`)}`;
}
