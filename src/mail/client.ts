import type { MailSettings } from "../harness/mail.ts";
import type { Environment } from "../harness/variables.ts";
import { accountOf, senderOf } from "./account.ts";
import { putDraft } from "./drafts.ts";
import { Imap } from "./imap.ts";
import { Mailbox } from "./mailbox.ts";
import { type Delivery, type Parcel, send, trySignIn } from "./smtp.ts";

/** All that reaches a mail server goes through this. It connects only when it is used. */
export interface MailClient {
  /** The address that the account sends from. */
  address: string | undefined;
  mailbox(path: string): Mailbox;
  putDraft(id: string, bytes: Buffer, signal: AbortSignal): Promise<string>;
  send(parcel: Parcel, signal: AbortSignal): Promise<Delivery>;
  trySmtp(signal: AbortSignal): Promise<boolean>;
  close(): void;
}

export function mailClient(settings: MailSettings, env: Environment): MailClient {
  const account = accountOf(settings, env);
  const imap = new Imap(account);
  const mailboxes = new Map<string, Mailbox>();
  return {
    address: senderOf(settings, env)?.address,
    mailbox(path) {
      const mailbox = mailboxes.get(path) ?? new Mailbox(imap, path);
      mailboxes.set(path, mailbox);
      return mailbox;
    },
    putDraft: (id, bytes, signal) => putDraft(imap, id, bytes, signal),
    send: (parcel, signal) => send(account, parcel, signal),
    trySmtp: (signal) => trySignIn(account, signal),
    close: () => imap.close(),
  };
}
