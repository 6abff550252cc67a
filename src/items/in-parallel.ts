/** After an error no more work is begun, and what has begun comes to its end. */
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
