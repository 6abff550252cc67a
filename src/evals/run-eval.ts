import type { LoadedHarness } from "../harness/harness.ts";
import { type Ablation, ablationsOf } from "../rehearsal/ablation.ts";
import { castOf, withRehearser } from "../rehearsal/with-rehearser.ts";
import type { Kind } from "../runtime/runtime.ts";
import { casesOf } from "./cases.ts";
import { evaluate, type StagedCase } from "./evaluate.ts";

export const runEval: Kind<"eval">["body"] = async (scope, context) => {
  const { harness, input } = context;
  const { ablate, ...request } = input.request;
  const cases = await casesOf(scope, context, request);
  const [job, ...others] = new Set(cases.map((one) => one.job));
  const parts = ablate ? partsMet(harness, cases) : undefined;
  return withRehearser(scope, context, others.length === 0 ? job : undefined, (rehearser) =>
    evaluate(scope, { ...request, rehearser, cases, parts, today: { version: harness.version } }),
  );
};

function partsMet(harness: LoadedHarness, all: StagedCase[]): { part: Ablation; cases: StagedCase[] }[] {
  const met = new Map<string, { part: Ablation; cases: StagedCase[] }>();
  for (const one of all) {
    for (const part of ablationsOf(harness, one.job, castOf(harness, one.scene))) {
      // Two jobs may each have a reviewer with the same name.
      const key = JSON.stringify([part, part.kind === "reviewer" && one.job?.name]);
      const entry = met.get(key) ?? { part, cases: [] };
      met.set(key, entry);
      entry.cases.push(one);
    }
  }
  return [...met.values()];
}
