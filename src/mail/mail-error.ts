import { setTimeout as sleep } from "node:timers/promises";

/** How long a server may say nothing. */
export const SILENCE_MS = 30_000;
const WAITS_MS = [100, 500, 2000];

/**
 * A `lasting` error needs a person, as a wrong password does. `unreachable` and `refused` may pass: the first is a
 * fault of the connection, and the second is the server's answer to one command. The message says what to do.
 */
export class MailError extends Error {
  readonly kind: "lasting" | "unreachable" | "refused";

  constructor(kind: MailError["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

/** Tries again after an error that may pass. A server that has hung is not given another turn. */
export async function withRetries<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    const [began, wait] = [performance.now(), WAITS_MS[attempt]];
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      const mayPass = error instanceof MailError && error.kind !== "lasting";
      if (!mayPass || wait === undefined || performance.now() - began >= SILENCE_MS * 0.9) throw error;
      await sleep(wait, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

/** Describes a fault of the connection, with what to check if it is one of encryption. */
export function connectionError(label: string, cause: string): MailError {
  const said = /wrong version number/.test(cause) ? "it does not answer in TLS" : cause.trim().slice(0, 300);
  if (/certificate/i.test(said)) {
    const remedy =
      "If your own authority issued it, name that authority's certificate in NODE_EXTRA_CA_CERTS.";
    return new MailError("lasting", `${label} has a certificate that is not trusted (${said}). ${remedy}`);
  }
  if (/STARTTLS|answer in TLS/.test(said)) {
    const remedy =
      "Check the port: imaps:// and smtps:// start with TLS, and imap:// and smtp:// need STARTTLS.";
    return new MailError("lasting", `${label} gave no encrypted connection (${said}). ${remedy}`);
  }
  return new MailError("unreachable", `${label} could not be reached, or broke off (${said}).`);
}
