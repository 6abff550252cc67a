// One IMAP connection, which is opened when it is needed, shared by all who need it, and closed when it is idle.

import type { Socket } from "node:net";
import type { ImapFlow, MailboxObject } from "imapflow";
import { suggest } from "../harness/problems.ts";
import type { Account } from "./account.ts";
import { connectionError, MailError, SILENCE_MS, withRetries } from "./mail-error.ts";

/** This is longer than the pause between a watch's looks, so a watch signs in only once. */
const IDLE_MS = 20_000;

/** What ImapFlow adds to an error. */
interface ImapFault extends Error {
  authenticationFailed?: boolean;
  serverResponseCode?: string;
  responseStatus?: string;
  responseText?: string;
}

export class Imap {
  readonly #account: Account;
  #client: ImapFlow | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #idle: NodeJS.Timeout | undefined;

  constructor(account: Account) {
    this.#account = account;
  }

  /**
   * Runs `work` when it is its turn, since a connection has only one mailbox open. If the connection is lost, `work`
   * runs again from its start on a new one, so it must be safe to repeat.
   */
  use<T>(signal: AbortSignal, work: (client: ImapFlow) => Promise<T>): Promise<T> {
    const done = this.#queue.then(() => withRetries(signal, () => this.#attempt(signal, work)));
    this.#queue = done.catch(() => {});
    return done;
  }

  close(): void {
    clearTimeout(this.#idle);
    this.#client?.close();
    this.#client = undefined;
  }

  async #attempt<T>(signal: AbortSignal, work: (client: ImapFlow) => Promise<T>): Promise<T> {
    const close = (): void => this.close();
    signal.throwIfAborted();
    signal.addEventListener("abort", close);
    clearTimeout(this.#idle);
    try {
      const client = this.#client?.usable ? this.#client : await this.#connect(signal);
      socketOf(client)?.ref();
      return await work(client);
    } catch (error) {
      this.close();
      throw error instanceof MailError ? error : this.#explain(error as ImapFault);
    } finally {
      signal.removeEventListener("abort", close);
      // An idle connection must not keep the process alive.
      socketOf(this.#client)?.unref();
      this.#idle = setTimeout(close, IDLE_MS).unref();
    }
  }

  async #connect(signal: AbortSignal): Promise<ImapFlow> {
    this.close();
    const { host, port, tls } = this.#account.server("imap");
    const auth = await this.#account.credentials(signal);
    const { ImapFlow } = await import("imapflow");
    signal.throwIfAborted();
    const client = new ImapFlow({
      ...{ host, port, auth },
      secure: tls === "from-the-start",
      doSTARTTLS: tls === "starttls" || undefined,
      tls: { rejectUnauthorized: tls !== "if-offered" },
      ...{ connectionTimeout: SILENCE_MS, greetingTimeout: SILENCE_MS, socketTimeout: SILENCE_MS },
      disableAutoIdle: true,
      logger: false,
    });
    // The command that is under way gets the error too, and an idle connection is simply opened again.
    this.#client = client.on("error", () => {});
    await client.connect();
    return client;
  }

  #explain(fault: ImapFault): MailError {
    const server = this.#account.server("imap");
    const said = this.#account.redact(fault.responseText ?? fault.message);
    // ImapFlow raises some errors itself, with no answer of the server's: for example, if that has turned passwords off.
    if (fault.serverResponseCode === "APPENDLIMIT")
      return new MailError("lasting", `${server.label} takes no draft of this size (${said}). Attach less.`);
    const mayPass = fault.serverResponseCode === "UNAVAILABLE" || fault.message === "Already logged out";
    if (fault.authenticationFailed && !mayPass) return this.#account.refusal(server, said);
    if (!fault.responseStatus) return connectionError(server.label, said);
    return new MailError("refused", `${server.label} refused a request (${said}).`);
  }
}

/** ImapFlow has no public way to let a process end while it is connected. */
function socketOf(client: ImapFlow | undefined): Socket | undefined {
  return (client as { socket?: Socket | null } | undefined)?.socket || undefined;
}

/** Opens a mailbox with EXAMINE, under which a server changes no flag, not even \Recent. */
export async function examine(client: ImapFlow, path: string): Promise<MailboxObject> {
  try {
    return await client.mailboxOpen(path, { readOnly: true });
  } catch (error) {
    if (!(error as ImapFault).responseStatus) throw error;
    const paths = (await client.list()).flatMap((each) => (each.flags.has("\\Noselect") ? [] : each.path));
    if (paths.includes(path) || path.toUpperCase() === "INBOX") throw error;
    const near = suggest(path, paths);
    throw new MailError(
      "lasting",
      `There is no mailbox "${path}". ${near.startsWith("Did") ? `${near} ` : ""}The account has: ${paths.join(", ")}.`,
    );
  }
}

/** Returns the UIDs of the open mailbox's messages that fit. A refused search must not pass for one that found none. */
export async function search(client: ImapFlow, query: Parameters<ImapFlow["search"]>[0]): Promise<number[]> {
  const uids = await client.search(query, { uid: true });
  if (!uids) throw new MailError("refused", "The IMAP server refused to search the mailbox.");
  return uids;
}
