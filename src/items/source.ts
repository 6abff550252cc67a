// What a source of items is. To add one, implement this in sources/, and name it in source-of.ts.

import type { Attempt } from "../documents/document.ts";
import type { Item, Subject } from "../documents/item.ts";
import { itemOfOne } from "../documents/item.ts";
import { readDocument } from "../documents/read-document.ts";
import { hashOf } from "../store/ids.ts";
import type { McpResult } from "../tools/mcp/result.ts";

export interface ItemSource {
  /** How the console names it, such as `inbox/*`. */
  label: string;
  /** Everything that it holds now, new or not. It throws if the source cannot be read. */
  find(access: Access): Promise<Candidate[]>;
  /** The tools that it calls, so that a person can be asked about them beforehand where a rule wants that. */
  calls?: { tool: string; args: Record<string, unknown> }[];
  /** A source whose items are in files of the workspace has this, and can be watched. */
  files?: {
    /** The file or folder that must exist. */
    start: string;
    list(workspace: string): Promise<string[]>;
    /** The file that holds the item with this key. */
    of(key: string): string;
  };
}

/** What a source may use. */
export interface Access {
  workspace: string;
  /** Calls a server's tool, under the harness's bindings and rules. */
  call(tool: string, args: Record<string, unknown>): Promise<McpResult>;
  notice(text: string): void;
}

/** An item that has been found, and not yet read. */
export interface Candidate {
  key: string;
  /** What the ledger knows the item by. An item is taken once for each identity. */
  identity: string;
  read(): Promise<ReadItem>;
}

export interface ReadItem {
  /** The identity of what was read, since a file may have changed after it was found. */
  identity: string;
  item: Item;
  /** The bytes of the item's documents, which the store keeps. */
  originals?: Uint8Array[];
  /** These take the place of the inputs that the job's run was given. */
  input?: Record<string, unknown>;
}

/** An item that is one file. The ending of the file's `name` says what format its bytes are in. */
export async function itemOfFile(
  subject: Subject,
  file: Attempt<{ name: string; bytes: Uint8Array }>,
): Promise<Pick<ReadItem, "item" | "originals">> {
  if (!file.ok) return { item: itemOfOne(subject, file) };
  const { name, bytes } = file.value;
  return { item: itemOfOne(subject, await readDocument(name, bytes), hashOf(bytes)), originals: [bytes] };
}
