import { runTurn } from "../conversations/run-turn.ts";
import { forEachKind } from "../items/run-for-each.ts";
import { refuseIfOutdated } from "../items/withdraw.ts";
import { JOB, runStages } from "../jobs/run-stages.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** The kinds of run that a store can hold. The common ones are loaded at once, and the rest on first use. */
export const KINDS: Required<Omit<Runtime["kinds"], "examination">> = {
  ask: async () => ({ body: runTurn }),
  job: async () => JOB,
  item: async () => ({
    body: (scope, context) => refuseIfOutdated(context).then(() => runStages(scope, context)),
  }),
  "for-each": async () => forEachKind([]),
  ruling: async () => ({ body: (await import("../inbox/run-ruling.ts")).runRuling }),
  harden: async () => ({ body: (await import("../learning/run-harden.ts")).runHarden }),
  async calibrate() {
    const { proposeRule } = await import("../learning/calibrate.ts");
    return { body: (scope, context) => proposeRule(scope, context, context.input.request) };
  },
  async optimize() {
    const { proposeRewrite } = await import("../learning/optimize.ts");
    return { body: (scope, context) => proposeRewrite(scope, context, context.input.request) };
  },
  new: async () => ({ body: (await import("../drafting/propose-job.ts")).proposeJob }),
  preview: async () => ({ body: (await import("../learning/preview.ts")).runPreview }),
  eval: async () => ({ body: (await import("../evals/evaluate.ts")).runEval }),
  monitor: async () => ({ body: (await import("../evals/monitor.ts")).runMonitor }),
  blame: async () => ({ body: (await import("../evals/blame.ts")).runBlame }),
  agreement: async () => ({ body: (await import("../agreement/run-agreement.ts")).runAgreement }),
  audit: async () => ({ body: (await import("../evals/audit.ts")).runAudit }),
};
