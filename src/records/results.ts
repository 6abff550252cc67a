// This file turns stored runs into the results that a caller is shown.

import { addSpend, NO_SPEND, type Spend } from "../agent/meter.ts";
import { notFound } from "../harness/pitwall-error.ts";
import type { Proposal } from "../proposals/proposal.ts";
import { openFindings } from "../stages/progress.ts";
import type { Sql } from "../store/database.ts";
import { openProposals } from "../store/proposals.ts";
import type { Listed } from "../store/results.ts";
import { eachItemOf } from "../store/run-items.ts";
import { findRun, listRuns } from "../store/runs.ts";
import { aboutOf } from "./about.ts";
import { readInput } from "./run-input.ts";
import type { ItemResult, RunHeading, Waiting } from "./shown.ts";
import type { StoredRun, Summary } from "./summary.ts";
import { checkOf } from "./withheld.ts";

export async function requireRun(sql: Sql | undefined, id: string): Promise<StoredRun> {
  const run = sql && (await findRun<Summary>(sql, id));
  if (!run) throw notFound(`There is no run "${id}" in this harness. "pitwall runs" lists them.`);
  return run;
}

/** Returns a row's run as it was when it was last done, even if `resume --from` has since set it to work again. */
export async function runOfRow(sql: Sql, { run: id, doneIn }: Listed): Promise<StoredRun> {
  const run = await requireRun(sql, id);
  if (doneIn === 0 || doneIn === run.revision) return run;
  const { carried = run.summary } = await readInput(sql, { ...run, revision: doneIn + 1 });
  return { ...run, status: "done", error: null, summary: carried };
}

/** Returns the proposals that wait for a person, from the given runs or else from all runs. */
export async function proposalsWaiting(sql: Sql, runs?: Set<string>): Promise<Waiting[]> {
  const offered = await openProposals<Proposal>(sql, runs);
  const described = offered.map(async ({ id, run, proposal }) => {
    const { describeProposal } = await import("../proposals/proposal.ts");
    return { id, run, kind: "proposal" as const, text: await describeProposal(proposal) };
  });
  return waitingOf(sql, await Promise.all(described));
}

export async function waitingOf(
  sql: Sql,
  asked: Pick<Waiting, "id" | "kind" | "text" | "run">[],
): Promise<Waiting[]> {
  const waiting: Waiting[] = [];
  for (const each of asked) {
    const asking = await requireRun(sql, each.run);
    const { id, kind, text, run } = asking.withheld ? checkOf(asking) : each;
    if (asking.withheld && waiting.some((other) => other.id === id)) continue;
    const stored = run === asking.id ? asking : await requireRun(sql, run);
    const { name, key } = headingOf(stored);
    waiting.push({ id, kind, text, run, name, key, about: await aboutOf(sql, stored) });
  }
  return waiting;
}

/** Returns what `keep` makes of each of a run's items, sorted by key. Row 10 follows row 9. */
export async function sortedItems<T>(sql: Sql, run: string, keep: (item: StoredRun) => T): Promise<T[]> {
  const kept: [place: string, item: T][] = [];
  for await (const item of eachItemOf<Summary>(sql, run)) {
    const key = item.summary.subject?.key ?? "";
    kept.push([key.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(20, "0")), keep(item)]);
  }
  return kept.sort(([a], [b]) => (a < b ? -1 : Number(a > b))).map(([, item]) => item);
}

/** This is as much of an item's run as the status and the notices of its job's run depend on. */
export type ItemState = Pick<StoredRun, "id" | "revision" | "status" | "error"> & { key: string | undefined };

export async function tallyItems(sql: Sql, run: string): Promise<{ items: ItemState[]; spend: Spend }> {
  let spend = NO_SPEND;
  const items = await sortedItems(sql, run, ({ id, revision, status, error, summary }) => {
    spend = addSpend(spend, summary.spend);
    return { id, revision, status, error, key: summary.subject?.key };
  });
  return { items, spend };
}

export async function listHeadings(sql: Sql, query: Parameters<typeof listRuns>[1]): Promise<RunHeading[]> {
  const headings: RunHeading[] = [];
  for (const run of await listRuns<Summary>(sql, query))
    headings.push({ ...headingOf(run), about: await aboutOf(sql, run) });
  return headings;
}

export function headingOf(run: StoredRun): Omit<RunHeading, "about"> {
  return {
    ...standingOf(run),
    // An examination exists only in a rehearsal's store, which is never shown to anyone.
    kind: run.kind as RunHeading["kind"],
    name: run.summary.agent ?? run.name,
    key: run.summary.subject?.key ?? null,
    started: new Date(run.started).toISOString(),
    ended: run.ended === null || run.status === "running" ? null : new Date(run.ended).toISOString(),
    report: run.report,
  };
}

export function itemResultOf(run: StoredRun): ItemResult {
  return { key: run.summary.subject?.key ?? run.name, ...standingOf(run), ...produceOf(run.summary) };
}

function standingOf(run: StoredRun): Pick<RunHeading, keyof RunHeading & keyof Omit<ItemResult, "key">> {
  const { id, version, status, error, held, queued, summary, withheld } = run;
  const { input, output, usd, models, unpriced, fallback } = summary.spend;
  return {
    run: id,
    version,
    status,
    error: status === "running" ? null : error,
    interrupted: status === "running" && !held && !queued,
    usage: { input, output, usd },
    models,
    unpriced,
    fallback,
    withheld,
  };
}

export function produceOf(summary: Summary): Omit<ItemResult, keyof RunHeading> {
  const { output, progress, flags, failedIf } = summary;
  const gaps = [...summary.gaps, ...Object.values(progress.gaps).flat()];
  const findings = openFindings(progress);
  return {
    output: output ?? null,
    stages: progress.outputs,
    stage: progress.stage,
    pass: progress.pass || null,
    passes: { ...progress.passes },
    artifacts: Object.fromEntries(Object.entries(progress.artifacts).map(([name, { path }]) => [name, path])),
    flags,
    followups: progress.followups,
    disputed: findings.length > 0,
    findings,
    degraded: gaps.length > 0,
    gaps,
    ...(failedIf && { failedIf }),
  };
}
