import type { ImapFlow } from "imapflow";
import { examine, type Imap, search } from "./imap.ts";
import { MailError } from "./mail-error.ts";

/** Adds a message to the account's drafts, unless one with its Message-ID is there. Returns the mailbox's name. */
export function putDraft(imap: Imap, id: string, bytes: Buffer, signal: AbortSignal): Promise<string> {
  return imap.use(signal, async (client) => {
    const path = await draftsIn(client);
    await examine(client, path);
    if ((await search(client, { header: { "Message-ID": id } })).length > 0) return path;
    if (await client.append(path, bytes, ["\\Draft", "\\Seen"])) return path;
    throw new MailError("unreachable", "The IMAP server broke off before it took the draft.");
  });
}

/** Where the server marks no mailbox as \Drafts, ImapFlow knows its usual names in many languages. */
async function draftsIn(client: ImapFlow): Promise<string> {
  const drafts = (await client.list()).find(({ specialUse }) => specialUse === "\\Drafts");
  return drafts?.path ?? (await client.mailboxCreate("Drafts")).path;
}
