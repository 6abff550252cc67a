import { resolve } from "node:path";
import { eventsTo } from "../runtime/events.ts";
import { harnessesIn } from "../runtime/harnesses.ts";
import { lifetimeUntil } from "../runtime/lifetime.ts";
import { mailKeeper } from "../runtime/mail-keeper.ts";
import { modelPool } from "../runtime/model-pool.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { storeKeeper } from "../runtime/store-keeper.ts";
import { toolboxOf } from "../runtime/toolbox.ts";
import { sweepPlaceholders } from "../tools/shell/placeholders.ts";
import { tracing } from "../traces/tracing.ts";
import type { HarnessOptions } from "./interface.ts";
import { KINDS } from "./kinds.ts";

/** The parts that a server or a worker may choose for itself. */
type Chosen = Partial<Pick<Runtime, "events" | "harnesses" | "store">>;

/** Puts a runtime together. Nothing is loaded or opened until a verb needs it. */
export function openRuntime(path: string, options: HarnessOptions, chosen: Chosen = {}): Runtime {
  const folder = resolve(path);
  const events = chosen.events ?? eventsTo(options.onEvent);
  const harnesses = chosen.harnesses ?? harnessesIn(folder, options.tools);
  const store = chosen.store ?? storeKeeper(folder, harnesses);
  const models = modelPool(folder, store, events);
  const toolbox = toolboxOf(folder, harnesses, options.tools, options.onSignIn);
  const mail = mailKeeper();
  const traces = tracing(events);
  sweepPlaceholders(folder);
  return {
    ...lifetimeUntil(async () => {
      for (const part of [traces, models, toolbox, mail, store]) await part.close();
    }),
    folder,
    given: { model: options.model, workspace: options.workspace },
    harnesses,
    store,
    modelPool: models,
    toolbox,
    mail,
    events,
    resultsOf: async (job) =>
      (await import("../results/typed-results.ts")).resultsOf({ harnesses, store }, job),
    kinds: KINDS,
    trace: traces.record,
    firesHooks: true,
    notifies: true,
  };
}
