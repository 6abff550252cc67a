import type { Database, Sql } from "./database.ts";
import { newId } from "./ids.ts";
import { Cancelled, type Grant, Lease, LeaseLost } from "./lease.ts";
import { isHeld, newOwner } from "./owner.ts";
import { addRevision, type Revision } from "./revisions.ts";
import type { Run, Status } from "./runs.ts";
import { pack } from "./texts.ts";

const TERM_SECONDS = 60;
const POLL_MS = 500;

/** The leases of this process: it keeps them alive, and tells each of a cancellation or a take-over. */
export class Leases {
  readonly #database: Database;
  readonly #owner = newOwner();
  readonly #held = new Set<Lease>();
  readonly #timer: NodeJS.Timeout;
  /** The leases that could not be given up. They are noted so that this process does not seem to hold them until they expire. */
  readonly #dropped = new Set<Grant>();
  readonly #term: number;
  #renewed = Date.now();
  #isPolling = false;

  constructor(database: Database, seconds = TERM_SECONDS) {
    this.#database = database;
    this.#term = seconds * 1000;
    // A poll that fails is no loss: the next write meets the same fault, and reports it.
    this.#timer = setInterval(async () => {
      if (this.#isPolling) return;
      this.#isPolling = true;
      await this.#poll().catch(() => {});
      this.#isPolling = false;
    }, POLL_MS).unref();
  }

  /** A run is born with its lease, so no other process ever sees it as interrupted. */
  async create(
    sql: Sql,
    run: Pick<Run, "kind" | "name" | "summary"> & Revision,
    origin?: string,
  ): Promise<Grant> {
    const id = newId();
    const now = Date.now();
    await sql.query(
      `INSERT INTO runs (id, kind, name, status, revision, summary, started, owner, fence, expires, origin)
       VALUES (?, ?, ?, 'running', 1, ?, ?, ?, 1, ?, ?)`,
      ...[id, run.kind, run.name, await pack(sql, id, run.summary), now, this.#owner, now + this.#term],
      origin ?? null,
    );
    await addRevision(sql, id, 1, run);
    return { run: id, revision: 1, fence: 1, expires: now + this.#term };
  }

  /** Takes a run that has one of these statuses, unless a living process holds it. */
  async take(sql: Sql, run: string, from: Status[], revision?: Revision): Promise<Grant | undefined> {
    const [row] = await sql.query<
      Omit<Grant, "expires"> & { status: Status; owner: string | null; expires: number | null }
    >("SELECT status, revision, fence, owner, expires FROM runs WHERE id = ?", run);
    if (!row || !from.includes(row.status) || isHeld(row)) return undefined;
    const grant = {
      run,
      revision: row.revision + (revision ? 1 : 0),
      fence: row.fence + 1,
      expires: Date.now() + this.#term,
    };
    await sql.query(
      "UPDATE runs SET status = 'running', revision = ?, owner = ?, fence = ?, expires = ?, deaths = deaths + ? WHERE id = ?",
      ...[grant.revision, this.#owner, grant.fence, grant.expires, Number(row.owner !== null), run],
    );
    if (revision) await addRevision(sql, run, grant.revision, revision);
    return grant;
  }

  hold(grant: Grant): Lease {
    const lease: Lease = new Lease(this.#database, grant, this.#term, (isGivenUp) => {
      this.#held.delete(lease);
      if (!isGivenUp) this.#dropped.add(grant);
    });
    this.#held.add(lease);
    return lease;
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async #poll(): Promise<void> {
    for (const grant of this.#dropped) {
      await this.#database.query(
        "UPDATE runs SET owner = NULL WHERE id = ? AND fence = ?",
        grant.run,
        grant.fence,
      );
      this.#dropped.delete(grant);
    }
    const leases = [...this.#held];
    if (leases.length === 0) return;
    if (Date.now() - this.#renewed > this.#term / 6) {
      this.#renewed = Date.now();
      await Promise.allSettled(leases.map((lease) => lease.write(async () => {}, { repeatable: true })));
    }
    const rows = await this.#database.query<{ id: string; cancelling: number }>(
      "SELECT id, cancelling FROM runs WHERE owner = ?",
      this.#owner,
    );
    const cancelling = new Map(rows.map((row) => [row.id, row.cancelling]));
    for (const lease of leases) {
      if (!cancelling.has(lease.run)) lease.abort(new LeaseLost(lease.run));
      else if (cancelling.get(lease.run)) lease.abort(new Cancelled());
    }
  }
}
