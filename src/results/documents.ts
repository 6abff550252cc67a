// The documents of an item or of a cited file, as a person sees them. Nothing here comes from a model.
import type { Document } from "../documents/document.ts";
import { contentOf, type ItemDocument } from "../documents/item.ts";
import { notFound } from "../harness/pitwall-error.ts";
import { readItem } from "../records/run-input.ts";
import { namedRun } from "../runs/result-of.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { readBlob } from "../store/blobs.ts";

export interface OpenDocument extends Pick<ItemDocument, "name" | "content"> {
  /** Gives the file's own bytes. A row has none, and nor has an item that was stored in format 1. */
  original?(): Promise<Uint8Array | undefined>;
}

export interface ListedDocument extends Pick<Document, "text" | "pages" | "gaps"> {
  name: string;
  /** Why the document could not be read. It then has no text. */
  problem: string | null;
  /** The line at which its text starts in the whole item's text, in which a quote's `line` counts. */
  line: number;
  recognised: number[];
  isUnwrapped: boolean;
  hasOriginal: boolean;
}

/** A run that has no item has no documents. */
export async function documentsOfItem({ store }: Runtime, id: string): Promise<OpenDocument[]> {
  const run = await namedRun(store, id);
  const { database } = await store.open();
  return ((await readItem(database, run))?.documents ?? []).map(({ name, content, original }) => ({
    name,
    content,
    original: original === undefined ? undefined : () => readBlob(database, original),
  }));
}

export function listDocuments(documents: OpenDocument[]): ListedDocument[] {
  const whole = contentOf({ documents: documents.map(({ name, content }) => ({ name, content })) });
  const files = (whole.ok && whole.value.files) || [];
  return documents.map(({ name, content, original }) => {
    const own: Partial<Document> = content.ok ? content.value : {};
    const { text = "", pages = [], gaps = [], recognised = [], isUnwrapped = false } = own;
    const { line = 0, hasHeading } = files.find((file) => file.name === name) ?? {};
    return {
      ...{ name, text, pages, gaps, recognised, isUnwrapped },
      problem: content.ok ? null : content.problem,
      line: hasHeading ? line + 1 : line,
      hasOriginal: !!original,
    };
  });
}

/** `number` counts from 1, in the order of the list. */
export async function originalOf(
  documents: OpenDocument[],
  number: number,
): Promise<{ name: string; bytes: Uint8Array; read: Document | undefined }> {
  const document = documents[number - 1];
  if (!document) throw notFound(`There is no such document. There are ${documents.length}, counted from 1.`);
  const { name, content, original } = document;
  const bytes = await original?.();
  if (!bytes) throw notFound(`Only the text of ${name} is kept, and not its file.`);
  return { name, bytes, read: content.ok ? content.value : undefined };
}
