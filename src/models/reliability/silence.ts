export const DEFAULT_TIMEOUT = 120;

import { LONGEST_TIMER } from "../../journal/waiting.ts";

export interface Silence {
  /** Fires with the outer signal, after too long a silence, or at `end`. */
  signal: AbortSignal;
  timedOut(): boolean;
  /** Notes a sign of life, so that the time starts again. */
  heard(): void;
  /** Stops watching. Unless the reply `isWhole`, this also aborts what is still under way. */
  end(isWhole?: boolean): void;
}

export function watchSilence(seconds: number, outer: AbortSignal | undefined): Silence {
  const controller = new AbortController();
  const abort = () => controller.abort(outer?.reason);
  let timedOut = false;
  const timer = setTimeout(
    () => {
      timedOut = true;
      controller.abort();
    },
    Math.min(seconds * 1000, LONGEST_TIMER),
  );
  if (outer?.aborted) abort();
  outer?.addEventListener("abort", abort);
  return {
    signal: controller.signal,
    timedOut: () => timedOut,
    heard() {
      if (!controller.signal.aborted) timer.refresh();
    },
    end(isWhole) {
      clearTimeout(timer);
      outer?.removeEventListener("abort", abort);
      if (!isWhole) controller.abort();
    },
  };
}
