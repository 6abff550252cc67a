// A watch lists its job's items only when the stamp of their source has changed.

import { mailSecrets } from "../harness/mail.ts";
import type { Watch } from "../items/source.ts";
import type { RunResult } from "../records/shown.ts";
import { announceMiss } from "../runs/notices.ts";
import type { Context } from "../runtime/runtime.ts";
import { mailOf } from "../runtime/setup.ts";
import { exclusiveRun } from "../store/runs.ts";
import { type Duty, fire } from "./duties.ts";

const LONGEST_PAUSE_MS = 15 * 60_000;
/** People are notified when a source has been out of reach for this many looks in a row. */
const FAILURES_TO_TELL = 4;

export class Watcher {
  readonly #terms: string;
  readonly #duty: Duty;
  readonly #watch: Watch;
  /** The source's stamp when its new items were last taken. */
  #stamp: string | undefined;
  #failures = 0;
  #next = 0;

  constructor(context: Context, duty: Duty, watch: Watch) {
    this.#terms = termsOf(context);
    this.#duty = duty;
    this.#watch = watch;
  }

  /** When the harness or the password changes, a new watcher starts afresh, without this one's pause. */
  isFor(context: Context): boolean {
    return termsOf(context) === this.#terms;
  }

  isDue(): boolean {
    return Date.now() >= this.#next;
  }

  /** Starts a run if there are new items, and returns the work of that run. */
  async look(context: Context): Promise<(() => Promise<RunResult>) | undefined> {
    const { database, workspace, signal } = context;
    const { job } = this.#duty;
    // An exclusive job takes no items while one waits, so its source must be listed again afterwards.
    if (job.exclusive && (await exclusiveRun(database, workspace))) this.#stamp = undefined;
    this.#pause();
    const stamp = await this.#watch
      .stamp({ workspace, database, signal, mail: () => mailOf(context) })
      .catch(async (error) => {
        this.#fail();
        if (this.#failures === FAILURES_TO_TELL && !signal.aborted)
          await database.transaction((sql) => announceMiss(sql, context, job.name, `${Date.now()}`));
        throw error;
      });
    const firing = stamp === this.#stamp ? ({ kind: "idle" } as const) : await fire(context, this.#duty);
    if (firing.kind !== "busy") this.#stamp = stamp;
    if (firing.kind === "idle") this.#recover();
    if (firing.kind !== "fired") return undefined;
    return async () => {
      const result = await firing.carryOut();
      if (result.status === "failed") this.#fail();
      else this.#recover();
      return result;
    };
  }

  /** A server can fail to hand an item over while its stamp stays the same, so it is listed again, ever less often. */
  #fail(): void {
    if (!this.#watch.isRemote) return;
    this.#stamp = undefined;
    this.#failures++;
    this.#pause();
  }

  #recover(): void {
    if (this.#failures === 0) return;
    this.#failures = 0;
    this.#pause();
  }

  #pause(): void {
    this.#next = Date.now() + Math.min(this.#watch.seconds * 1000 * 2 ** this.#failures, LONGEST_PAUSE_MS);
  }
}

function termsOf({ today, env }: Context): string {
  return `${today.version} ${mailSecrets(today.mail, env)}`;
}
