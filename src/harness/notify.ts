// Who is told when a run stops.
import * as z from "zod";
import { text, texts } from "./keys.ts";
import { mailAddress } from "./mail.ts";
import type { At, Problems } from "./problems.ts";

export const EVENTS = ["waiting", "blocked", "failed", "done"] as const;
export type NoticeEvent = (typeof EVENTS)[number];

/** `to` is the webhook's address, the command, or the mail addresses with one on each line. It is as written. */
export interface Recipient extends At {
  kind: "webhook" | "command" | "mail";
  to: string;
  events: NoticeEvent[];
}

const recipient = z
  .strictObject({
    events: z.array(z.enum(EVENTS)).min(1).default(["waiting", "blocked", "failed"]),
    webhook: text.regex(/^(https?:\/\/\S|\$\{)/, "must start with http:// or https://").optional(),
    command: text.optional(),
    mail: texts.pipe(z.array(mailAddress).min(1)).optional(),
  })
  .refine(
    ({ webhook, command, mail }) => [webhook, command, mail].filter(Boolean).length === 1,
    'needs one of "webhook", "command" and "mail" in each entry',
  );

export const notifyKey = z.array(recipient);

export function readRecipients(
  written: z.output<typeof notifyKey>,
  at: (...path: PropertyKey[]) => At,
  problems: Problems,
): Recipient[] {
  return written.map(({ events, webhook, command = "", mail }, index) => {
    if (mail) return { ...at(index), events, kind: "mail", to: mail.join("\n") };
    if (webhook && !webhook.includes("${"))
      problems.warning(
        at(index, "webhook"),
        `Whoever reads this address can post to it. Put it in .env, and write \${NAME} here.`,
      );
    return { ...at(index), events, kind: webhook ? "webhook" : "command", to: webhook ?? command };
  });
}
