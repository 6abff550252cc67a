// The `mail` key, which names the harness's one mail account, and the checks of what needs that account.

import * as z from "zod";
import { isLoopback } from "../policy/proxy.ts";
import { isForeign } from "./claude/files.ts";
import type { LoadedHarness } from "./harness.ts";
import { text } from "./keys.ts";
import type { At, Problems } from "./problems.ts";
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

/** Returns the password, however its variable is named. */
export function mailSecrets({ password = "" }: MailSettings, env: Environment): string[] {
  return [expand(password, env), ...variablesIn(password, env).map(({ value }) => value)];
}

/** `at` takes a path from `mail`. `canSend` is false if the harness has a tool or an agent of its own named Send. */
export function checkMail(
  { mail, notify, jobs, agents, plainAgent }: Pick<LoadedHarness, "mail" | "notify" | "jobs" | "agents" | "plainAgent">,
  canSend: boolean,
  at: (...path: PropertyKey[]) => At,
  problems: Problems,
): void {
  if (writtenPassword(mail))
    problems.warning(
      at("password"),
      `Agents can read a password that is written here. Put it in .env, and write \${NAME} here.`,
    );
  if (mail.user && !mail.from && !mailAddress.safeParse(mail.user).success)
    problems.warning(at("user"), 'This is not an address. Add "from" with the address that mail comes from.');

  function need(key: "imap" | "smtp", what: string, place: At): void {
    if (mail[key]) return;
    (isForeign(place.file) ? problems.asWarnings() : problems).error(
      place,
      `${what} needs "${key}" under "mail" in HARNESS.md, such as "${key}: ${key}s://${key}.example.com".`,
    );
  }
  for (const recipient of notify) if (recipient.kind === "mail") need("smtp", "A notice by mail", recipient);
  for (const { forEach } of jobs.values())
    if (forEach?.kind === "mailbox") need("imap", "A mailbox", forEach.at);
  if (!canSend) return;
  for (const agent of [plainAgent, ...agents.values()])
    if (agent.tools?.includes("Send")) need("smtp", "Send", agent.at);
  for (const { doer } of [...jobs.values()].flatMap(({ stages }) => stages))
    if (doer.kind === "tool" && doer.tool === "Send") need("smtp", "Send", doer.at);
}
