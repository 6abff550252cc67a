// The history lists each version in the order in which it came into use. After an undo, a version is in it twice.
import { notFound } from "../harness/pitwall-error.ts";
import { errorsIn } from "../harness/problems.ts";
import { diffOf, type Proposal } from "../proposals/proposal.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import { findProposal, type Offered } from "../store/proposals.ts";
import { type HistoryEntry, historyUpTo, lastEntryOf, readVersion, saveVersion } from "../store/versions.ts";

export const LISTED_VERSIONS = 50;

export interface ListedVersion {
  /** Its place in the history. */
  number: number;
  version: string;
  since: string;
  /** The edit or the accepted proposal that made it, which can be undone. It is null for any other change. */
  change: { title: string; by: string } | null;
}

/** Enters today's harness in the history, unless it is the last there. Returns the number of the last entry. */
export async function noteToday({ harnesses, store }: Runtime): Promise<number | undefined> {
  const [{ harness, problems }, { database }] = [await harnesses.today(), await store.open()];
  const last = async (): Promise<HistoryEntry | undefined> => (await historyUpTo(database, 1))[0];
  if (errorsIn(problems).length === 0 && (await last())?.version !== harness.version)
    await database.transaction((sql) => saveVersion(sql, harness));
  return (await last())?.number;
}

/** Returns the newest entries, newest first. */
export async function listHistory(runtime: Runtime): Promise<ListedVersion[]> {
  await noteToday(runtime);
  const { database } = await runtime.store.open();
  const listed: ListedVersion[] = [];
  for (const entry of await historyUpTo(database, LISTED_VERSIONS)) {
    const made = await proposalOf(database, entry);
    const change = made?.ruling ? { title: made.proposal.title, by: made.ruling.by } : null;
    listed.push({
      number: entry.number,
      version: entry.version,
      since: new Date(entry.since).toISOString(),
      change,
    });
  }
  return listed;
}

/** Returns what a version changed at this place in the history, or else when it last came into use. */
export async function changesOfVersion(
  runtime: Runtime,
  version: string,
  number?: number,
): Promise<{ files: string[]; diff: string }> {
  await noteToday(runtime);
  const { database } = await runtime.store.open();
  const place = number ?? (await lastEntryOf(database, version)) ?? 0;
  const [entry, earlier] = await historyUpTo(database, 2, place);
  if (entry?.version !== version) throw notFound(`The history has no version "${version}".`);
  const after = await readVersion(database, version);
  // The first version has nothing to be compared with.
  if (!earlier) return { files: Object.keys(after), diff: "" };
  const before = await readVersion(database, earlier.version);
  const changes = Object.keys({ ...before, ...after })
    .map((path) => ({ path, before: before[path] ?? null, text: after[path] ?? null }))
    .filter((change) => change.before !== change.text);
  return { files: changes.map(({ path }) => path), diff: await diffOf(changes) };
}

async function proposalOf(sql: Sql, { proposal }: HistoryEntry): Promise<Offered<Proposal> | undefined> {
  return proposal === null ? undefined : findProposal(sql, proposal);
}
