// Each run listens to its runtime's signal. So a call with a signal of its own gets a runtime that has both.

import { setMaxListeners } from "node:events";
import { isMap } from "../documents/json.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Harness } from "./interface.ts";

type Verbs = Record<string, (...args: unknown[]) => Promise<unknown>>;

/** Node may collect a timeout's signal if only `AbortSignal.any` refers to it, so this keeps each given one alive. */
const sources = new WeakMap<AbortSignal, AbortSignal>();

/** Returns the runtime's verbs, each of which also takes `signal` among the options in its last argument. */
export function withSignals(runtime: Runtime, verbsOf: (runtime: Runtime) => Harness): Harness {
  const verbs = (of: Runtime): Verbs => verbsOf(of) as unknown as Verbs;
  const wrapped = Object.entries(verbs(runtime)).map(([name, verb]) => [
    name,
    async (...args: unknown[]) => {
      const last = args.at(-1);
      if (!isMap(last) || !("signal" in last)) return verb(...args);
      const { signal, ...options } = last;
      return verbs(listeningTo(signal, runtime))[name]?.(...args.slice(0, -1), options);
    },
  ]);
  return Object.fromEntries(wrapped);
}

function listeningTo(given: unknown, runtime: Runtime): Runtime {
  if (given === undefined) return runtime;
  if (!(given instanceof AbortSignal)) throw new PitwallError("The option signal must be an AbortSignal.");
  given.throwIfAborted();
  const signal = AbortSignal.any([runtime.signal, given]);
  setMaxListeners(0, signal);
  sources.set(signal, given);
  return { ...runtime, signal };
}
