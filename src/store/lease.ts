// A lease makes one process the only writer of a run. Each write checks the lease's fencing token in its own transaction.

import { whyCancelled } from "./cancellations.ts";
import type { Database, Sql, TransactionOptions } from "./database.ts";
import { readQuestions } from "./questions.ts";
import type { Status } from "./runs.ts";
import { pack } from "./texts.ts";

/** A write also renews the lease if less than this share of its term is left. */
const RENEWED_BELOW = 0.9;

export class Cancelled extends Error {
  constructor(message = "A person cancelled it.") {
    super(message);
  }
}

/** Stops a run and leaves it as a crash would, for the next server to take up. */
export class Suspended extends Error {}

export class LeaseLost extends Error {
  constructor(run: string) {
    super(`Another process has taken over run ${run}.`);
  }
}

/** What the store grants in a transaction. It becomes a `Lease` once that has committed. */
export interface Grant {
  run: string;
  revision: number;
  fence: number;
  expires: number;
}

export interface Stop {
  status: Status;
  error: string | null;
  summary: unknown;
  /** The paths of the questions that the run waits on. */
  waitingOn?: string[];
  /** What else is written in the transaction that stops it, unless it has been cancelled meanwhile. */
  also?(sql: Sql): Promise<void>;
}

export class Lease {
  readonly run: string;
  readonly revision: number;
  readonly database: Database;
  readonly #fence: number;
  readonly #term: number;
  readonly #forget: (isGivenUp: boolean) => void;
  readonly #controller = new AbortController();
  #expires: number;
  /** Its writes commit in their order. */
  #writing: Promise<unknown> = Promise.resolve();

  constructor(database: Database, grant: Grant, term: number, forget: (isGivenUp: boolean) => void) {
    this.run = grant.run;
    this.revision = grant.revision;
    this.database = database;
    this.#fence = grant.fence;
    this.#term = term;
    this.#expires = grant.expires;
    this.#forget = forget;
  }

  /** Aborted when the run must stop. Its reason says why. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  abort(reason: unknown): void {
    this.#controller.abort(reason);
  }

  /** Throws `LeaseLost`, having written nothing, if the run is no longer this lease's. */
  write<T>(
    work: (sql: Sql, state: { cancelled: boolean }) => Promise<T>,
    options?: TransactionOptions,
  ): Promise<T> {
    const written = this.#writing.then(async () => {
      let expires = this.#expires;
      const value = await this.database.transaction(
        async (sql) => {
          const isDue = this.#expires - Date.now() < this.#term * RENEWED_BELOW;
          if (isDue) expires = Date.now() + this.#term;
          return work(sql, await this.#check(sql, isDue ? expires : undefined));
        },
        { ...options, within: [this.run] },
      );
      this.#expires = expires;
      return value;
    });
    this.#writing = written.catch(() => {});
    return written;
  }

  /** A process that slept through most of its term asks the store before it acts again. */
  async confirm(): Promise<void> {
    while (this.#expires - Date.now() < this.#term / 2)
      await this.write(async () => {}, { repeatable: true });
  }

  /**
   * Answers and cancellations are written without the lease, so they are looked for here, in the
   * transaction that gives it up. False means that an answer has come and the lease is kept.
   */
  release(stop: Stop): Promise<boolean> {
    return this.#end(async (sql, { cancelled }) => {
      if (!cancelled && (await this.#isAnswered(sql, stop.waitingOn))) return false;
      const { status, error } = cancelled
        ? { status: "cancelled", error: new Cancelled(await whyCancelled(sql, this.run)).message }
        : stop;
      await sql.query(
        `UPDATE runs SET status = ?, error = ?, summary = ?, ended = ?, owner = NULL, fence = fence + 1,
          deaths = 0, queued = queued * ? WHERE id = ?`,
        ...[
          status,
          error,
          await pack(sql, this.run, stop.summary),
          Date.now(),
          Number(status === "running"),
          this.run,
        ],
      );
      if (!cancelled) await stop.also?.(sql);
      return true;
    });
  }

  /** Gives the lease up and queues the run, so that a worker can take it. */
  async handOver(enqueue: (sql: Sql) => Promise<unknown>): Promise<void> {
    await this.#end(async (sql) => {
      await enqueue(sql);
      await sql.query("UPDATE runs SET queued = 1, owner = NULL, fence = fence + 1 WHERE id = ?", this.run);
      return true;
    }).catch((error) => {
      if (!(error instanceof LeaseLost)) throw error;
    });
  }

  /** Lets go of the lease without recording a stop, so that its run is seen as interrupted. */
  drop(): void {
    this.#forget(false);
  }

  /** The write is safe to repeat, because a second try finds the lease gone and does nothing. */
  async #end(work: (sql: Sql, state: { cancelled: boolean }) => Promise<boolean>): Promise<boolean> {
    const isGivenUp = await this.write(work, { repeatable: true }).catch((error) => {
      this.#forget(error instanceof LeaseLost);
      throw error;
    });
    if (isGivenUp) this.#forget(true);
    return isGivenUp;
  }

  /** Throws if the lease has been lost. With `expires`, this also renews the lease. */
  async #check(sql: Sql, expires: number | undefined): Promise<{ cancelled: boolean }> {
    const where = "WHERE id = ? AND fence = ?";
    const [row] = await (expires === undefined
      ? sql.query<{ cancelling: number }>(`SELECT cancelling FROM runs ${where}`, this.run, this.#fence)
      : sql.query<{ cancelling: number }>(
          `UPDATE runs SET expires = ? ${where} RETURNING cancelling`,
          expires,
          this.run,
          this.#fence,
        ));
    if (!row) throw new LeaseLost(this.run);
    if (row.cancelling) this.abort(new Cancelled());
    return { cancelled: row.cancelling !== 0 };
  }

  async #isAnswered(sql: Sql, paths: string[] | undefined): Promise<boolean> {
    if (!paths) return false;
    return (await readQuestions(sql, this)).some(({ path, answer }) => answer && paths.includes(path));
  }
}
