// pg-boss hands items to workers. It only says which to try: the lease says whose an item is.
import { PgBoss } from "pg-boss";
import { StoreFault } from "./database.ts";
import type { Lease } from "./lease.ts";
import type { Postgres, RawSql } from "./postgres.ts";

const DAY = 24 * 60 * 60;
/** After this much silence, a worker's tickets go to another. pg-boss allows no shorter time. */
const HEARTBEAT_SECONDS = 10;

/** Only a worker that has the workspace takes from `items-with-files`. */
export type QueueName = "items" | "items-with-files";

export interface Handed {
  run: string;
  /** When its job's run began to hand out items, from which a budget's minutes count. */
  since: number;
}

export interface Ticket extends Handed {
  id: string;
  queue: QueueName;
}

export class Queue {
  readonly #boss: PgBoss;

  private constructor(boss: PgBoss) {
    this.#boss = boss;
  }

  /** Only workers look for tickets that a silent worker has. */
  static async open({ server, way }: Postgres, isWorker: boolean): Promise<Queue> {
    const boss = new PgBoss({
      ...way,
      application_name: "pitwall",
      schema: `${server.schema}_queue`,
      max: 2,
      schedule: false,
      registerInstance: false,
      supervise: isWorker,
      superviseIntervalSeconds: 2,
      monitorIntervalSeconds: 2,
    });
    // Its upkeep is tried again by itself, and our own calls report their faults.
    boss.on("error", () => {});
    await boss.start().catch(async (error) => {
      await boss.stop({ graceful: false });
      throw new StoreFault(server.name, error);
    });
    const options = {
      heartbeatSeconds: HEARTBEAT_SECONDS,
      expireInSeconds: 7 * DAY,
      retryLimit: 1_000_000,
      retentionSeconds: 3650 * DAY,
      deleteAfterSeconds: 3600,
    };
    for (const name of ["items", "items-with-files"]) await boss.createQueue(name, options);
    return new Queue(boss);
  }

  /** Gives up the lease, in the transaction that enters its run. The lowest `round` goes first. */
  async send(queue: QueueName, lease: Lease, since: number, round: number): Promise<void> {
    const handed: Handed = { run: lease.run, since };
    await lease.handOver((sql) => this.#boss.send(queue, handed, { db: sql as RawSql, priority: -round }));
  }

  async fetch(queue: QueueName, batchSize: number): Promise<Ticket[]> {
    const jobs = await this.#boss.fetch<Handed>(queue, { batchSize });
    return jobs.map(({ id, data }) => ({ ...data, id, queue }));
  }

  async touch(tickets: Ticket[]): Promise<void> {
    for (const queue of new Set(tickets.map((ticket) => ticket.queue)))
      await this.#boss.touch(
        queue,
        tickets.flatMap((ticket) => (ticket.queue === queue ? ticket.id : [])),
      );
  }

  async complete({ queue, id }: Ticket): Promise<void> {
    await this.#boss.complete(queue, id);
  }

  async giveBack({ queue, id }: Ticket): Promise<void> {
    await this.#boss.fail(queue, id);
  }

  close(): Promise<void> {
    return this.#boss.stop({ graceful: false });
  }
}
