// Which runs are the turns of which conversation, and which of them an ending has been given.
import type { Sql } from "./database.ts";
import { textsOf } from "./database.ts";
import { isAlive } from "./owner.ts";

/** This stands in for the id of an ending's run if the harness had no `on-end`. */
export const NO_ENDING = "";

export interface StoredTurn {
  run: string;
  conversation: string;
  /** The process of the chat that it was said in. Null for `ask`, whose conversations outlive it. */
  owner: string | null;
  /** The run of the ending that covers this turn. It is null while the conversation is open. */
  ending: string | null;
  /** Who said it. Format 1 did not record that. */
  person: string | null;
  /** The sender's own name for the message, by which it is known if it is sent again. */
  key: string | null;
}

const SELECT = "SELECT run, conversation, owner, ending, person, key FROM turns";

export async function addTurn(sql: Sql, turn: StoredTurn): Promise<void> {
  const { run, conversation, owner, ending, person, key } = turn;
  await sql.query(
    "INSERT INTO turns (run, conversation, owner, ending, person, key) VALUES (?, ?, ?, ?, ?, ?)",
    ...[run, conversation, owner, ending, person, key],
  );
}

export async function findTurn(sql: Sql, run: string): Promise<StoredTurn | undefined> {
  return (await sql.query<StoredTurn>(`${SELECT} WHERE run = ?`, run))[0];
}

export async function turnWithKey(sql: Sql, conversation: string, key: string): Promise<string | undefined> {
  return (
    await textsOf(sql, "SELECT run FROM turns WHERE conversation = ? AND key = ?", conversation, key)
  )[0];
}

/** Returns a person's first and last turn in each conversation, and how many wait. The most recent comes first. */
export function conversationsOf(
  sql: Sql,
  person: string,
  before: string,
  limit: number,
): Promise<{ conversation: string; first: string; last: string; waits: number }[]> {
  return sql.query(
    `SELECT conversation, MIN(run) AS first, MAX(run) AS last,
      COUNT(CASE WHEN run IN (SELECT id FROM runs WHERE kind <> 'item' AND status = 'waiting') THEN 1 END) AS waits
      FROM turns WHERE person = ? GROUP BY conversation HAVING MAX(run) < ? ORDER BY MAX(run) DESC LIMIT ?`,
    ...[person, before, limit],
  );
}

/** Returns the runs of a conversation's last turns before the run `before`, oldest first. */
export async function turnsBefore(
  sql: Sql,
  conversation: string,
  before: string,
  limit: number,
): Promise<string[]> {
  const statement = "SELECT run FROM turns WHERE conversation = ? AND run < ? ORDER BY run DESC LIMIT ?";
  return (await textsOf(sql, statement, conversation, before, limit)).reverse();
}

/** Returns the turns that no ending covers yet, oldest first. */
export function openTurns(sql: Sql, conversation?: string): Promise<StoredTurn[]> {
  const select = `${SELECT} WHERE ending IS NULL`;
  return conversation === undefined
    ? sql.query(`${select} ORDER BY run`)
    : sql.query(`${select} AND conversation = ? ORDER BY run`, conversation);
}

export async function closeTurns(sql: Sql, turns: StoredTurn[], ending: string): Promise<void> {
  for (const { run } of turns) await sql.query("UPDATE turns SET ending = ? WHERE run = ?", ending, run);
}

/** Whether its chat's process has died. */
export function isAbandoned({ owner }: StoredTurn): boolean {
  return owner !== null && !isAlive(owner);
}
