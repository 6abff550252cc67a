// The threads that do the heavy work on pictures. Pages take turns at them, first come, first served.
import { once } from "node:events";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { Refusal } from "../limits.ts";
import type { Reply, Tasks } from "./worker.ts";

/** Runs one of the tasks of worker.ts. Its arguments and its result are copied. */
export type Thread = <Name extends keyof Tasks>(
  name: Name,
  ...input: Parameters<Tasks[Name]>
) => Promise<Awaited<ReturnType<Tasks[Name]>>>;

/** The thread crashed, or was stopped for taking too long. The next turn gets a new one. */
export class ThreadFailure extends Error {}

/** Half of the cores are left for all else, and each thread takes a few hundred MB. */
export const THREADS: number = Math.min(Math.ceil(availableParallelism() / 2), 4);
/** WebAssembly's memory never shrinks, so only the end of a thread gives it back. */
const IDLE_MS = 5000;
const TASK_MS = 5 * 60_000;

interface Seat {
  worker?: Worker;
  idle?: NodeJS.Timeout;
}

const free: Seat[] = Array.from({ length: THREADS }, () => ({}));
const waiting = new Set<(seat: Seat) => void>();

/** Waits for a thread, and keeps it while `work` runs. Once `signal` is aborted, this throws its reason. */
export async function inTurn<T>(
  signal: AbortSignal | undefined,
  work: (thread: Thread) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const seat = free.pop() ?? (await nextFree(signal));
  clearTimeout(seat.idle);
  try {
    return await work(((name, ...input) => runTask(seat, { name, input }, signal)) as Thread);
  } finally {
    const [next] = waiting;
    if (next) next(seat);
    else {
      seat.idle = setTimeout(() => dismiss(seat), IDLE_MS).unref();
      free.push(seat);
    }
  }
}

function nextFree(signal: AbortSignal | undefined): Promise<Seat> {
  return new Promise((resolve, reject) => {
    const leave = (): void => {
      waiting.delete(take);
      reject(signal?.reason);
    };
    const take = (seat: Seat): void => {
      waiting.delete(take);
      signal?.removeEventListener("abort", leave);
      resolve(seat);
    };
    waiting.add(take);
    signal?.addEventListener("abort", leave, { once: true });
  });
}

async function runTask(seat: Seat, task: object, signal: AbortSignal | undefined): Promise<unknown> {
  signal?.throwIfAborted();
  seat.worker ??= start();
  const { worker } = seat;
  const stop = new AbortController();
  const stopFor = (cause: string) => () => stop.abort(new Error(cause));
  const [onEnd, onAbort] = [stopFor("The thread ended."), stopFor("The task was cancelled.")];
  // This timer is also what keeps the process alive during a task.
  const timer = setTimeout(stopFor(`It took over ${TASK_MS / 60_000} minutes.`), TASK_MS);
  worker.on("exit", onEnd);
  signal?.addEventListener("abort", onAbort);
  let reply: Reply;
  try {
    worker.postMessage(task);
    [reply] = await once(worker, "message", { signal: stop.signal });
  } catch (error) {
    dismiss(seat);
    signal?.throwIfAborted();
    throw new ThreadFailure((stop.signal.reason ?? error).message);
  } finally {
    clearTimeout(timer);
    worker.off("exit", onEnd).unref();
    signal?.removeEventListener("abort", onAbort);
  }
  if ("refusal" in reply) throw new Refusal(reply.refusal);
  return reply.value;
}

function start(): Worker {
  // The build puts the program in dist/recognition, beside both the library and the CLI. Node cannot run its source.
  const program = (extension: string): string =>
    fileURLToPath(new URL(`../recognition/worker.${extension}`, import.meta.url));
  // The flags of the user's own program, such as --input-type, may not suit this one.
  const options = { execArgv: [] };
  const worker = import.meta.url.endsWith(".ts")
    ? new Worker(
        "const [jiti, file] = require('node:worker_threads').workerData; require(jiti).createJiti(file).import(file)",
        {
          ...options,
          eval: true,
          workerData: [createRequire(import.meta.url).resolve("jiti"), program("ts")],
        },
      )
    : new Worker(program("js"), options);
  // An error during a task is that task's failure. One that comes later must not end the process.
  return worker.on("error", () => {});
}

function dismiss(seat: Seat): void {
  void seat.worker?.terminate();
  seat.worker = undefined;
}
