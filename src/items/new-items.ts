import type { Job } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { readInput } from "../records/run-input.ts";
import type { Summary } from "../records/summary.ts";
import type { Context, RunContext } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import type { Grant } from "../store/lease.ts";
import { identityOf, runOfItem } from "../store/ledger.ts";
import { markRestored, runsWithLaterNamesakes } from "../store/results.ts";
import { findRun, isReport, itemIdsOf } from "../store/runs.ts";
import { accessFor } from "./access.ts";
import { claimCutOff, claimItem, claimTaken } from "./claim-item.ts";
import type { Candidate, ItemSource } from "./source.ts";
import { sourceOf } from "./source-of.ts";
import { findWholeItems } from "./whole-files.ts";

/** A claim tries to get an item's run for this process. It throws if the item cannot be fetched now. */
export type Claim = () => Promise<Grant | undefined>;

export async function findNew(
  scope: Scope,
  context: RunContext<"for-each">,
  job: Job,
  given?: ItemSource,
): Promise<Claim[]> {
  const { database, harness, run, input } = context;
  if (input.rescore) return newItems(context, await storedItems(database, input.rescore));
  const source = input.isGiven ? given : sourceOf(job);
  if (input.isGiven && !given)
    context.events.notice(
      "This run was given its items, and stopped before it had taken all. Give them again.",
      run.id,
    );
  if (!source) return [];
  const access = await accessFor(context, source, { scope, harness, run });
  return newItems(context, await findWholeItems(source, access, input.settling, scope.signal));
}

/** Also returns true if the source cannot be read, so that a run starts, fails and says why. */
export async function hasNewItem(context: Context, job: Job): Promise<boolean> {
  const { database } = context;
  const source = sourceOf(job);
  const found =
    source &&
    (await accessFor(context, source)
      .then(source.find)
      .catch(() => undefined));
  for (const { key, identity } of found ?? []) {
    const taken = await runOfItem(database, job.name, identity);
    if ((!taken || taken.isCutOff) && !(await isReport(database, key))) return true;
  }
  return !found;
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

async function newItems(context: RunContext<"for-each">, found: Candidate[]): Promise<Claim[]> {
  const { events, database, run, input } = context;
  const own = new Set(await itemIdsOf(database, run.id));
  const replaced = new Set(input.rescore ? [] : await runsWithLaterNamesakes(database, run.name));
  const claims = new Map<string, Claim>();
  const left: string[] = [];
  for (const candidate of found) {
    if (claims.has(candidate.identity) || (await isReport(database, candidate.key))) continue;
    const earlier = await runOfItem(database, run.name, candidate.identity);
    if (earlier && replaced.has(earlier.run)) await markRestored(database, earlier.run, candidate.key);
    if (earlier && own.has(earlier.run)) continue;
    if (!earlier || input.again)
      claims.set(candidate.identity, () => claimItem(context, candidate, earlier?.run));
    else if (earlier.isCutOff)
      claims.set(candidate.identity, () => claimCutOff(context, candidate, earlier.run));
    else if (input.isGiven) claims.set(candidate.identity, () => claimTaken(context, earlier.run));
    else if (["blocked", "waiting", "cancelled"].includes(earlier.status))
      left.push(`${candidate.key} is ${earlier.status} (run ${earlier.run})`);
  }
  if (left.length > 0) {
    const text = `Taken earlier, and not done: ${left.slice(0, 5).join(", ")}${left.length > 5 ? `, and ${left.length - 5} more` : ""}.`;
    events.notice(text, run.id);
  }
  return [...claims.values()];
}
