import type { Item } from "../documents/item.ts";
import type { MailSettings } from "../harness/mail.ts";
import type { MailClient } from "./client.ts";

export interface LetterArgs {
  to?: string | string[];
  subject?: string;
  body: string;
  attach?: string | string[];
}

/** What Draft and Send need from the run that calls them. */
export interface Desk {
  settings: MailSettings;
  client(): Promise<MailClient>;
  run: string;
  item: Pick<Item, "key" | "mail" | "result"> | undefined;
  /** The run's notes are kept beside its journal, so they also hold when a blocked stage is done again. */
  notes: { has(name: string): Promise<boolean>; set(name: string, holds: boolean): Promise<void> };
}
