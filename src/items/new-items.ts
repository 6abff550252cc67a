import type { Job } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { readInput } from "../records/run-input.ts";
import type { Summary } from "../records/summary.ts";
import type { Context, RunContext } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import type { Grant } from "../store/lease.ts";
import { identityOf, runOfItem } from "../store/ledger.ts";
import { markRestored, runsWithLaterNamesakes } from "../store/results.ts";
import { itemIdsOf } from "../store/run-items.ts";
import { findRun, reportPaths } from "../store/runs.ts";
import { accessFor } from "./access.ts";
import { claimCutOff, claimItem, claimTaken } from "./claim-item.ts";
import { firstFew } from "./first-few.ts";
import type { Candidate, ItemSource } from "./source.ts";
import { sourceOf } from "./source-of.ts";
import { findWholeItems } from "./whole-files.ts";

/** A claim tries to get an item's run for this process. It throws if the item cannot be fetched now. */
export type Claim = () => Promise<Grant | undefined>;

/** Returns a claim for each item that this run should take. `given` replaces the job's source. */
export async function findNew(
  scope: Scope,
  context: RunContext<"for-each">,
  job: Job,
  given?: ItemSource,
): Promise<Claim[]> {
  const { database, harness, run, input } = context;
  if (input.rescore) return claimsFor(context, await storedItems(database, input.rescore));
  const source = input.isGiven ? given : sourceOf(job);
  if (input.isGiven && !given)
    context.events.notice(
      "This run was given its items, and stopped before it had taken all. Give them again.",
      run.id,
    );
  if (!source) return [];
  const access = await accessFor(context, source, { scope, harness, run });
  return claimsFor(context, await findWholeItems(source, access, input.settling, scope.signal));
}

/** Also returns true if the source cannot be read, so that a run starts, fails and says why. */
export async function hasNewItem(context: Context, job: Job): Promise<boolean> {
  const source = sourceOf(job);
  const found =
    source &&
    (await accessFor(context, source)
      .then(source.find)
      .catch(() => undefined));
  if (!found) return true;
  for await (const { isNew } of lookUp(context.database, job.name, found)) if (isNew) return true;
  return false;
}

interface LookedUp {
  candidate: Candidate;
  /** What the ledger has for the item, if the job has taken it before. */
  earlier: Awaited<ReturnType<typeof runOfItem>>;
  /** Whether a plain run takes it. That includes an item that was cut off when its job's run was cancelled. */
  isNew: boolean;
}

/** Looks each candidate up in the job's ledger. A report that Pitwall has written among the items is left out. */
async function* lookUp(database: Sql, job: string, found: Candidate[]): AsyncGenerator<LookedUp> {
  const reports = new Set(await reportPaths(database));
  for (const candidate of found) {
    if (reports.has(candidate.key)) continue;
    const earlier = await runOfItem(database, job, candidate.identity);
    yield { candidate, earlier, isNew: !earlier || earlier.isCutOff };
  }
}

/** Returns the stored items of these runs. */
async function storedItems(database: Sql, runs: string[]): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const id of runs) {
    const run = await findRun<Summary>(database, id);
    const identity = run && (await identityOf(database, run.origin));
    if (!run?.summary.subject || !identity) continue;
    candidates.push({
      key: run.summary.subject.key,
      identity,
      async read() {
        const stored = await readInput(database, run);
        if (stored.kind !== "item") throw new Error(`The item of run ${id} has been erased.`);
        return { identity, item: stored.item, input: stored.input };
      },
    });
  }
  return candidates;
}

async function claimsFor(context: RunContext<"for-each">, found: Candidate[]): Promise<Claim[]> {
  const { events, database, run, input } = context;
  const own = new Set(await itemIdsOf(database, run.id));
  const replaced = new Set(input.rescore ? [] : await runsWithLaterNamesakes(database, run.name));
  const claims = new Map<string, Claim>();
  const left: string[] = [];
  for await (const { candidate, earlier, isNew } of lookUp(database, run.name, found)) {
    if (claims.has(candidate.identity)) continue;
    if (earlier && replaced.has(earlier.run)) await markRestored(database, earlier.run, candidate.key);
    if (earlier && own.has(earlier.run)) continue;
    if (!earlier || input.again)
      claims.set(candidate.identity, () => claimItem(context, candidate, earlier?.run));
    else if (isNew) claims.set(candidate.identity, () => claimCutOff(context, candidate, earlier.run));
    else if (input.isGiven) claims.set(candidate.identity, () => claimTaken(context, earlier.run));
    else if (["blocked", "waiting", "cancelled"].includes(earlier.status))
      left.push(`${candidate.key} is ${earlier.status} (run ${earlier.run})`);
  }
  if (left.length > 0) events.notice(`Taken earlier, and not done: ${firstFew(left)}.`, run.id);
  return [...claims.values()];
}
