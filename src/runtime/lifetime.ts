import { setMaxListeners } from "node:events";
import { PitwallError } from "../harness/pitwall-error.ts";

export interface Abortable {
  /** Aborting this interrupts the call's run, which can be resumed. The harness and its other calls go on. */
  signal?: AbortSignal;
}

export interface Lifetime {
  /** This signal is aborted when the runtime starts to close. */
  signal: AbortSignal;
  /** Every verb runs through this function, so that `close` can wait for it. */
  call<T>(verb: () => Promise<T>): Promise<T>;
  /** Stops the active runs with this reason, waits for them, and frees what the runtime holds. */
  close(reason?: Error): Promise<void>;
}

export function lifetimeUntil(free: () => Promise<void>): Lifetime {
  const closing = new AbortController();
  const calls = new Set<Promise<unknown>>();
  let closed: Promise<void> | undefined;
  setMaxListeners(0, closing.signal);
  return {
    signal: closing.signal,
    async call(verb) {
      if (closing.signal.aborted) throw new PitwallError("This harness has been closed. Open it again.");
      const call = verb();
      calls.add(call);
      return call.finally(() => calls.delete(call));
    },
    close(reason = new Error("It was interrupted. What it had done is kept, and it can be resumed.")) {
      closing.abort(reason);
      closed ??= Promise.allSettled(calls).then(free);
      return closed;
    },
  };
}
