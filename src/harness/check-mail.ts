// Reports what is unwise in the `mail` key, and each part of a harness that needs a server which the key lacks.

import { isForeign } from "./claude/files.ts";
import type { LoadedHarness } from "./harness.ts";
import { mailAddress, writtenPassword } from "./mail.ts";
import type { At, Problems } from "./problems.ts";

/** `at` takes a path from `mail`. `canSend` is false if the harness has a tool or an agent of its own named Send. */
export function checkMail(
  {
    mail,
    notify,
    jobs,
    agents,
    plainAgent,
  }: Pick<LoadedHarness, "mail" | "notify" | "jobs" | "agents" | "plainAgent">,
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
