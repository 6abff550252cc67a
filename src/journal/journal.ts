import type { Sql } from "../store/database.ts";
import { appendEntry, Echoes } from "../store/entries.ts";
import type { Lease } from "../store/lease.ts";
import type { Asked } from "../store/questions.ts";
import { type JournalEntry, type JournalNode, placeAt } from "./record.ts";

/** What all the scopes of one replay share: the way to write, and the count of branches at work. */
export class Journal {
  readonly lease: Lease;
  readonly asked: Map<string, Asked>;
  /** All that is recorded, up to this moment. */
  readonly root: JournalNode = { children: new Map() };
  readonly waitingOn: string[] = [];
  /** Resolves when each branch waits for a person or is done. */
  readonly idle: Promise<void>;
  /** What ended a branch and will stop the run. It is reported even while other branches wait. */
  fault: unknown;
  #becomeIdle: () => void = () => {};
  readonly #echoes = new Echoes();
  #appended = Promise.resolve();
  #position: number;
  #working = 1;

  constructor(lease: Lease, entries: JournalEntry[], asked: Asked[]) {
    this.lease = lease;
    this.asked = new Map(asked.map((question) => [question.path, question]));
    this.#position = entries.length;
    for (const entry of entries) placeAt(this.root, entry.path).entry = entry;
    this.idle = new Promise((resolve) => {
      this.#becomeIdle = resolve;
    });
  }

  async append(
    entry: JournalEntry,
    { durable = false, also }: { durable?: boolean; also?: (sql: Sql) => Promise<void> } = {},
  ): Promise<void> {
    const position = this.#position++;
    const write = async (sql: Sql): Promise<void> => {
      await appendEntry(sql, this.lease, position, this.#echoes.shortened(entry));
      await also?.(sql);
    };
    // Once one write has failed, each later one fails too. After a gap, the next process would reuse a position.
    this.#appended = this.#appended.then(() => this.lease.write(write, { durable, repeatable: !also }));
    await this.#appended.catch((error) => this.halt(error));
    this.#echoes.remember(entry, position);
    placeAt(this.root, entry.path).entry = entry;
  }

  /** Code may catch what this throws, but each later operation throws it again. */
  halt(reason: unknown): never {
    this.lease.abort(reason);
    throw reason;
  }

  changeWorking(by: number): void {
    this.#working += by;
    if (this.#working === 0) this.#becomeIdle();
  }
}
