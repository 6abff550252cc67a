// The `mail` settings with their variables filled in: where the servers are, and how to sign in to them.

import {
  isServer,
  type MailSettings,
  mailSecrets,
  type Person,
  parsePerson,
  serverForm,
} from "../harness/mail.ts";
import { type Environment, expand, firstUnset, notSet, redaction } from "../harness/variables.ts";
import { isLoopback } from "../policy/proxy.ts";
import { MailError } from "./mail-error.ts";
import { tokenKeeper } from "./oauth.ts";

const PORTS: Record<string, number> = { "imap:": 143, "imaps:": 993, "smtp:": 587, "smtps:": 465 };

export interface MailServer {
  /** How messages name it, such as "The IMAP server imap.example.com:993". */
  label: string;
  host: string;
  port: number;
  /** Only a server on loopback has `if-offered`. Its certificate is not checked, since it could also go without. */
  tls: "from-the-start" | "starttls" | "if-offered";
}

export type Credentials = { user: string } & ({ pass: string } | { accessToken: string });

export interface Account {
  /** Throws a `MailError` if the settings do not name that server. */
  server(protocol: "imap" | "smtp"): MailServer;
  /** Returns undefined for an account with no password, such as an office's own relay. */
  credentials(signal: AbortSignal): Promise<Credentials | undefined>;
  /** Returns the error for a sign-in that was refused. It also drops the token, so that the next sign-in gets a new one. */
  refusal(server: MailServer, reply: string): MailError;
  /** Blanks the password and the token in a server's reply. */
  redact(text: string): string;
}

export function accountOf(settings: MailSettings, env: Environment): Account {
  const { oauth } = settings;
  function filled(written: string): string {
    const unset = firstUnset(written, env);
    if (unset) throw new MailError("lasting", `${notSet(unset)}.`);
    return expand(written, env);
  }
  const secrets = mailSecrets(settings, env);
  const tokens = tokenKeeper(env);
  return {
    server: (protocol) => serverAt(protocol, filled(settings[protocol] ?? "")),
    async credentials(signal) {
      if (!settings.password) return undefined;
      const [user, pass] = [filled(settings.user ?? ""), filled(settings.password)];
      if (!oauth) return { user, pass };
      const client = { url: filled(oauth.url), id: filled(oauth.client), scope: filled(oauth.scope) };
      return { user, accessToken: await tokens.get({ ...client, secret: pass }, signal) };
    },
    refusal({ label }, reply) {
      tokens.drop();
      const remedy = oauth
        ? "Check that the application has been given access to this mailbox."
        : 'Check "user" and "password" under "mail". Many providers want an app password or OAuth here.';
      return new MailError("lasting", `${label} refused the sign-in (${reply}). ${remedy}`);
    },
    redact(text) {
      const plain = [...secrets, tokens.last()].filter(Boolean);
      // A server may repeat the sign-in command, which holds the secret in base64.
      const encoded = (text.match(/[A-Za-z\d+/]+=*/g) ?? []).filter((word) =>
        plain.some((secret) => Buffer.from(word, "base64").includes(secret)),
      );
      return redaction([...plain, ...encoded]).error(text);
    },
  };
}

function serverAt(protocol: "imap" | "smtp", written: string): MailServer {
  if (!isServer(protocol, written))
    throw new MailError("lasting", `"mail.${protocol}" in HARNESS.md ${serverForm(protocol)}.`);
  const url = new URL(written.toLowerCase());
  const port = Number(url.port || PORTS[url.protocol]);
  return {
    label: `The ${protocol.toUpperCase()} server ${url.hostname}:${port}`,
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port,
    tls: url.protocol.endsWith("s:") ? "from-the-start" : isLoopback(url) ? "if-offered" : "starttls",
  };
}

/** Returns who mail comes from. A `user` that is no address is taken to be a name at the server's host. */
export function senderOf({ from, user, smtp, imap }: MailSettings, env: Environment): Person | undefined {
  const [written, server] = [expand(from ?? user ?? "", env), expand(smtp ?? imap ?? "", env)];
  const host = URL.canParse(server) ? new URL(server).hostname : "";
  return parsePerson(written) ?? parsePerson(`${written}@${host}`);
}
