// Whether this machine has the disk and the memory for a model. Both are asked before its weights are downloaded.
import { statfs } from "node:fs/promises";
import { totalmem } from "node:os";
import { loadRuntime } from "./runtime.ts";

/** Besides its weights, a model needs room for a window of some thousand tokens, and Node needs its own. */
const WORKING_MEMORY = 1e9;

export function describeBytes(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.ceil(bytes / 1e6)} MB`;
}

export async function requireDisk(model: string, folder: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  if (bavail * bsize >= bytes) return;
  throw new Error(
    `${model} needs ${describeBytes(bytes)} of free disk to be downloaded, and there is ${describeBytes(bavail * bsize)}. ` +
      "Free some space, or set XDG_CACHE_HOME to a folder on another disk.",
  );
}

/** It goes by all of the memory, since what is free changes by the minute, and macOS reports little as free. */
export async function requireMemory(model: string, weights: number): Promise<void> {
  const { llama } = await loadRuntime();
  const graphics = llama.gpu ? (await llama.getVramState()).total : 0;
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY) + graphics;
  if (memory >= weights + WORKING_MEMORY) return;
  throw new Error(
    `${model} needs about ${describeBytes(weights + WORKING_MEMORY)} of memory, and this machine has ${describeBytes(memory)}. ` +
      "Name a smaller model, or one that runs elsewhere.",
  );
}
