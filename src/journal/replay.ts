import { StoreFault } from "../store/database.ts";
import { readEntries } from "../store/entries.ts";
import { Cancelled, type Lease, LeaseLost, type Stop, Suspended } from "../store/lease.ts";
import { readQuestions } from "../store/questions.ts";
import { Journal } from "./journal.ts";
import type { JournalEntry } from "./record.ts";
import { Scope } from "./scope.ts";
import { Blocked, messageOf } from "./stops.ts";

export type Ending = Omit<Stop, "summary" | "also"> & { isStoresFault?: boolean };

/**
 * Runs `body` from its start against the run's journal, until it returns, throws, or waits on each branch.
 * Then it gives up the lease with what `stop` makes of that ending. `stop` must not throw.
 */
export async function replay(
  lease: Lease,
  body: (scope: Scope) => Promise<void>,
  stop: (ending: Ending) => Promise<Stop>,
): Promise<void> {
  try {
    while (!(await lease.release(await stop(await runOnce(lease, body).catch(endingOf)))));
  } catch (error) {
    // Another process has taken the run over, and will record how it ends.
    if (!(error instanceof LeaseLost)) throw error;
  }
}

async function runOnce(lease: Lease, body: (scope: Scope) => Promise<void>): Promise<Ending> {
  const entries = await readEntries<JournalEntry>(lease.database, lease);
  const asked = entries.some(({ type }) => type === "question");
  const journal = new Journal(lease, entries, asked ? await readQuestions(lease.database, lease) : []);
  const root = new Scope(journal, { path: "", place: journal.root, passed: false });
  const ending = await Promise.race<Ending>([
    body(root).then(() => ({ status: "done", error: null }), endingOf),
    journal.idle.then(() =>
      journal.fault
        ? endingOf(journal.fault)
        : { status: "waiting", error: null, waitingOn: journal.waitingOn },
    ),
  ]);
  lease.signal.throwIfAborted();
  return ending;
}

function endingOf(error: unknown): Ending {
  if (error instanceof Suspended) return { status: "running", error: null };
  const status = error instanceof Cancelled ? "cancelled" : error instanceof Blocked ? "blocked" : "failed";
  return { status, error: messageOf(error), isStoresFault: error instanceof StoreFault };
}
