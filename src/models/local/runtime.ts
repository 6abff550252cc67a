// node-llama-cpp is an optional peer of several hundred megabytes: this is the only place that loads it.
import { createRequire } from "node:module";
import type { Llama } from "node-llama-cpp";
import { messageOf } from "../../journal/stops.ts";

const INSTALL = "npm install node-llama-cpp@3.21.1";

export interface LlamaRuntime {
  library: typeof import("node-llama-cpp");
  llama: Llama;
}

/** The native addon belongs to the process, so every harness in it shares one. */
let started: Promise<LlamaRuntime> | undefined;

/** Looks for the package without loading it. */
export function missingRuntime(): string | undefined {
  try {
    createRequire(import.meta.url).resolve("node-llama-cpp");
    return undefined;
  } catch {
    return `Local models need node-llama-cpp. Install it beside Pitwall with \`${INSTALL}\` (add -g if Pitwall is global).`;
  }
}

/** Throws an error that says what to do. */
export function loadRuntime(): Promise<LlamaRuntime> {
  started ??= start().catch((error) => {
    started = undefined;
    const advice = `Install it again with \`${INSTALL}\`, or serve the model with Ollama.`;
    throw new Error(missingRuntime() ?? `node-llama-cpp does not load here (${messageOf(error)}). ${advice}`);
  });
  return started;
}

async function start(): Promise<LlamaRuntime> {
  const library = await import("node-llama-cpp");
  const llama = await library.getLlama({
    build: "never",
    progressLogs: false,
    logLevel: library.LlamaLogLevel.disabled,
  });
  return { library, llama };
}
