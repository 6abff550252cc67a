/** After an error no new work starts. The work that has started finishes before the error is thrown. */
export async function inParallel<T>(
  inputs: T[],
  width: number,
  work: (input: T) => Promise<void>,
): Promise<void> {
  let next = 0;
  const lanes = Array.from({ length: Math.min(width, inputs.length) }, async () => {
    try {
      while (next < inputs.length) await work(inputs[next++] as T);
    } finally {
      next = inputs.length;
    }
  });
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
}
