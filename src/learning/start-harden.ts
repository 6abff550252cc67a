import type { RunResult } from "../records/shown.ts";
import { dateIn } from "../runs/date.ts";
import { startAndExecute } from "../runs/execute.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { validSetup } from "../runtime/setup.ts";

export async function harden(runtime: Runtime): Promise<RunResult> {
  const setup = await validSetup(runtime);
  setup.modelsFor(setup.today.defaultAgent);
  return startAndExecute(setup, "", { kind: "harden", overrides: setup.overrides, date: dateIn(undefined) });
}
