// A worker takes items from the queue, and executes each item's run until it stops.

import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PitwallError } from "../harness/pitwall-error.ts";
import { messageOf } from "../journal/stops.ts";
import type { HarnessOptions } from "../library/interface.ts";
import { openRuntime } from "../library/open-runtime.ts";
import type { StoredRun, Summary } from "../records/summary.ts";
import { execute } from "../runs/execute.ts";
import { harnessesIn, validToday } from "../runtime/harnesses.ts";
import { setupOf } from "../runtime/setup.ts";
import { type StoreKeeper, storeKeeper } from "../runtime/store-keeper.ts";
import { isPostgres } from "../store/address.ts";
import { StoreFault } from "../store/database.ts";
import { type Grant, Suspended } from "../store/lease.ts";
import { newOwner } from "../store/owner.ts";
import type { Postgres } from "../store/postgres.ts";
import { Queue, type QueueName, type Ticket } from "../store/queue.ts";
import { findRun, MOST_DEATHS } from "../store/runs.ts";
import { enterWorker, itemsAtWork, removeWorker } from "../store/workers.ts";
import { prepareFor } from "./prepare.ts";
import { runtimeWithoutCheckout, type WorkerRuntime } from "./without-checkout.ts";

const [BEAT_MS, IDLE_MS, TURN_MS] = [2000, 250, 100];
/** An item is tried only this often while the store keeps failing, because each try may cost a model call. */
const MOST_TRIES = 3;
const UNREADY_MS = 30_000;

export class Worker {
  readonly #runtime: WorkerRuntime;
  readonly #queue: Queue;
  readonly #slots: number;
  readonly #hasFiles: boolean;
  readonly #owner = newOwner();
  readonly #atWork = new Map<Ticket, Promise<void>>();
  /** Each job's tickets line up here, so that one at a time asks the store for room within the job's concurrency. */
  readonly #lines = new Map<string, Promise<unknown>>();
  #version = "";
  #lastBeat = 0;
  #unreadyUntil = 0;
  #lastFault = "";
  #isDraining = false;
  #wake = (): void => {};

  private constructor(runtime: WorkerRuntime, queue: Queue, slots: number, hasFiles: boolean) {
    this.#runtime = runtime;
    this.#queue = queue;
    this.#slots = slots;
    this.#hasFiles = hasFiles;
  }

  /** A folder with jobs is a checkout, and is used as usual. From any other, only the database and .env are used. */
  static async open(
    folder: string,
    options: HarnessOptions,
    slots: number,
    leaseSeconds: number,
  ): Promise<Worker> {
    const path = resolve(folder);
    const harnesses = harnessesIn(path);
    const [own, database] = [await harnesses.today(), await storeKeeper(path, harnesses).address()];
    const isCheckout = own.harness.jobs.size > 0;
    if (isCheckout) await validToday(harnesses);
    if (!isPostgres(database))
      throw new PitwallError(
        'Workers need Postgres. Add "database: postgres://…" to HARNESS.md, or set PITWALL_DATABASE.',
      );
    const storeIn = (home: string): StoreKeeper => storeKeeper(home, database, leaseSeconds);
    const runtime = isCheckout
      ? openRuntime(path, options, { harnesses, store: storeIn(path) })
      : runtimeWithoutCheckout(own, storeIn, options);
    try {
      if (options.workspace !== undefined) setupOf(runtime, own);
      const queue = await Queue.open((await runtime.store.open()).database as Postgres, true);
      const worker = new Worker(runtime, queue, slots, isCheckout || options.workspace !== undefined);
      await worker.#beat();
      return worker;
    } catch (error) {
      await runtime.close();
      throw error;
    }
  }

  get health(): { status: "ok" | "draining" | "unready" | "cut-off"; items: number } {
    const items = this.#atWork.size;
    if (this.#isDraining) return { status: "draining", items };
    if (this.#isUnready) return { status: "unready", items };
    return { status: Date.now() - this.#lastBeat > 3 * BEAT_MS ? "cut-off" : "ok", items };
  }

  /** Works until `stop` is aborted, and then until its items are done or `drainSeconds` have passed. */
  async work(stop: AbortSignal, drainSeconds: number): Promise<void> {
    const runtime = this.#runtime;
    const { database } = await runtime.store.open();
    const beats = setInterval(() => this.#beat().catch((error) => this.#tell(error)), BEAT_MS);
    stop.addEventListener("abort", () => this.#wake());
    const queues: QueueName[] = this.#hasFiles ? ["items", "items-with-files"] : ["items"];
    while (!stop.aborted) {
      const woken = new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      // The queues take turns to go first, so that neither can fill every slot for good.
      for (const name of queues.reverse()) await this.#fetch(name).catch((error) => this.#tell(error));
      await Promise.race([woken, sleep(IDLE_MS)]);
    }
    this.#isDraining = true;
    runtime.events.notice(`It is stopping. Items that it still has: ${this.#atWork.size}.`);
    const deadline = sleep(drainSeconds * 1000, undefined, { ref: false });
    await Promise.race([Promise.all(this.#atWork.values()), deadline]);
    clearInterval(beats);
    // The worker signs off only now. Otherwise a job's run would start items itself, beyond the job's concurrency.
    await Promise.race([removeWorker(database, this.#owner).catch(() => {}), deadline]);
    await runtime.close(new Suspended());
    await this.#queue.close();
  }

  async #beat(): Promise<void> {
    await this.#queue.touch([...this.#atWork.keys()]);
    if (!this.#isUnready)
      await enterWorker((await this.#runtime.store.open()).database, this.#owner, this.#hasFiles);
    this.#lastBeat = Date.now();
  }

  async #fetch(name: QueueName): Promise<void> {
    const free = this.#isUnready ? 0 : this.#slots - this.#atWork.size;
    for (const ticket of free > 0 ? await this.#queue.fetch(name, free) : []) {
      const work = this.#runtime
        .call(async () =>
          (await this.#carry(ticket)) ? this.#queue.complete(ticket) : this.#queue.giveBack(ticket),
        )
        // After an error this worker stops touching the ticket, so the queue gives it to another worker.
        .catch((error) => this.#tell(error));
      this.#atWork.set(
        ticket,
        work.finally(() => {
          this.#atWork.delete(ticket);
          this.#wake();
        }),
      );
    }
  }

  /** Returns true once the ticket's run has stopped, in any process. Waiting for a person counts as stopped. */
  async #carry(ticket: Ticket): Promise<boolean> {
    const runtime = this.#runtime;
    const { database } = await runtime.store.open();
    for (let tries = 0; ; ) {
      const run = await findRun<Summary>(database, ticket.run);
      if (run?.status !== "running") return true;
      if (this.#isDraining || this.#isUnready) return false;
      if (run.held) await sleep(IDLE_MS * 2);
      else if (run.deaths >= MOST_DEATHS)
        await this.#fail(run, `${run.deaths} workers have stopped while they had it.`);
      else {
        if (tries > 0) await sleep(tries * 1000);
        if (await this.#attempt(run, ticket, tries + 1 < MOST_TRIES)) tries++;
      }
    }
  }

  /** Returns false if this worker did not get the run. */
  async #attempt(run: StoredRun, { since }: Ticket, triesAgain: boolean): Promise<boolean> {
    const runtime = this.#runtime;
    if (run.version !== this.#version) runtime.refresh?.();
    this.#version = run.version;
    const ready = await prepareFor(runtime, run, since).catch(async (error) => {
      if (error instanceof StoreFault) throw error;
      // This worker would lack the same thing for every item, so it steps aside for workers that may have it.
      this.#unreadyUntil = Date.now() + UNREADY_MS;
      this.#tell(`It takes no item for now. ${messageOf(error)}`);
      await removeWorker((await runtime.store.open()).database, this.#owner);
    });
    const grant = ready && (await this.#take(run, ready.job.concurrency));
    if (grant) await execute(ready.context, grant, { meter: ready.meter, triesAgain });
    const strays = runtime.strays?.();
    if (strays) this.#tell(strays);
    return !!grant;
  }

  get #isUnready(): boolean {
    return Date.now() < this.#unreadyUntil;
  }

  #take({ id, name }: StoredRun, concurrency: number): Promise<Grant | undefined> {
    const turn = async (): Promise<Grant | undefined> => {
      const { database, leases } = await this.#runtime.store.open();
      while (!this.#isDraining) {
        const taken = await database.transaction(
          async (sql) =>
            (await itemsAtWork(sql, name)) < concurrency ? leases.take(sql, id, ["running"]) : "full",
          { within: [id, `job ${name}`], repeatable: true },
        );
        if (taken !== "full") return taken;
        await Promise.race([sleep(TURN_MS), ...this.#atWork.values()]);
      }
      return undefined;
    };
    const taken = (this.#lines.get(name) ?? Promise.resolve()).then(turn, turn);
    this.#lines.set(name, taken);
    return taken;
  }

  async #fail({ id, summary }: StoredRun, error: string): Promise<void> {
    const { database, leases } = await this.#runtime.store.open();
    const grant = await database.transaction((sql) => leases.take(sql, id, ["running"]), { within: [id] });
    if (grant) await leases.hold(grant).release({ status: "failed", error, summary });
    this.#tell(error);
  }

  #tell(error: unknown): void {
    if (messageOf(error) !== this.#lastFault) this.#runtime.events.notice(messageOf(error));
    this.#lastFault = messageOf(error);
  }
}
