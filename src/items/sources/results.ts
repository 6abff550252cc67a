// Each finished result of another job is an item, which is new again whenever its decision has changed.

import { failure } from "../../documents/document.ts";
import { itemOfOne, type TakenResult } from "../../documents/item.ts";
import type { ForEach } from "../../harness/for-each.ts";
import { holds } from "../../harness/templates.ts";
import { runOfRow } from "../../records/results.ts";
import { readItem } from "../../records/run-input.ts";
import type { StoredRun } from "../../records/summary.ts";
import { byStage } from "../../stages/progress.ts";
import type { Sql } from "../../store/database.ts";
import { hashOf } from "../../store/ids.ts";
import { identitiesFrom } from "../../store/ledger.ts";
import { stampOfResults } from "../../store/links.ts";
import { currentKeys, findResult, IS_SHOWN, type Listed, selectResults } from "../../store/results.ts";
import type { Table } from "../../table/open-table.ts";
import type { Access, Candidate, ItemSource } from "../source.ts";

type Listing = ForEach & { kind: "results" };

/** This is not 0, since listing a long table takes a while and would then hold up the other watches. */
const SECONDS_BETWEEN_LOOKS = 0.5;
const PREFIX = "result";

/** `taker` is the job that takes the results. */
export function resultSource(listing: Listing, taker: string): ItemSource {
  return {
    label: `the results of ${listing.job}`,
    find: (access) => findResults(access, listing, taker),
    watch: { seconds: SECONDS_BETWEEN_LOOKS, stamp: ({ database }) => stampOfResults(database, listing.job) },
  };
}

async function findResults(
  { database, jobs }: Access,
  listing: Listing,
  taker: string,
): Promise<Candidate[]> {
  const job = jobs.get(listing.job);
  if (!job)
    throw new Error(`The harness no longer has the job ${listing.job}, whose results this job takes.`);
  const table = await (await import("../../table/open-table.ts")).openTable(database, job);
  const keys = new Map((await currentKeys(database, job.name)).map(({ origin, key }) => [origin, key]));
  const identify = await identifier(database, taker);
  const isWanted = filterOf(listing, table);
  const candidates: Candidate[] = [];
  for (const listed of await selectResults(
    database,
    `job = ? AND done_in > 0 AND ${IS_SHOWN} ORDER BY origin`,
    job.name,
  )) {
    const key = keys.get(listed.origin);
    if (key === undefined || !(await isWanted(listed))) continue;
    const identity = identify(listed);
    candidates.push({
      key,
      identity,
      async read() {
        // In a long run, a person may decide anew between the listing and this item's turn.
        const now = await findResult(database, listed.origin);
        const stands = now?.doneIn && identify(now) === identity && (await isWanted(now));
        const run = stands ? await runOfRow(database, now) : undefined;
        const item = run && (await readItem(database, run));
        if (now && item) return { identity, item: { ...item, result: await wholeResult(table, now, run) } };
        const gone = failure("The result has changed, or has been erased.");
        return {
          identity: `unread:${hashOf(identity)}`,
          item: itemOfOne({ key, name: key, fields: {} }, gone),
        };
      },
    });
  }
  return candidates;
}

/**
 * An identity holds the result's item, a count and the decision. The count goes up when the decision is not the one
 * with which the job last took the item. So "shortlist" is new again after the job has taken a "pass" in between.
 */
async function identifier(sql: Sql, taker: string): Promise<(listed: Listed) => string> {
  const last = new Map<string, { count: number; decision: string | undefined }>();
  for (const identity of await identitiesFrom(sql, taker, PREFIX)) {
    const [, origin = "", count, decision] = identity.split(":");
    last.set(origin, { count: Number(count), decision });
  }
  return (listed) => {
    const decision = hashOf(decisionOf(listed) ?? "").slice(0, 12);
    const before = last.get(listed.origin);
    const count = (before?.count ?? 0) + Number(before?.decision !== decision);
    return [PREFIX, listed.origin, count, decision].join(":");
  };
}

export function decisionOf({ decisions }: Listed): string | null {
  return decisions.at(-1)?.verdict || null;
}

/** Most conditions ask only for what the row itself holds, and then no run has to be read. */
function filterOf({ when, at }: Listing, table: Table): (listed: Listed) => Promise<boolean> {
  if (when === undefined) return async () => true;
  const condition = { ...at, text: when };
  if (!/\b(item|stages|duplicates)\b/.test(when))
    return (listed) => holds(condition, { result: rowResult(table, listed) }, "filter");
  return async (listed) => {
    const run = await runOfRow(table.database, listed);
    return holds(
      condition,
      { result: await wholeResult(table, listed, run), item: run.summary.subject },
      "filter",
    );
  };
}

function rowResult({ isSure }: Table, listed: Listed): Omit<TakenResult, "stages" | "duplicates"> {
  const { origin, verdict, total, decisions } = listed;
  const { note, by = null } = decisions.at(-1) ?? {};
  return {
    origin,
    verdict,
    total,
    decision: decisionOf(listed),
    note: note || null,
    by,
    sure: isSure(listed),
  };
}

async function wholeResult(table: Table, listed: Listed, { summary }: StoredRun): Promise<TakenResult> {
  return {
    ...rowResult(table, listed),
    stages: byStage(table.job, summary.progress.outputs, null),
    duplicates: await (await import("../../table/table.ts")).duplicatesOf(table, listed.origin),
  };
}
