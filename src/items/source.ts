// To add a source of items, implement `ItemSource` in sources/, and name it in source-of.ts.

import type { ItemFile } from "../documents/containers/container.ts";
import type { Item, Subject } from "../documents/item.ts";
import type { Job } from "../harness/harness.ts";
import type { MailClient } from "../mail/client.ts";
import type { Database } from "../store/database.ts";
import { hashOf } from "../store/ids.ts";
import type { McpResult } from "../tools/mcp/result.ts";

export interface ItemSource {
  /** The source's name in the console, such as `inbox/*`. */
  label: string;
  /** Returns every item that the source holds now, new or not. Throws if the source cannot be read. */
  find(access: Access): Promise<Candidate[]>;
  /** The tools that the source calls. A person is asked about them in advance if a rule requires approval. */
  calls?: { tool: string; args: Record<string, unknown> }[];
  /** Only a source with this field can be watched. One that has `files` gets it in source-of.ts. */
  watch?: Watch;
  /** Only a source whose items are in the workspace's files has this field. */
  files?: {
    /** The file or folder that must exist. */
    start: string;
    list(workspace: string): Promise<string[]>;
    /** Returns the file that holds the item with this key. */
    of(key: string): string;
  };
}

export interface Watch {
  /** The pause between two looks. It is 0 for a source of files, which is looked at within each round. */
  seconds: number;
  /** A source on another machine may fail for a while, so a run that fails is started again, ever less often. */
  isRemote?: boolean;
  /** Returns a text that changes when an item may have arrived. It must cost far less than `find`. */
  stamp(access: Pick<Access, "workspace" | "database" | "mail" | "signal">): Promise<string>;
}

export interface Access {
  workspace: string;
  database: Database;
  /** Today's jobs. */
  jobs: Map<string, Job>;
  signal: AbortSignal;
  mail(): Promise<MailClient>;
  /** Calls a server's tool, under the harness's bindings and rules. */
  call(tool: string, args: Record<string, unknown>): Promise<McpResult>;
  /** Reads files as one item. It opens messages and zips, and recognises scans. */
  read(subject: Subject, files: ItemFile[]): Promise<Pick<ReadItem, "item" | "originals">>;
  notice(text: string): void;
}

/** An item that has been found, and not yet read. */
export interface Candidate {
  key: string;
  /** The item's id in the ledger. An item is taken once for each identity. */
  identity: string;
  read(): Promise<ReadItem>;
}

export interface ReadItem {
  /** The identity of what was read. It differs from the candidate's if the file changed after it was found. */
  identity: string;
  item: Item;
  /** The bytes of the item's documents, which the store keeps. */
  originals?: Uint8Array[];
  /** These values replace the inputs that the job's run was given. */
  input?: Record<string, unknown>;
}

/** Names an item that is one message among many, such as `INBOX/ada@example.com 1f3870be`. */
export function messageSubject(container: string, from: string, identity: string): Subject {
  const sender = from.replace(/[^\p{L}\p{N}@.+_-]|^\.|\.(?=\.)/gu, "_").slice(0, 100) || "unknown";
  const name = `${sender} ${hashOf(identity).slice(0, 8)}`;
  return { key: `${container}/${name}`, name, fields: {} };
}
