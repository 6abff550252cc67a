// Who may call the API. Only a token's hash is kept.
import { randomBytes } from "node:crypto";
import type { Sql } from "./database.ts";
import { hashOf } from "./ids.ts";
import { isAlive } from "./owner.ts";

/** Each role may do all that the roles before it may. */
export const ROLES = ["read", "run", "decide", "edit"] as const;
export type Role = (typeof ROLES)[number];

export interface Bearer {
  name: string;
  role: Role;
}

type Row = Bearer & { made: number; owner: string | null; expires: number | null };

export const OWNED_TERM_MS = 300_000;

/** Returns the new token. One with an `owner` lasts as long as that process, which must renew it within each term. */
export async function addToken(sql: Sql, { name, role }: Bearer, owner: string | null): Promise<string> {
  const token = `pw_${randomBytes(24).toString("base64url")}`;
  await sql.query(
    "INSERT INTO tokens (hash, name, role, made, owner, expires) VALUES (?, ?, ?, ?, ?, ?)",
    ...[hashOf(token), name, role, Date.now(), owner, owner === null ? null : Date.now() + OWNED_TERM_MS],
  );
  return token;
}

export async function renewToken(sql: Sql, token: string): Promise<void> {
  await sql.query("UPDATE tokens SET expires = ? WHERE hash = ?", Date.now() + OWNED_TERM_MS, hashOf(token));
}

const isValid = ({ owner, expires }: Row): boolean => owner === null || isAlive(owner, expires ?? 0);

export async function bearerOf(sql: Sql, token: string): Promise<Bearer | undefined> {
  const [row] = await sql.query<Row>(
    "SELECT name, role, made, owner, expires FROM tokens WHERE hash = ?",
    hashOf(token),
  );
  return row && isValid(row) ? { name: row.name, role: row.role } : undefined;
}

export async function listTokens(sql: Sql): Promise<Row[]> {
  return (await sql.query<Row>("SELECT name, role, made, owner, expires FROM tokens ORDER BY made")).filter(
    isValid,
  );
}

/** Returns false if no token has that name. */
export async function revokeTokens(sql: Sql, name: string): Promise<boolean> {
  return (await sql.query("DELETE FROM tokens WHERE name = ? RETURNING name", name)).length > 0;
}

export async function removeToken(sql: Sql, token: string): Promise<void> {
  await sql.query("DELETE FROM tokens WHERE hash = ?", hashOf(token));
}
