import type { Completion, Failure } from "../backend.ts";

const REMEMBERED = 10;
const TOO_MANY = 8;
/** After this many seconds of nothing but throttling, it no longer counts as a burst. */
const BURST = 30;

const now = () => performance.now() / 1000;

/** Tells the breaker how an admitted try ended; with nothing, that it was abandoned. */
export type Settle = (outcome: Completion | Failure | undefined) => void;

/** One model's recent record, shared by all its callers in this process. */
export class Breaker {
  /** The cause to give to those who are turned away. */
  lastError = "";
  /** Settles when the one try after a rest has ended. */
  probe: Promise<void> | undefined;
  readonly #rest: number;
  #failed: boolean[] = [];
  #restsUntil: number | undefined;
  #isWoken = false;
  #heldUntil = 0;
  #throttledSince: number | undefined;

  constructor(rest: number) {
    this.#rest = rest;
  }

  /**
   * A caller with no other model to go to sits out a burst of throttling: turning it away would fail
   * a whole batch for a second's trouble.
   */
  turnsAway(lastResort: boolean): boolean {
    if (this.#restsUntil === undefined) return false;
    if (lastResort && this.#throttledSince !== undefined && now() - this.#throttledSince < BURST)
      return false;
    return this.probe !== undefined || (now() < this.#restsUntil && !(lastResort && this.#isWoken));
  }

  /** Lets one caller with no other model probe before the rest is over. */
  wake(): void {
    this.#isWoken = this.#restsUntil !== undefined;
  }

  /** Seconds for which the server has asked not to be called. */
  held(): number {
    return Math.max(0, this.#heldUntil - now());
  }

  /** To be called in the same tick as `turnsAway`, so that only one caller becomes the probe. */
  admit(): Settle {
    const trial = this.#restsUntil !== undefined;
    let endProbe: (() => void) | undefined;
    this.#isWoken = false;
    if (trial && !this.probe) {
      this.probe = new Promise((resolve) => {
        endProbe = resolve;
      });
    }
    return (outcome) => {
      if (outcome) this.#record(outcome, trial);
      if (endProbe) this.probe = undefined;
      endProbe?.();
    };
  }

  #record(outcome: Completion | Failure, trial: boolean): void {
    const failed = outcome.kind === "failure";
    if (failed && (outcome.fault === "request" || outcome.fault === "too-long")) return;
    this.#throttledSince =
      failed && outcome.fault === "throttled" ? (this.#throttledSince ?? now()) : undefined;
    if (failed) {
      this.lastError = outcome.error;
      this.#heldUntil = Math.max(this.#heldUntil, now() + (outcome.retryAfter ?? 0));
    }
    this.#failed = [...this.#failed, failed].slice(-REMEMBERED);
    if (!failed && trial) {
      this.#failed = [];
      this.#restsUntil = undefined;
    } else if (failed && this.#failed.filter(Boolean).length >= TOO_MANY) {
      this.#restsUntil = now() + this.#rest;
    } else if (!failed && this.#failed.filter(Boolean).length < TOO_MANY) {
      // Calls that were under way when the rest began have since cleared the record.
      this.#restsUntil = undefined;
    }
  }
}
