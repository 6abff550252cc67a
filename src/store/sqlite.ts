import { setTimeout as sleep } from "node:timers/promises";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";
import { type Database, type Sql, type SqlValue, StoreFault, type TransactionOptions } from "./database.ts";

const BUSY_MS = 15_000;
/** With SQLite's usual page of half this size, texts of a kilobyte leave a quarter of each page unused. */
const PAGE_BYTES = 8192;

/**
 * Everything in this process queues behind an open transaction. A second connection that waited for the
 * lock in SQLite would hold up the very thread that has to release it.
 */
let queue: Promise<unknown> = Promise.resolve();

function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}

export async function openSqlite(file: string): Promise<Database> {
  const { DatabaseSync } = await import("@photostructure/sqlite");
  let connection: DatabaseSyncInstance | undefined;
  try {
    connection = new DatabaseSync(file);
    connection.exec(`PRAGMA busy_timeout = ${BUSY_MS}; PRAGMA page_size = ${PAGE_BYTES}`);
    await turnOnWal(connection);
    connection.exec("PRAGMA synchronous = NORMAL");
    return new Sqlite(connection, file);
  } catch (error) {
    connection?.close();
    throw new StoreFault(file, error);
  }
}

/** When two processes create the file at once, SQLite refuses one of them without waiting. */
async function turnOnWal(connection: DatabaseSyncInstance): Promise<void> {
  for (let waited = 0; ; waited += 20) {
    try {
      return await inTurn(async () => connection.exec("PRAGMA journal_mode = WAL"));
    } catch (error) {
      if (waited > BUSY_MS || !/locked|busy/.test(String(error))) throw error;
      await sleep(20);
    }
  }
}

interface Waiting {
  work(sql: Sql): Promise<unknown>;
  durable: boolean;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

class Sqlite implements Database {
  readonly dialect = "sqlite";
  readonly name: string;
  readonly #connection: DatabaseSyncInstance;
  readonly #statements = new Map<string, StatementSyncInstance>();
  readonly #inside: Sql = { query: async (statement, ...values) => this.#run(statement, values) };
  readonly #waiting: Waiting[] = [];
  #isDurable = false;
  #givenUpUntil = 0;

  constructor(connection: DatabaseSyncInstance, file: string) {
    this.#connection = connection;
    this.name = file;
  }

  query<Row>(statement: string, ...values: SqlValue[]): Promise<Row[]> {
    return inTurn(async () => this.#run<Row>(statement, values));
  }

  /** Transactions that come in one turn of the event loop share a commit, and so one write to disk. */
  transaction<T>(work: (sql: Sql) => Promise<T>, options?: TransactionOptions): Promise<T> {
    return new Promise((resolve, reject) => {
      const waiting = this.#waiting.push({
        work,
        durable: !!options?.durable,
        resolve: resolve as never,
        reject,
      });
      if (waiting === 1) setImmediate(() => inTurn(() => this.#commitWaiting()));
    });
  }

  async stamp(): Promise<string> {
    return JSON.stringify(await this.query("SELECT data_version, total_changes() FROM pragma_data_version"));
  }

  async compact(): Promise<void> {
    await this.query("VACUUM");
    const [log] = await this.query<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)");
    if (log?.busy) throw new StoreFault(this.name, new Error("another program is reading it"));
  }

  close(): Promise<void> {
    return inTurn(() => this.#commitWaiting().then(() => this.#connection.close()));
  }

  /** Nobody hears of an outcome before the commit. Never throws. */
  async #commitWaiting(): Promise<void> {
    const batch = this.#waiting.splice(0);
    if (batch.length === 0) return;
    const outcomes: (() => void)[] = [];
    try {
      this.#setDurable(batch.some(({ durable }) => durable));
      this.#begin();
      for (const { work, resolve, reject } of batch) {
        if (batch.length > 1) this.#run("SAVEPOINT own", []);
        try {
          const value = await work(this.#inside);
          outcomes.push(() => resolve(value));
        } catch (error) {
          // A fault such as a full disk has already undone them all.
          if (batch.length === 1 || !this.#connection.isTransaction) throw error;
          this.#run("ROLLBACK TO own", []);
          outcomes.push(() => reject(error));
        }
        if (batch.length > 1) this.#run("RELEASE own", []);
      }
      this.#run("COMMIT", []);
      for (const tell of outcomes) tell();
    } catch (error) {
      if (this.#connection.isOpen && this.#connection.isTransaction) this.#connection.exec("ROLLBACK");
      for (const { reject } of batch) reject(error);
    }
  }

  /** After one long wait in vain, the writes by which a run stops do not each wait again. */
  #begin(): void {
    const isGivenUp = performance.now() < this.#givenUpUntil;
    if (isGivenUp) this.#connection.exec("PRAGMA busy_timeout = 100");
    try {
      this.#run("BEGIN IMMEDIATE", []);
      this.#givenUpUntil = 0;
    } catch (error) {
      this.#givenUpUntil = performance.now() + 2000;
      throw error;
    } finally {
      if (isGivenUp) this.#connection.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
    }
  }

  #setDurable(isDurable: boolean): void {
    if (isDurable !== this.#isDurable)
      this.#connection.exec(`PRAGMA synchronous = ${isDurable ? "FULL" : "NORMAL"}`);
    this.#isDurable = isDurable;
  }

  #run<Row>(statement: string, values: SqlValue[]): Row[] {
    try {
      const prepared = this.#statements.get(statement) ?? this.#connection.prepare(statement);
      this.#statements.set(statement, prepared);
      return prepared.all(...values);
    } catch (error) {
      throw new StoreFault(this.name, error);
    }
  }
}
