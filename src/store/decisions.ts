// All that people have said of a result is one list on its row, oldest first. An entry without a verdict only corrects values.
import type { Sql } from "./database.ts";
import { textsOf } from "./database.ts";
import { stampEvidence, stampResults } from "./links.ts";
import { readNote, writeNote } from "./notes.ts";
import { reveal } from "./withheld.ts";

/** Null says that the item does not have the value. */
export type OwnValue = string | number | boolean | null;

/** A person's own verdict. */
export interface Decision {
  verdict: string;
  note: string;
  by: string;
  /** ISO 8601. */
  at: string;
  /** It was made without the model's verdict, on an item that was not picked for its outcome. */
  blind?: true;
  /** It answered a blind check, after which the verdict was shown. So no later decision on the item is blind. */
  checked?: true;
  /** The person's own values, by the column's name or by a path such as "lines.0.amount". */
  values?: Record<string, OwnValue>;
}

export interface Saying extends Decision {
  /** The values for which the model's answer holds again. */
  withdrawn?: string[];
}

/** A person's own value, in the place of the model's. */
export interface Correction {
  value: OwnValue;
  by: string;
  /** ISO 8601. */
  at: string;
}

export interface Sayings {
  /** Oldest first. */
  decisions: Decision[];
  /** The newest own value for each path, whether or not it came with a verdict. */
  corrections: Record<string, Correction>;
}

export function sayingsIn(stored: string): Sayings {
  const all: Saying[] = JSON.parse(stored);
  const corrections = new Map<string, Correction>();
  for (const { values = {}, withdrawn = [], by, at } of all) {
    for (const [path, value] of Object.entries(values)) corrections.set(path, { value, by, at });
    for (const path of withdrawn) corrections.delete(path);
  }
  return {
    decisions: all.filter(({ verdict }) => verdict !== ""),
    corrections: Object.fromEntries(corrections),
  };
}

/** Call this in a transaction. */
export async function addSaying(
  sql: Sql,
  { origin, job }: { origin: string; job: string },
  saying: Saying,
): Promise<void> {
  const [before = "[]"] = await textsOf(sql, "SELECT decisions FROM results WHERE origin = ?", origin);
  const all = JSON.stringify([...JSON.parse(before), saying]);
  await sql.query(
    "UPDATE results SET decision = ?, decisions = ?, indexed = '' WHERE origin = ?",
    ...[sayingsIn(all).decisions.at(-1)?.verdict ?? "", all, origin],
  );
  if (saying.values) {
    const paths = new Set([...(await correctedPaths(sql, job)), ...Object.keys(saying.values)]);
    await writeNote(sql, `corrected ${job}`, [...paths]);
  }
  if (saying.verdict !== "") await reveal(sql, origin);
  await stampEvidence(sql, job);
  await stampResults(sql, job);
}

/** Returns each path for which a person has ever given their own value, on any result of the job. */
export async function correctedPaths(sql: Sql, job: string): Promise<string[]> {
  return (await readNote<string[]>(sql, `corrected ${job}`)) ?? [];
}
