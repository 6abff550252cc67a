import { folderOf, stagedCases } from "../evals/cases.ts";
import { type Measured, measure, setupToMeasure } from "../evals/measure.ts";
import { REPEATS } from "../evals/start.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { OptimizeReport, Tuning } from "./optimize.ts";
import { passagesFor } from "./run-optimize.ts";

const ROUNDS = 3;

export interface OptimizeOptions {
  rounds?: number;
  repeats?: number;
  budget?: { tokens?: number; usd?: number };
}

export async function startOptimize(
  runtime: Runtime,
  name: string,
  options: OptimizeOptions,
): Promise<Measured<OptimizeReport>> {
  const setup = await setupToMeasure(runtime, "optimize");
  const { repeats = REPEATS, rounds = ROUNDS, budget = {} } = options;
  const request: Tuning = { job: folderOf(setup.today, name), repeats, rounds, budget };
  passagesFor(setup.today, await stagedCases(setup, setup.today, request));
  return measure(setup, request.job, { kind: "optimize", request });
}
