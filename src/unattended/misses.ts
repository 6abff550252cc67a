// A miss is the reason why a job that should run by itself could not start. It is kept until the job starts.
import { messageOf } from "../journal/stops.ts";
import type { Context, Runtime } from "../runtime/runtime.ts";
import { anySetup } from "../runtime/setup.ts";
import { readNote, writeNote } from "../store/notes.ts";
import { type Duty, dutiesOf } from "./duties.ts";
import { followersOwed } from "./followers.ts";

export interface Miss {
  job: string;
  /** What should have started it. */
  cause: "schedule" | "watch" | "after" | "monitor";
  error: string;
  since: string | null;
}

function causeOf({ kind, schedule, owed }: Duty): Miss["cause"] {
  if (kind === "monitor") return kind;
  return schedule ? "schedule" : owed ? "after" : "watch";
}

const noteOf = (duty: Duty): string => `miss ${causeOf(duty)} ${duty.job.name}`;

/** Tries to start a duty's run, and records why that failed or else that nothing stands in its way. */
export async function notingMiss<T>(
  { database, signal }: Context,
  duty: Duty,
  start: () => Promise<T>,
): Promise<T> {
  const before = await readNote<Miss | null>(database, noteOf(duty));
  const started = await start().catch(async (thrown) => {
    const [error, since] = [messageOf(thrown), before?.since ?? new Date().toISOString()];
    const miss: Miss = { job: duty.job.name, cause: causeOf(duty), error, since };
    if (!signal.aborted && error !== before?.error) await writeNote(database, noteOf(duty), miss);
    throw thrown;
  });
  if (before) await writeNote(database, noteOf(duty), null);
  return started;
}

/** Only today's duties count, so the miss of a schedule that has been removed is not shown. */
export async function missesOf(runtime: Runtime): Promise<Miss[]> {
  const [{ database }, { harness }] = [await runtime.store.open(), await runtime.harnesses.today()];
  const context = { database, today: harness, overrides: {} };
  // If the setup itself fails, as when the workspace is missing, no duty is tried and so none has noted a miss.
  const error = await anySetup(runtime).then(() => undefined, messageOf);
  const misses: Miss[] = [];
  for (const duty of [...dutiesOf(context), ...(await followersOwed(context))]) {
    const miss = error
      ? { job: duty.job.name, cause: causeOf(duty), error, since: null }
      : await readNote<Miss | null>(database, noteOf(duty));
    if (miss) misses.push(miss);
  }
  return misses;
}
