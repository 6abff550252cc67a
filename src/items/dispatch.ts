// With a shared store, a job's items go to the workers while there are any. Otherwise this process runs them.
import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "../harness/harness.ts";
import type { Context } from "../runtime/runtime.ts";
import { Cancelled, type Grant } from "../store/lease.ts";
import { writeNote } from "../store/notes.ts";
import type { Postgres } from "../store/postgres.ts";
import type { Queue } from "../store/queue.ts";
import { saveVersion } from "../store/versions.ts";
import { countWorkers, runningItems } from "../store/workers.ts";
import { inParallel } from "./in-parallel.ts";

const LEAST_PAUSE_MS = 100;
const COUNT_LASTS_MS = 1000;

/** The name of the note in the store that tells workers without a checkout which version is today's harness. */
export const TODAY = "today";

export interface Dispatching {
  job: Job;
  run: string;
  signal: AbortSignal;
  here(item: Grant): Promise<void>;
  /** This is called when an item's run has stopped on a worker. */
  ended(item: string): Promise<void>;
}

function needsFiles({ stages, tracksChanges, tables }: Job): boolean {
  return (
    tracksChanges ||
    Object.keys(tables).length > 0 ||
    stages.some(
      ({ writes, reads, checks }) =>
        writes ||
        reads.some(({ kind }) => kind === "file" || kind === "diff") ||
        checks.some(({ kind }) => kind === "quotes" || kind === "unchanged"),
    )
  );
}

export async function publish({ database, today }: Context): Promise<void> {
  await database.transaction(
    async (sql) => {
      await saveVersion(sql, today);
      await writeNote(sql, TODAY, today.version);
    },
    { repeatable: true },
  );
}

export class Dispatch {
  readonly #context: Context;
  readonly #given: Dispatching;
  readonly #since = Date.now();
  /** The runs of items that were handed to the workers and have not yet been seen to stop. */
  readonly #out = new Set<string>();
  readonly #local = new Set<Promise<void>>();
  #queue: Promise<Queue> | undefined;
  #counted = { at: 0, workers: Promise.resolve(0) };
  #handed = 0;
  #looking: Promise<number> | undefined;

  constructor(context: Context, given: Dispatching) {
    this.#context = context;
    this.#given = given;
  }

  /** Under a budget, waits until few enough items are with the workers, so that items beyond the budget stay new. */
  async room(): Promise<void> {
    const { budget, concurrency } = this.#given.job;
    while (Object.keys(budget).length > 0 && this.#out.size >= concurrency) await this.#lookAgain();
  }

  async carry(item: Grant): Promise<void> {
    if (await this.#hasWorkers()) return this.#handOver(item);
    const work = this.#given.here(item);
    this.#local.add(work);
    await work.finally(() => this.#local.delete(work));
  }

  /** Waits for every item of the run. If the run is stopped, the items that the workers have go on without it. */
  async finish(): Promise<void> {
    try {
      if (this.#given.signal.aborted) return;
      while ((await this.#lookAgain()) > 0);
    } finally {
      const { run, signal } = this.#given;
      if (signal.aborted && this.#out.size > 0 && !(signal.reason instanceof Cancelled))
        this.#context.events.notice(
          `The workers go on with its items. To stop them: pitwall cancel ${run}`,
          run,
        );
      await (await this.#queue?.catch(() => undefined))?.close();
    }
  }

  async #hasWorkers(): Promise<boolean> {
    if (Date.now() - this.#counted.at > COUNT_LASTS_MS)
      this.#counted = {
        at: Date.now(),
        workers: countWorkers(this.#context.database, needsFiles(this.#given.job)),
      };
    return (await this.#counted.workers) > 0;
  }

  async #handOver(item: Grant): Promise<void> {
    const lease = this.#context.leases.hold(item);
    // The queue serves low rounds first, so a job that starts later need not wait for all of this job's items.
    const round = Math.floor(this.#handed++ / this.#given.job.concurrency);
    try {
      // Workers count only their own items against the job's concurrency, so the local items must finish first.
      await Promise.allSettled(this.#local);
      this.#queue ??= this.#open();
      await (await this.#queue).send(
        needsFiles(this.#given.job) ? "items-with-files" : "items",
        lease,
        this.#since,
        round,
      );
    } catch (error) {
      lease.drop();
      throw error;
    }
    this.#out.add(item.run);
  }

  async #open(): Promise<Queue> {
    await publish(this.#context);
    this.#context.events.notice("Its items go to the workers.", this.#given.run);
    return (await import("../store/queue.ts")).Queue.open(this.#context.database as Postgres, false);
  }

  /** Returns how many items are still running. Callers that wait at the same time share one query. */
  #lookAgain(): Promise<number> {
    this.#looking ??= this.#look().finally(() => {
      this.#looking = undefined;
    });
    return this.#looking;
  }

  async #look(): Promise<number> {
    const { database, leases } = this.#context;
    const { job, run, signal, ended } = this.#given;
    const [out, began] = [[...this.#out], performance.now()];
    const running = await runningItems(database, run);
    const pause = Math.max(LEAST_PAUSE_MS, (performance.now() - began) * 20);
    const ids = new Set(running.map(({ id }) => id));
    const stopped = out.filter((id) => !ids.has(id));
    for (const id of stopped) {
      this.#out.delete(id);
      await ended(id);
    }
    // No process has these items and no worker will fetch them, because all workers left or a commit was cut off.
    const hasWorkers = await this.#hasWorkers();
    const left = running.filter(({ held, queued }) => !held && !(queued && hasWorkers));
    await inParallel(left, job.concurrency, async ({ id, queued }) => {
      signal.throwIfAborted();
      if (queued && (await this.#hasWorkers())) return;
      const grant = await database.transaction((sql) => leases.take(sql, id, ["running"]), {
        within: [id],
        repeatable: true,
      });
      if (!grant) return;
      this.#out.delete(id);
      await this.carry(grant);
    });
    if (running.length > 0 && left.length === 0 && (stopped.length === 0 || this.#out.size > job.concurrency))
      await sleep(pause, undefined, { signal }).catch(() => signal.throwIfAborted());
    return running.length;
  }
}
