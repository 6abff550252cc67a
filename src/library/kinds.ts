import { runTurn } from "../conversations/run-turn.ts";
import { FOR_EACH } from "../items/run-for-each.ts";
import { JOB, runStages } from "../jobs/run-stages.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** The kinds of run that a store can hold. The common ones are loaded at once, and the rest on first use. */
export const KINDS: Required<Omit<Runtime["kinds"], "examination">> = {
  ask: async () => ({ body: runTurn }),
  job: async () => JOB,
  item: async () => ({ body: runStages }),
  "for-each": async () => FOR_EACH,
  ruling: async () => ({ body: (await import("../inbox/run-ruling.ts")).runRuling }),
  harden: async () => ({ body: (await import("../learning/run-harden.ts")).runHarden }),
  calibrate: async () => ({ body: (await import("../learning/run-calibrate.ts")).runCalibrate }),
  optimize: async () => ({ body: (await import("../learning/run-optimize.ts")).runOptimize }),
  eval: async () => ({ body: (await import("../evals/run-eval.ts")).runEval }),
  monitor: async () => ({ body: (await import("../evals/run-monitor.ts")).runMonitor }),
  blame: async () => ({ body: (await import("../evals/run-blame.ts")).runBlame }),
  audit: async () => ({ body: (await import("../evals/run-audit.ts")).runAudit }),
};
