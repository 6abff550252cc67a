import { messageOf } from "../../journal/stops.ts";
import { type Fetching, modelFile } from "./model-file.ts";
import { loadRuntime } from "./runtime.ts";

/** It runs on a laptop with no graphics card. docs/measurements.md says how far its judgement can be trusted. */
export const EMBEDDED_MODEL = "local/hf:ibm-granite/granite-3.3-2b-instruct:Q4_K";

/** Release 0.1.0 embedded this one, which is too small to judge anything. */
export const FORMER_EMBEDDED_MODEL = "local/hf:HuggingFaceTB/SmolLM2-135M-Instruct";

/** Does what the first call would have to: downloads and converts. Throws only the signal's reason. */
export async function prepareLocalModel(
  name: string,
  options: Fetching,
): Promise<{ ok: true } | { ok: false; problem: string }> {
  try {
    await loadRuntime();
    await modelFile(name, options);
    return { ok: true };
  } catch (error) {
    options.signal?.throwIfAborted();
    return { ok: false, problem: messageOf(error) };
  }
}
