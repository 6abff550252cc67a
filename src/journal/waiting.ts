/** The longest delay of a timer, in milliseconds. Node fires a timer with a longer delay at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;

/** Stops waiting when the signal fires, and throws its reason. The work itself goes on. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
