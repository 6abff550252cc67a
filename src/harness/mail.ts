// The `mail` key, which names the harness's one mail account.

import * as z from "zod";
import { isLoopback } from "../policy/proxy.ts";
import { text } from "./keys.ts";
import { type Environment, expand, variablesIn } from "./variables.ts";

/** It leaves out quoted names, and the % and ! that ask a server to pass a message on to another address. */
const WORD = "[\\p{L}\\p{M}\\p{N}#$&'*+/=?^_`{|}~-]+";
const LABEL = "[\\p{L}\\p{M}\\p{N}-]+";
/** Some mail programs decode =?…?= in an address, which could turn it into another. */
const ADDRESS = new RegExp(`^(?!.*=\\?)${WORD}(\\.${WORD})*@${LABEL}(\\.${LABEL})*$`, "u");

export interface Person {
  name: string;
  address: string;
}

/** Reads `ada@example.com` or `Ada <ada@example.com>`. Returns undefined for all that is not exactly one address. */
export function parsePerson(written: string): Person | undefined {
  if (written.length > 500) return undefined;
  const [, name = "", address = written.trim()] = /^([^<>@\p{Cc}]*)<(.*)>$/u.exec(written.trim()) ?? [];
  return ADDRESS.test(address) ? { name: name.trim().replace(/^"(.*)"$/, "$1"), address } : undefined;
}

export function isServer(protocol: "imap" | "smtp", written: string): boolean {
  return new RegExp(`^${protocol}s?://[^\\s/@?#]+/?$`).test(written) && URL.canParse(written);
}

/** The client's secret is sent to this address, so it must be encrypted unless it stays on this machine. */
export function isTokenServer(written: string): boolean {
  if (!URL.canParse(written)) return false;
  const url = new URL(written);
  return url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url));
}

export const serverForm = (protocol: string): string =>
  `must be an address such as ${protocol}s://${protocol}.example.com, with no user, password or path`;

/** A value with a variable in it is checked when it is used. */
const textThat = (test: (written: string) => boolean, message: string) =>
  text.refine((written) => written.includes("${") || test(written), message);

const server = (protocol: "imap" | "smtp") =>
  textThat((written) => isServer(protocol, written), serverForm(protocol));

export const mailAddress = textThat(
  (written) => parsePerson(written) !== undefined,
  "must be one address, such as team@example.com",
);

export const mailKey = z
  .strictObject({
    imap: server("imap"),
    smtp: server("smtp"),
    user: text,
    password: text,
    from: mailAddress,
    oauth: z.strictObject({
      url: textThat(isTokenServer, "must start with https://"),
      client: text,
      scope: text,
    }),
  })
  .partial()
  .refine(
    ({ imap, oauth, user, password }) => (user && password) || !(imap || oauth || password),
    'needs both "user" and "password" to sign in',
  )
  .refine(({ smtp, user, from }) => !smtp || user || from, 'needs "user" or "from", to say who sends');

/** The values are as they were written, with their variables not yet filled in. */
export type MailSettings = z.output<typeof mailKey>;

export function writtenPassword({ password }: MailSettings): string | undefined {
  return password?.includes("${") ? undefined : password;
}

/** A password may be an ordinary word, so it is blanked only on a line that sets it. */
export function withoutPassword(file: string, settings: MailSettings): string {
  const password = writtenPassword(settings);
  if (!password) return file;
  // In YAML's quotes, a password may be spelt in another way.
  const spellings = [JSON.stringify(password).slice(1, -1), password.replaceAll("'", "''"), password];
  return file.replace(/(?<=\bpassword["']?:\s+["']?)[^\s"'].*/g, (rest) => {
    const spelt = spellings.find((spelling) => rest.startsWith(spelling));
    return spelt ? `redacted${rest.slice(spelt.length)}` : rest;
  });
}

/** Returns the password, however its variable is named. */
export function mailSecrets({ password = "" }: MailSettings, env: Environment): string[] {
  return [expand(password, env), ...variablesIn(password, env).map(({ value }) => value)];
}
