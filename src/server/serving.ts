// A server's runtime keeps the last good harness in use, and lets a run go on after its caller has left.

import { AsyncLocalStorage } from "node:async_hooks";
import { resolve } from "node:path";
import type { LoadedFolder } from "../harness/load-folder.ts";
import { describeProblem, errorsIn, type Problem } from "../harness/problems.ts";
import { messageOf } from "../journal/stops.ts";
import type { HarnessOptions } from "../library/interface.ts";
import { openRuntime } from "../library/open-runtime.ts";
import type { RunResult } from "../records/shown.ts";
import { resultOf } from "../runs/result-of.ts";
import { type Events, eventsTo, type HarnessEvent } from "../runtime/events.ts";
import { type Harnesses, harnessesIn } from "../runtime/harnesses.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { Suspended } from "../store/lease.ts";

export interface Serving extends Runtime {
  listeners: Set<(event: HarnessEvent) => void>;
  /** Returns the errors that keep the current files from being used. */
  errors(): Problem[];
  /** Returns the verb's run as soon as it has begun, and lets the run go on in the background. */
  detach(verb: () => Promise<RunResult>): Promise<RunResult>;
}

export function openServing(folder: string, options: HarnessOptions): Serving {
  const listeners = new Set(options.onEvent && [options.onEvent]);
  const callers = new AsyncLocalStorage<(run: string) => void>();
  const events: Events = {
    ...eventsTo((event) => {
      for (const listener of listeners) listener(event);
    }),
    began: (run) => callers.getStore()?.(run),
  };
  const harnesses = keepingLastGood(harnessesIn(resolve(folder), options.tools), events);
  const runtime = openRuntime(folder, options, { events, harnesses });
  return {
    ...runtime,
    listeners,
    errors: harnesses.errors,
    // Active runs are suspended and not failed, so the next server resumes them.
    close: () => runtime.close(new Suspended()),
    detach: (verb) =>
      new Promise((done, reject) => {
        let begun: string | undefined;
        const began = (run: string): void => {
          if (begun === undefined) done(resultOf(runtime, run));
          begun ??= run;
        };
        callers.run(began, verb).then(done, (error) => {
          if (begun === undefined) reject(error);
          else if (!runtime.signal.aborted) events.notice(messageOf(error), begun);
        });
      }),
  };
}

function keepingLastGood(inFolder: Harnesses, { notice }: Events): Harnesses & Pick<Serving, "errors"> {
  let [good, seen]: (LoadedFolder | undefined)[] = [];
  const errors = (): Problem[] => errorsIn(seen?.problems ?? []);
  return {
    ...inFolder,
    errors,
    async today() {
      const loaded = await inFolder.today();
      if (loaded === seen) return good ?? loaded;
      seen = loaded;
      const faults = errors().map(describeProblem);
      if (good && faults.length > 0)
        notice(["The harness has errors, so the last good one stays in use:", ...faults].join("\n"));
      else if (good) notice(`The harness has changed. Version ${loaded.harness.version} is in use.`);
      if (faults.length === 0) good = loaded;
      // A new key takes effect even while another file has an error.
      else if (good && !errors().some(({ file }) => file === ".env")) good = { ...good, env: loaded.env };
      return good ?? loaded;
    },
  };
}
