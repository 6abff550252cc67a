// Bytes, such as an item's original file or a picture. Each blob is kept once, by its hash, until no run owns it.
import type { Sql } from "./database.ts";
import { textsOf } from "./database.ts";
import { hashOf } from "./ids.ts";

/** The blobs of one run. */
export interface Blobs {
  /** Returns the hash by which the bytes can be had again. */
  put(bytes: Uint8Array): Promise<string>;
  get(hash: string): Promise<Uint8Array | undefined>;
}

export async function saveBlob(sql: Sql, run: string, bytes: Uint8Array): Promise<string> {
  const hash = hashOf(bytes);
  await sql.query("INSERT INTO blobs (hash, bytes) VALUES (?, ?) ON CONFLICT DO NOTHING", hash, bytes);
  await ownBlob(sql, run, hash);
  return hash;
}

export async function ownBlob(sql: Sql, run: string, hash: string): Promise<void> {
  await sql.query("INSERT INTO blob_owners (hash, run) VALUES (?, ?) ON CONFLICT DO NOTHING", hash, run);
}

export async function readBlob(sql: Sql, hash: string): Promise<Uint8Array | undefined> {
  return (await sql.query<{ bytes: Uint8Array }>("SELECT bytes FROM blobs WHERE hash = ?", hash))[0]?.bytes;
}

/** Returns the runs that own a blob, newest first. */
export function ownersOfBlob(sql: Sql, hash: string, most: number = 2 ** 31 - 1): Promise<string[]> {
  return textsOf(sql, "SELECT run FROM blob_owners WHERE hash = ? ORDER BY run DESC LIMIT ?", hash, most);
}
