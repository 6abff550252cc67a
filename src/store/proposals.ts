import type { Sql, SqlValue } from "./database.ts";
import { textsOf } from "./database.ts";
import { newId } from "./ids.ts";
import { pack, unpack } from "./texts.ts";

export interface Ruling {
  /** `revised`: a later proposal stands in its place. */
  decision: "approved" | "rejected" | "revised";
  note: string;
  by: string;
  /** ISO 8601. */
  at: string;
}

export interface Offered<Proposal> {
  id: string;
  /** The run that made it. */
  run: string;
  proposal: Proposal;
  ruling: Ruling | null;
}

async function select<P>(sql: Sql, where: string, ...values: SqlValue[]): Promise<Offered<P>[]> {
  const rows = await sql.query<{ id: string; run: string; proposal: string; ruling: string | null }>(
    `SELECT id, run, proposal, ruling FROM proposals WHERE ${where} ORDER BY id`,
    ...values,
  );
  const found: Offered<P>[] = [];
  for (const row of rows)
    found.push({
      ...row,
      proposal: await unpack(sql, row.proposal),
      ruling: JSON.parse(row.ruling ?? "null"),
    });
  return found;
}

/** Returns the proposal's id. `step` is an idempotency key: a step that runs again adds no second one. */
export async function addProposal(
  sql: Sql,
  { run, step, id = newId() }: { run: string; step: string; id?: string },
  proposal: { origin: string },
): Promise<string> {
  const [known] = await textsOf(sql, "SELECT id FROM proposals WHERE run = ? AND step = ?", run, step);
  if (known) return known;
  await sql.query(
    "INSERT INTO proposals (id, run, step, origin, proposal) VALUES (?, ?, ?, ?, ?)",
    ...[id, run, step, proposal.origin, await pack(sql, run, proposal)],
  );
  return id;
}

export async function findProposal<P>(sql: Sql, id: string): Promise<Offered<P> | undefined> {
  return (await select<P>(sql, "id = ?", id))[0];
}

/** Returns the proposals that wait for a person, oldest first, from the given runs or else from all. */
export async function openProposals<P>(sql: Sql, runs?: Set<string>): Promise<Offered<P>[]> {
  const open = "SELECT id, run FROM proposals WHERE ruling IS NULL ORDER BY id";
  const rows = await sql.query<{ id: string; run: string }>(open);
  const found: Offered<P>[] = [];
  for (const { id, run } of rows)
    if (runs?.has(run) ?? true) found.push(...(await select<P>(sql, "id = ?", id)));
  return found;
}

/** Returns the ids of the proposals that a run has made, whether or not they have been decided. */
export function proposalIdsOf(sql: Sql, run: string): Promise<string[]> {
  return textsOf(sql, "SELECT id FROM proposals WHERE run = ?", run);
}

export function proposalsFrom<P>(sql: Sql, origin: string): Promise<Offered<P>[]> {
  return select(sql, "origin = ?", origin);
}

/** Returns false if another ruling came first. */
export async function ruleOn(sql: Sql, id: string, ruling: Ruling): Promise<boolean> {
  const statement = "UPDATE proposals SET ruling = ? WHERE id = ? AND ruling IS NULL RETURNING id";
  return (await sql.query(statement, JSON.stringify(ruling), id)).length > 0;
}
