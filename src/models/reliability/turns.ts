// A model on the user's machine answers few calls at once, and keeps in its cache only what it read last. If four
// items took turns call by call, each would push the others out. So a run keeps its turn while its calls follow closely.
import type { ModelChoice } from "../../harness/engines.ts";
import type { Backend } from "../backend.ts";
import { splitName } from "../split-name.ts";

/** A turn is kept for this share of the time that the run has had it, which is about what losing the cache would cost. */
const KEPT_SHARE = 0.1;
const [KEPT_AT_LEAST_MS, KEPT_AT_MOST_MS] = [50, 1000];
/** After this long the others come first, whatever that costs. */
const LONGEST_TURN_MS = 15 * 60_000;

/** Waiting for a turn comes before the call, and so does not count as the model's silence. */
export function takingTurns(
  backend: Backend,
  concurrencyOf: (choice: ModelChoice) => number | undefined,
): Backend {
  const queues = new Map<string, Queue>();
  return async (attempt) => {
    const { provider } = splitName(attempt.choice.model);
    const width = concurrencyOf(attempt.choice);
    if (width === undefined) return backend(attempt);
    const queue = queues.get(provider) ?? new Queue(width);
    queues.set(provider, queue);
    const leave = await queue.enter(attempt.owner, attempt.signal);
    return backend(attempt).finally(leave);
  };
}

interface Turn {
  owner: string | undefined;
  since: number;
  /** Set between two calls, while the turn is kept for its owner. */
  kept?: NodeJS.Timeout;
}

interface Waiter {
  owner: string | undefined;
  admit(turn: Turn): void;
}

class Queue {
  readonly #width: number;
  readonly #turns = new Set<Turn>();
  readonly #waiting = new Set<Waiter>();

  constructor(width: number) {
    this.#width = width;
  }

  /** Resolves to the function that ends the call. Throws only the signal's reason. */
  enter(owner: string | undefined, signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (): void => {
        this.#waiting.delete(waiter);
        reject(signal.reason);
      };
      const waiter: Waiter = {
        owner,
        admit: (turn) => {
          signal.removeEventListener("abort", giveUp);
          this.#waiting.delete(waiter);
          resolve(() => this.#leave(turn));
        },
      };
      signal.addEventListener("abort", giveUp);
      this.#waiting.add(waiter);
      this.#admit();
    });
  }

  #admit(): void {
    for (const waiter of this.#waiting) {
      const own = [...this.#turns].find(({ owner, kept }) => kept && owner === waiter.owner);
      if (!own && this.#turns.size >= this.#width) continue;
      const turn = own ?? { owner: waiter.owner, since: Date.now() };
      clearTimeout(turn.kept);
      turn.kept = undefined;
      this.#turns.add(turn);
      waiter.admit(turn);
    }
    // A kept turn holds the process open only while another call waits for it.
    for (const { kept } of this.#turns) kept?.[this.#waiting.size > 0 ? "ref" : "unref"]();
  }

  #leave(turn: Turn): void {
    const end = (): void => {
      this.#turns.delete(turn);
      this.#admit();
    };
    const had = Date.now() - turn.since;
    if (turn.owner === undefined || had > LONGEST_TURN_MS) {
      end();
      return;
    }
    turn.kept = setTimeout(end, Math.min(Math.max(had * KEPT_SHARE, KEPT_AT_LEAST_MS), KEPT_AT_MOST_MS));
    this.#admit();
  }
}
