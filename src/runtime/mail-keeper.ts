import type { MailSettings } from "../harness/mail.ts";
import type { Environment } from "../harness/variables.ts";
import type { MailClient } from "../mail/client.ts";

/** Keeps the mail client, so that runs and watches share its connection and its token. */
export interface MailKeeper {
  client(settings: MailSettings, env: Environment): Promise<MailClient>;
  close(): Promise<void>;
}

export function mailKeeper(): MailKeeper {
  let kept: { settings: MailSettings; env: Environment; client: Promise<MailClient> } | undefined;
  return {
    client(settings, env) {
      // An earlier client finishes what it is doing, and closes its connection when that has been idle for a while.
      if (kept?.settings !== settings || kept.env !== env) {
        const client = import("../mail/client.ts").then(({ mailClient }) => mailClient(settings, env));
        kept = { settings, env, client };
      }
      return kept.client;
    },
    close: async () => (await kept?.client)?.close(),
  };
}
