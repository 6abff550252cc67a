import { casesOf } from "../evals/cases.ts";
import type { StagedCase } from "../evals/evaluate.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import type { Scope } from "../journal/scope.ts";
import type { Draft } from "../proposals/proposal.ts";
import type { Summary } from "../records/summary.ts";
import { LOOKED_AT } from "../rehearsal/past.ts";
import { castOf, withRehearser } from "../rehearsal/with-rehearser.ts";
import { proposerFor } from "../runs/proposer-for.ts";
import type { Kind, RunContext } from "../runtime/runtime.ts";
import { doneRuns } from "../store/runs.ts";
import { FEWEST_CASES, type OptimizeReport, optimize, type Tuning } from "./optimize.ts";
import { type Tunable, tunablesIn } from "./tunable.ts";

export const runOptimize: Kind<"optimize">["body"] = (scope, context) =>
  proposeRewrite(scope, context, context.input.request);

export async function proposeRewrite(
  scope: Scope,
  context: RunContext,
  request: Tuning,
  replaces?: Draft["replaces"],
): Promise<OptimizeReport> {
  const { harness, lease } = context;
  const cases = await casesOf(scope, context, request);
  const passages = passagesFor(harness, cases);
  const seenBefore = await scope.step("seen", { effect: "none" }, async () => {
    const earlier = await doneRuns<Summary>(context.database, "optimize", request.job, LOOKED_AT);
    return [...new Set(earlier.flatMap(({ summary }) => (summary.output as OptimizeReport).seen.cases))];
  });
  const proposer = await proposerFor(context, lease);
  return withRehearser(scope, context, cases[0]?.job, (rehearser) =>
    optimize(scope, {
      setting: context,
      rehearser,
      proposer,
      request,
      cases,
      passages,
      seenBefore,
      replaces,
    }),
  );
}

/** Leaves out the passages of other jobs and of uninvolved agents, since these cases cannot test a change there. */
export function passagesFor(harness: LoadedHarness, cases: StagedCase[]): Tunable[] {
  if (cases.length < FEWEST_CASES)
    throw new PitwallError(
      `It needs ${FEWEST_CASES} cases or more, half of them to choose on, and there are ${cases.length}. Add some.`,
    );
  const cast = new Set(cases.flatMap(({ scene }) => castOf(harness, scene)));
  const job = cases[0]?.job?.name;
  const idle = [
    ...[...harness.agents.values()].flatMap((agent) => (cast.has(agent) ? [] : agent.at.file)),
    ...[...harness.jobs.keys()].flatMap((name) =>
      name === job ? [] : [`jobs/${name}.md`, `knowledge/jobs/${name}.md`],
    ),
  ];
  const found = tunablesIn(
    Object.fromEntries(Object.entries(harness.files).filter(([file]) => !idle.includes(file))),
  );
  if (!found.ok) throw new PitwallError(found.problem);
  if (found.value.length > 0) return found.value;
  throw new PitwallError(
    "No text that these cases use is marked. Put <!-- tune --> and <!-- /tune --> around what may be rewritten.",
  );
}
