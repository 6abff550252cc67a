// An item is what one run of a job's stages works on. It is one or more documents.
import { type Attempt, type Document, failure, success } from "./document.ts";
import { tooMuchText } from "./limits.ts";

/** What names an item in lists and reports. */
export interface Subject {
  key: string;
  name: string;
  /** A row's cells. A file has none. */
  fields: Record<string, unknown>;
}

export interface ItemDocument {
  name: string;
  /** The text is stored with the item's run, so the run no longer needs the file. */
  content: Attempt<Document>;
  /** The hash of the blob that holds the file's own bytes. A row has none. */
  original?: string;
  /** The languages in which its scanned pages were recognised, if it has any. */
  languages?: string[];
}

/** The headers of a message that is an item. A header that the message lacks is empty. */
export interface Mail {
  /** The sender's address alone. `name` is the sender's name. */
  from: string;
  name: string;
  to: string[];
  subject: string;
  /** In ISO 8601. */
  date: string;
  /** The Message-ID, with its angle brackets. */
  id: string;
  /** Only a reply needs these, and templates do not see them. `references` are the ids in its thread, oldest first. */
  references: string[];
  replyTo?: string;
  /** It is a bounce or an out-of-office reply, to which an answer may bring another. */
  isAutomatic?: true;
}

export interface Item extends Subject {
  documents: ItemDocument[];
  mail?: Mail;
  /** Only an item that was taken from another job's results has this. */
  result?: TakenResult;
}

/** Another job's result, as it was when a job took it as an item. */
export interface TakenResult {
  /** The id of the first run of the result's item. Templates do not see it. */
  origin: string;
  stages: Record<string, unknown>;
  verdict: string | null;
  total: number | null;
  /** The verdict that a person gave last. It is null, as are `note` and `by`, until someone has decided. */
  decision: string | null;
  note: string | null;
  by: string | null;
  sure: boolean | null;
  /** The keys of the items that the result's item duplicates. */
  duplicates: string[];
}

/** Store format 1 kept one content in the place of an item's documents. */
export type StoredItem = Item | (Subject & Pick<ItemDocument, "content">);

export function upgradeItem(stored: StoredItem): Item {
  return "documents" in stored ? stored : itemOfOne(stored, stored.content);
}

export function itemOfOne(
  { key, name, fields }: Subject,
  content: Attempt<Document>,
  original?: string,
): Item {
  return { key, name, fields, documents: [{ name, content, original }] };
}

/** The whole item as one text, with each of several documents under its name. One that cannot be read is a gap. */
export function contentOf({ documents }: Pick<Item, "documents">): Attempt<Document> {
  const [only] = documents.length === 1 ? documents : [];
  if (only) {
    if (!only.content.ok) return only.content;
    const { scans: _, ...own } = only.content.value;
    return success({ ...own, files: [{ name: only.name, line: 1 }] });
  }
  const whole: Omit<Required<Document>, "isUnwrapped" | "scans"> = {
    text: "",
    pages: [],
    gaps: [],
    files: [],
    recognised: [],
  };
  let heading = 1;
  for (const { name, content } of documents) {
    whole.gaps.push(...(content.ok ? content.value.gaps : [content.problem]).map((gap) => `${name}: ${gap}`));
    if (!content.ok) continue;
    const { pages, recognised = [], isUnwrapped } = content.value;
    const text = `=== ${name.replace(/\s+/g, " ")} ===\n${content.value.text.replace(/\n?$/, "\n")}`;
    whole.text += text;
    whole.files.push({ name, line: heading, hasHeading: true, isUnwrapped });
    whole.recognised.push(...recognised.map((page) => whole.pages.length + page));
    whole.pages.push(...pages.map((start) => (start === 1 ? heading : heading + start)));
    heading += text.split("\n").length - 1;
  }
  if (whole.files.length === 0) return failure(whole.gaps.join(" "));
  const excess = tooMuchText(whole.text.length);
  return excess ? failure(excess.replace("file's", "item's")) : success(whole);
}

/** The text is empty if no document could be read. */
export function itemText(item: Item | undefined): string {
  const content = item && contentOf(item);
  return content?.ok ? content.value.text : "";
}
