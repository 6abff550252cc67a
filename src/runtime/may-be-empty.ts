import type { LoadedFolder } from "../harness/load-folder.ts";
import type { Runtime } from "./runtime.ts";

/** To this runtime, a folder with no harness is a valid harness with nothing in it. Only a draft of `new` needs that. */
export function mayBeEmpty(runtime: Runtime): Runtime {
  const { harnesses } = runtime;
  async function today(): Promise<LoadedFolder> {
    const loaded = await harnesses.today();
    return loaded.isEmpty ? { ...loaded, problems: [] } : loaded;
  }
  return { ...runtime, harnesses: { ...harnesses, today } };
}
