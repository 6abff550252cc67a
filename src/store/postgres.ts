// This is the store in Postgres. Advisory locks make its transactions take turns as SQLite's do, except that two with
// different keys in `within` go side by side.
import { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Pool, PoolClient } from "pg";
import type { PostgresAddress } from "./address.ts";
import { type Database, type Sql, type SqlValue, StoreFault, type TransactionOptions } from "./database.ts";
import { hashOf } from "./ids.ts";
import { connectBySslmode, type Way } from "./sslmode.ts";

const BIGINT = 20;
const CONNECTIONS = 8;
/** How long a server is waited for, once the store has been opened. */
const PATIENCE_MS = 30_000;
/** Seconds for which a process that has been paused may hold its locks, before the server ends its transaction. */
const [IDLE_WITHIN, IDLE_OVER_ALL] = [5, 20];
const LOCK_SECONDS = 30;

/** These SQLSTATEs are worth another try: a lost connection, a server that stops, starts or is full, a timeout, a deadlock. */
const PASSING = /^(08|57P|53300|25P03|40P01)/;

/** This is the connection that is given to a library which writes its own SQL. */
export interface RawSql extends Sql {
  executeSql(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
}

/** The first connection settles whether TLS is used, for the pool and for the queue. */
export function openPostgres(server: PostgresAddress): Promise<Postgres> {
  return connectBySslmode(server.url, (way) => openBy(way, server)).catch((error) => {
    throw new StoreFault(server.name, error);
  });
}

async function openBy(way: Way, server: PostgresAddress): Promise<Postgres> {
  const { default: pg } = await import("pg");
  const sockets = new Set<Socket>();
  const pool = new pg.Pool({
    stream() {
      const socket: Socket = new Socket().on("close", () => sockets.delete(socket));
      sockets.add(socket);
      return socket;
    },
    ...way,
    application_name: "pitwall",
    max: CONNECTIONS,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types: { getTypeParser: (type: number) => (type === BIGINT ? Number : pg.types.getTypeParser(type)) },
  });
  // The next query meets the same fault, and deals with it.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  // The driver leaves open a connection on which it could not sign in.
  async function end(): Promise<void> {
    await pool.end();
    for (const socket of sockets) socket.unref();
  }
  try {
    (await pool.connect()).release();
  } catch (error) {
    await end();
    throw error;
  }
  return new Postgres(pool, server, way, end);
}

export class Postgres implements Database {
  readonly dialect = "postgres";
  readonly name: string;
  readonly server: PostgresAddress;
  /** It may hold a password, so never print it. */
  readonly way: Way;
  readonly close: () => Promise<void>;
  readonly #pool: Pool;
  readonly #prepared = new WeakSet<PoolClient>();
  readonly #statements = new Map<string, { name: string; text: string }>();

  constructor(pool: Pool, server: PostgresAddress, way: Way, end: () => Promise<void>) {
    this.close = end;
    this.#pool = pool;
    this.server = server;
    this.way = way;
    this.name = server.name;
  }

  query<Row>(statement: string, ...values: SqlValue[]): Promise<Row[]> {
    return this.#persisting((sql) => sql.query<Row>(statement, ...values));
  }

  transaction<T>(
    work: (sql: RawSql) => Promise<T>,
    { within, repeatable }: TransactionOptions = {},
  ): Promise<T> {
    const number = (key: string): bigint =>
      BigInt(`0x${hashOf(`${this.server.schema} ${key}`).slice(0, 15)}`);
    const lock = (key: string): string => `pg_advisory_xact_lock(${number(key)})`;
    const locks = within
      ? [`pg_advisory_xact_lock_shared(${number("")})`, ...within.toSorted().map(lock)]
      : [lock("")];
    const idle = within ? IDLE_WITHIN : IDLE_OVER_ALL;
    let isCommitting = false;
    return this.#persisting(
      async (sql) => {
        isCommitting = false;
        await sql.executeSql(
          `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '${idle}s'; SELECT ${locks}`,
        );
        try {
          const value = await work(sql);
          isCommitting = true;
          await sql.executeSql("COMMIT");
          return value;
        } catch (error) {
          if (!(error instanceof StoreFault)) await sql.executeSql("ROLLBACK");
          throw error;
        }
      },
      () => !isCommitting || !!repeatable,
    );
  }

  async stamp(): Promise<string> {
    return JSON.stringify(await this.query("SELECT pg_current_snapshot()::text"));
  }

  async compact(): Promise<void> {
    const tables = await this.query<{ name: string }>(
      "SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()",
    );
    await this.#persisting((sql) =>
      sql.executeSql(`VACUUM (FULL, ANALYZE) ${tables.map(({ name }) => name)}`),
    );
  }

  /** Calls `use` with a connection of its own, and again with another connection if that one is lost. */
  async #persisting<T>(use: (sql: RawSql) => Promise<T>, mayRepeat = (): boolean => true): Promise<T> {
    let deadline: number | undefined;
    for (let pause = 20; ; pause = Math.min(pause * 2, 1000)) {
      let client: PoolClient | undefined;
      try {
        client = await this.#pool.connect().catch((error) => this.#fail(error));
        const sql = this.#sqlOf(client);
        if (!this.#prepared.has(client))
          await sql.executeSql(
            `SET search_path = "${this.server.schema}"; SET lock_timeout = '${LOCK_SECONDS}s'`,
          );
        this.#prepared.add(client);
        const value = await use(sql);
        client.release();
        return value;
      } catch (error) {
        // After a fault it may be in the middle of a transaction, which ends with it.
        client?.release(error instanceof StoreFault);
        const cause =
          error instanceof StoreFault ? (error.cause as { severity?: string; code?: string }) : undefined;
        deadline ??= performance.now() + PATIENCE_MS;
        const isPassing = cause && (cause.severity === undefined || PASSING.test(cause.code ?? ""));
        if (!isPassing || this.#pool.ending || performance.now() > deadline || !mayRepeat()) throw error;
        await sleep(pause);
      }
    }
  }

  #sqlOf(client: PoolClient): RawSql {
    const fail = (error: unknown): never => this.#fail(error);
    return {
      executeSql: (text, values) => client.query(text, values).catch(fail),
      query: async (statement, ...given) => {
        // A text column cannot hold a NUL. Within JSON one is escaped, and so kept.
        const values = given.map((value) =>
          typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value,
        );
        return (await client.query({ ...this.#statementOf(statement), values }).catch(fail)).rows;
      },
    };
  }

  #statementOf(statement: string): { name: string; text: string } {
    let count = 0;
    const known = this.#statements.get(statement) ?? {
      name: `s${this.#statements.size}`,
      text: statement.replaceAll("?", () => `$${++count}`),
    };
    this.#statements.set(statement, known);
    return known;
  }

  #fail(error: unknown): never {
    throw new StoreFault(this.name, error);
  }
}
