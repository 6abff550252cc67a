/** A task that has not failed for this long is forgotten. It is longer than the longest pause of a watch. */
const REMEMBERED_MS = 60 * 60_000;

/** Remembers the last error of each task, so that one which comes in every round is reported once. */
export class Repeats {
  /** The entries are in the order in which they last failed. */
  readonly #errors = new Map<string, { error: string; at: number }>();

  get size(): number {
    return this.#errors.size;
  }

  /** Records a failure, and returns whether it only repeats the task's last one. */
  isRepeat(task: string, error: string): boolean {
    for (const [other, { at }] of this.#errors) {
      if (Date.now() - at < REMEMBERED_MS) break;
      this.#errors.delete(other);
    }
    const isRepeat = this.#errors.get(task)?.error === error;
    this.#errors.delete(task);
    this.#errors.set(task, { error, at: Date.now() });
    return isRepeat;
  }

  forget(task: string): void {
    this.#errors.delete(task);
  }
}
