// Hands one message to the SMTP server, and says what is known of the outcome.

import { Readable } from "node:stream";
import type SMTPConnection from "nodemailer/lib/smtp-connection";
import { messageOf } from "../journal/stops.ts";
import type { Account } from "./account.ts";
import { connectionError, MailError, SILENCE_MS, withRetries } from "./mail-error.ts";

/**
 * A server may scan a message for minutes before it answers, and giving up then would leave the outcome unknown. RFC 5321,
 * section 4.5.3.2.6, says to wait this long.
 */
const ANSWER_MS = 10 * 60_000;

export interface Parcel {
  from: string;
  to: string[];
  bytes: Buffer;
  /** This is awaited just before the message's first byte leaves. If it throws, nothing is sent. */
  leaving(): Promise<void>;
}

export type Delivery =
  /** `rejected` has each recipient that the server would not take, with its reason. */
  | { kind: "sent"; rejected: string[] }
  /** Nobody got the message. */
  | { kind: "failed"; problem: string }
  /** The connection was lost after the message had begun to leave, so it must not be sent again. */
  | { kind: "unknown"; problem: string };

type SmtpFault = SMTPConnection.SMTPError;
type Done<T> = (error?: SmtpFault | null, value?: T) => void;
/** Turns one of the connection's calls into a promise, which also rejects if the connection ends. */
type Awaiting = <T>(call: (done: Done<T>) => void) => Promise<T | undefined>;

/** Tries again only while nothing of the message has left. It throws only if it is aborted before that. */
export async function send(account: Account, parcel: Parcel, signal: AbortSignal): Promise<Delivery> {
  try {
    return await withRetries(signal, () =>
      signedIn(account, signal, (connection, awaiting) => handOver(account, connection, awaiting, parcel)),
    );
  } catch (error) {
    signal.throwIfAborted();
    return { kind: "failed", problem: messageOf(error) };
  }
}

/** Signs in and sends nothing. Returns false if the server took the connection without a sign-in. */
export function trySignIn(account: Account, signal: AbortSignal): Promise<boolean> {
  return signedIn(account, signal, async ({ authenticated }) => authenticated);
}

async function handOver(
  account: Account,
  connection: SMTPConnection,
  awaiting: Awaiting,
  { from, to, bytes, leaving }: Parcel,
): Promise<Delivery> {
  let hasLeft = false;
  let hindrance: unknown;
  // The connection reads this only once the server has accepted the recipients and asked for the message.
  async function* message(): AsyncGenerator<Buffer> {
    hasLeft = true;
    await leaving().catch((error) => {
      hindrance = error;
      throw error;
    });
    (connection as { _socket?: { setTimeout?(ms: number): void } })._socket?.setTimeout?.(ANSWER_MS);
    yield bytes;
  }
  try {
    const info = await awaiting<SMTPConnection.SentMessageInfo>((done) =>
      connection.send({ from, to, size: bytes.length }, Readable.from(message()), done),
    );
    return { kind: "sent", rejected: rejectionsOf(account, info?.rejectedErrors) };
  } catch (error) {
    if (hindrance) return { kind: "failed", problem: messageOf(hindrance) };
    if (!hasLeft) throw error;
    const fault = error as SmtpFault;
    const isRefusal = fault.code === "EMESSAGE" && (fault.responseCode ?? 0) >= 400;
    if (isRefusal) return { kind: "failed", problem: explain(account, fault).message };
    const { label } = account.server("smtp");
    return {
      kind: "unknown",
      problem: `${label} broke off before it said whether it had taken the message.`,
    };
  }
}

async function signedIn<T>(
  account: Account,
  signal: AbortSignal,
  work: (connection: SMTPConnection, awaiting: Awaiting) => Promise<T>,
): Promise<T> {
  const { host, port, tls } = account.server("smtp");
  const credentials = await account.credentials(signal);
  const [{ default: Connection }, { default: XOAuth2 }] = await Promise.all([
    import("nodemailer/lib/smtp-connection"),
    import("nodemailer/lib/xoauth2"),
  ]);
  signal.throwIfAborted();
  const connection = new Connection({
    ...{ host, port },
    secure: tls === "from-the-start",
    requireTLS: tls === "starttls",
    tls: { rejectUnauthorized: tls !== "if-offered" },
    ...{ connectionTimeout: SILENCE_MS, greetingTimeout: SILENCE_MS, socketTimeout: SILENCE_MS },
    socketCloseTimeout: 0,
  });
  const ended = new Promise<never>((_, reject) => {
    // A call's own callback knows more about why the connection ended, so it gets the first word.
    connection.on("error", reject).on("end", () => setImmediate(reject, new Error("Connection closed")));
  });
  ended.catch(() => {});
  const awaiting: Awaiting = (call) =>
    Promise.race([
      new Promise<never>((resolve, reject) =>
        call((error, value) => (error ? reject(error) : resolve(value as never))),
      ),
      ended,
    ]);
  const close = (): void => connection.close();
  signal.addEventListener("abort", close);
  try {
    await awaiting((done) => connection.connect(done));
    if (credentials && connection.allowsAuth) {
      const auth = "pass" in credentials ? credentials : { oauth2: new XOAuth2(credentials) };
      await awaiting((done) => connection.login(auth, done));
    }
    const value = await work(connection, awaiting);
    if (!connection.destroyed) connection.quit();
    return value;
  } catch (error) {
    throw explain(account, error as SmtpFault);
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}

function explain(account: Account, fault: SmtpFault): MailError {
  const server = account.server("smtp");
  const { code, responseCode = 500, rejectedErrors } = fault;
  const said = account.redact(fault.response ?? fault.message);
  const kind = responseCode < 500 ? "refused" : "lasting";
  if (code === "EAUTH" && kind === "lasting") return account.refusal(server, said);
  if (rejectedErrors?.length)
    return new MailError(
      kind,
      `${server.label} rejected ${rejectionsOf(account, rejectedErrors).join(", ")}.`,
    );
  if (code === "EENVELOPE" || code === "EMESSAGE")
    return new MailError(kind, `${server.label} refused the message (${said}).`);
  return connectionError(server.label, account.redact(fault.message));
}

function rejectionsOf(account: Account, faults: SmtpFault[] = []): string[] {
  return faults.map(({ recipient, response = "" }) => `${recipient} (${account.redact(response)})`);
}
