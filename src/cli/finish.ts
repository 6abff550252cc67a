// When a run stops, this puts its questions to the person at the terminal, prints its result, and sets the exit code.
import type { EvalReport } from "../evals/evaluate.ts";
import type { Harness } from "../library/interface.ts";
import type { RunResult } from "../records/shown.ts";
import { runAsShown } from "../records/withheld.ts";
import { describeEnd, describeOutput } from "./describe-run.ts";
import { describeWaiting } from "./describe-waiting.ts";
import { type Flags, print, type Session, withHarness } from "./session.ts";
import { note, paragraphs } from "./terminal.ts";

const EXIT: Record<RunResult["status"], number> = {
  done: 0,
  failed: 1,
  cancelled: 1,
  running: 3,
  waiting: 3,
  blocked: 4,
};

/** A gate that has failed stays failed whatever becomes of the other items, so its code goes first. */
export function exitCodeOf({ status, failedIf }: RunResult): number {
  return failedIf ? 5 : EXIT[status];
}

/** Runs a command whose verb starts or continues a run. */
export function runVerb(flags: Flags, verb: (harness: Harness) => Promise<RunResult>): Promise<void> {
  return withHarness(flags, async (session) => finish(flags, session, await verb(session.harness)));
}

export async function finish(flags: Flags, session: Session, reached: RunResult): Promise<void> {
  const { progress, command, isAttended } = session;
  const spot = isAttended && reached.waiting.length > 0 ? await import("./on-the-spot.ts") : undefined;
  const whole = (await spot?.decideOnTheSpot(session, reached)) ?? reached;
  const result = runAsShown(whole);
  progress.pause();
  const belowMin = result.kind === "eval" && (result.output as EvalReport | null)?.belowMin;
  process.exitCode = belowMin ? 1 : exitCodeOf(whole);
  const hasOutput = result.status === "done" && result.output !== null;
  print(flags, whole, () => {
    if (hasOutput) return progress.hasShownReply(result.run) ? "" : describeOutput(result);
    if (result.status === "done" && result.kind === "for-each" && result.items.length === 0)
      return "Nothing is new. To take each item anew, add --again.";
    return paragraphs([
      describeWaiting(result.waiting, command),
      result.items.length > 0 && describeEnd(result, command),
    ]);
  });
  if (
    result.items.length === 0 &&
    (result.status !== "done" || result.degraded || Object.keys(result.stages).length > 0)
  ) {
    note(describeEnd(result, command), hasOutput ? "dim" : undefined);
  }
  if (result.models.some((model) => model.startsWith("script/"))) {
    note("Scripted demo: these replies came from a file. They are not a model's work.", "yellow");
  }
  // Proposals come after the output that they are about, and go to stderr so that a pipe gets the output alone.
  const proposals = result.waiting.filter(({ kind }) => kind === "proposal");
  if (isAttended && proposals.length > 0)
    await (await import("./on-the-spot.ts")).decideEach(session, proposals);
  else if (hasOutput && !flags.json) note(describeWaiting(proposals, command));
}
