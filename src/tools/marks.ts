// What a result must be labelled with. A mark is a step, so it is found again after any replay.
import { valuesOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";

const MARK_STEP = "mark";

export type Mark =
  /** A `flag` rule matched. `on` is "reply", a file or a tool. */
  | { kind: "flag"; rule: string; on: string }
  /** A part of the work was left out, as when an optional check could not run. */
  | { kind: "gap"; text: string }
  /** An `assert` failed, and the stage went on. */
  | { kind: "dispute"; text: string }
  /** A check failed that had failed before the run. */
  | { kind: "old-failure"; command: string; text: string };

export async function leaveMark(scope: Scope, mark: Mark): Promise<void> {
  await scope.step("mark", { effect: "none", tag: MARK_STEP }, () => mark);
}

export function marksIn<Kind extends Mark["kind"]>(scope: Scope, kind: Kind): (Mark & { kind: Kind })[] {
  return valuesOf<Mark>(scope.history(), MARK_STEP).filter(
    (mark): mark is Mark & { kind: Kind } => mark.kind === kind,
  );
}
