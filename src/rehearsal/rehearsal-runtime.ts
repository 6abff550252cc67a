import type { LoadedFolder } from "../harness/load-folder.ts";
import type { Events } from "../runtime/events.ts";
import { lifetimeUntil } from "../runtime/lifetime.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { storeKeeper } from "../runtime/store-keeper.ts";
import type { Folders } from "./copies.ts";
import type { StandIns } from "./stand-in.ts";

export interface RehearsalParts {
  copy: Folders;
  /** The harness to rehearse, which `confine` has made safe, with the real folder's .env. */
  loaded: Pick<LoadedFolder, "harness" | "env">;
  model: string | undefined;
  standIns: StandIns;
  events: Events;
}

/** This runtime has a copied folder and a store in memory. It shares the real models, tools and results, and notifies nobody. */
export function rehearsalRuntime(
  real: Runtime,
  { copy, loaded, model, standIns, events }: RehearsalParts,
): Runtime {
  const store = storeKeeper(copy.harness, ":memory:");
  const today = { ...loaded, problems: [], hasChanged: () => false };
  return {
    ...lifetimeUntil(store.close),
    folder: copy.harness,
    given: { model, workspace: copy.workspace },
    harnesses: { ...real.harnesses, today: async () => today, version: async () => today.harness },
    store,
    modelPool: real.modelPool,
    toolbox: { ...real.toolbox, standIn: (tool) => standIns.standIn(tool) },
    mail: {
      client: () => Promise.reject(new Error("A rehearsal reaches no mail server.")),
      close: async () => {},
    },
    events,
    resultsOf: real.resultsOf,
    kinds: real.kinds,
    firesHooks: false,
    notifies: false,
  };
}
