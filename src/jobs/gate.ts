// A gate is a job's `fail-if`. It is worked out once, when a run has passed its last stage.
import { workOut } from "../harness/assertion.ts";
import type { Template } from "../harness/templates.ts";
import { Blocked } from "../journal/stops.ts";
import { produceOf } from "../records/results.ts";
import type { Summary } from "../records/summary.ts";
import { variablesOf, type Work } from "../stages/work.ts";

/** Returns the expression if it holds. A gate that cannot be worked out has not been passed, so it blocks the run. */
export async function failedIf(
  expression: Template,
  work: Work,
  summary: Summary,
  output: unknown,
): Promise<string | undefined> {
  const { text, file, line } = expression;
  const { disputed, degraded } = produceOf(summary);
  const blocked = (why: string): Blocked =>
    new Blocked(`${file}:${line}: "fail-if" cannot be worked out. ${why}`);
  const holds = await workOut(expression, { ...variablesOf(work), output, disputed, degraded }).catch(
    (error: Error) => {
      throw blocked(error.message);
    },
  );
  if (holds === undefined)
    throw blocked(
      `One of its values is empty. To let that pass, write it as in "x != nil and x > 1": ${text}`,
    );
  return holds ? text : undefined;
}
