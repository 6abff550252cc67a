// A gate is a job's `fail-if`. It is worked out once, when a run has passed its last stage.
import { assertingEngine } from "../harness/assertion.ts";
import { Absent, isTrue } from "../harness/exact-liquid.ts";
import type { Template } from "../harness/templates.ts";
import { Blocked } from "../journal/stops.ts";
import { produceOf } from "../records/results.ts";
import type { Summary } from "../records/summary.ts";
import { variablesOf, type Work } from "../stages/work.ts";

/** Returns the expression if it holds. A gate that cannot be worked out has not been passed, so it blocks the run. */
export async function failedIf(
  { text, file, line }: Template,
  work: Work,
  summary: Summary,
  output: unknown,
): Promise<string | undefined> {
  const { disputed, degraded } = produceOf(summary);
  const blocked = (why: string): Blocked =>
    new Blocked(`${file}:${line}: "fail-if" cannot be worked out. ${why}`);
  const value = await (await assertingEngine())
    .evalValue(text, { ...variablesOf(work), output, disputed, degraded })
    .catch((error: Error) => {
      throw blocked(`${error.message.replace(/, line:.*/s, "")}.`);
    });
  if (value instanceof Absent || value === undefined)
    throw blocked(
      `One of its values is empty. To let that pass, write it as in "x != nil and x > 1": ${text}`,
    );
  return isTrue(value) ? text : undefined;
}
