const SIGNALS = ["SIGINT", "SIGTERM"] as const;

type Handler = (signal: NodeJS.Signals) => unknown;

/** Sets the handler of the next signal. Passing undefined restores the usual one. */
export type OnInterrupt = (handler: Handler | undefined) => void;

/** A handler takes one signal, and a second ends the process at once. */
export function catchInterrupts(usual: Handler): OnInterrupt {
  let next: Handler | undefined = usual;
  // This listener stays registered, because the library for local models ends the process if its own is the only one.
  function listener(signal: NodeJS.Signals): void {
    const handler = next;
    next = undefined;
    if (handler) return void handler(signal);
    process.off(signal, listener).kill(process.pid, signal);
  }
  for (const signal of SIGNALS) process.on(signal, listener);
  return (handler) => {
    next = handler ?? usual;
  };
}
