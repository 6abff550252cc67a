import { abortable } from "../../journal/waiting.ts";
import { type Backend, type Completion, type Failure, failure, type Try } from "../backend.ts";
import type { Breaker } from "./breaker.ts";

/** A server that asks for a longer wait than this many seconds is treated as unavailable. */
export const LONGEST_WAIT = 60;

export interface Persistence {
  attempts: number;
  breaker: Breaker;
  /** Whether no later model could take the request. */
  lastResort(): boolean;
  onMiss(error: string, wait: number | undefined): void;
}

/** Tries one model until it answers, or until another try is pointless. Reports every miss. */
export async function withRetries(
  backend: Backend,
  attempt: Try,
  how: Persistence,
): Promise<Completion | Failure> {
  const { breaker } = how;
  for (let tries = 1; ; tries++) {
    const outcome = await whenAllowed(backend, attempt, how);
    if (outcome.kind === "completion") return outcome;
    const again =
      (outcome.fault === "passing" || outcome.fault === "throttled") &&
      tries < how.attempts &&
      breaker.held() <= LONGEST_WAIT &&
      !breaker.turnsAway(how.lastResort());
    const wait = again ? Math.max(backOff(tries, outcome), breaker.held()) : undefined;
    how.onMiss(outcome.error, wait);
    if (wait === undefined) return outcome;
    await sleep(wait, attempt.signal);
  }
}

async function whenAllowed(backend: Backend, attempt: Try, how: Persistence): Promise<Completion | Failure> {
  const { breaker } = how;
  const { signal } = attempt;
  for (;;) {
    signal.throwIfAborted();
    const held = breaker.held();
    if (held > LONGEST_WAIT) {
      return failure(
        "lasting",
        `not to be called for ${Math.ceil(held)} s more, after: ${breaker.lastError}`,
      );
    }
    if (breaker.probe && how.lastResort()) await abortable(breaker.probe, signal);
    else if (breaker.turnsAway(how.lastResort())) {
      return failure("lasting", `resting after repeated failures, the last being: ${breaker.lastError}`);
    } else if (held > 0) await sleep(held + Math.random() * 0.1, signal);
    else break;
  }
  const settle = breaker.admit();
  let outcome: Completion | Failure | undefined;
  try {
    const result = await backend(attempt);
    // What an abort did to the try says nothing about the model.
    signal.throwIfAborted();
    outcome = result;
    return result;
  } finally {
    settle(outcome);
  }
}

/** Returns the seconds to wait, 0.25 to 0.5 at first. They grow faster under throttling, which more calls only prolong. */
function backOff(tries: number, { fault }: Failure): number {
  const longest = Math.min(0.5 * (fault === "throttled" ? 4 : 2) ** (tries - 1), 30);
  return longest * (0.5 + Math.random() / 2);
}

export function sleep(seconds: number, signal: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout;
  const slept = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, seconds * 1000);
  });
  return abortable(slept, signal).finally(() => clearTimeout(timer));
}
