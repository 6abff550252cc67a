// While an item waits for a blind check, a person is shown nothing that a model said of it, nor anything that follows
// from that, such as which stages ran. The CLI, the API and the reports all pass what they show through this file.
import { NO_SPEND } from "../agent/meter.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { noProgress } from "../stages/progress.ts";
import type { ItemResult, RunResult, Waiting } from "./shown.ts";
import type { StoredRun } from "./summary.ts";

export const WITHHELD = "It waits for a blind check, so its verdict is withheld until a person has decided.";

/** A verb that would show or use the verdict of a run that a person has named calls this first. */
export function requireShown({ withheld, summary }: StoredRun): void {
  if (withheld) throw new PitwallError(`${summary.subject?.key}: ${WITHHELD}`);
}

/** A failure is about a server or a file, but the reason for any other stop may repeat an answer. */
function errorOf({ status, error }: Pick<StoredRun, "status" | "error">): string | null {
  return status === "failed" ? error : null;
}

export function storedAsShown(run: StoredRun): StoredRun {
  if (!run.withheld) return run;
  const { subject, gaps } = run.summary;
  const summary = { subject, gaps, output: null, progress: noProgress(), flags: [], spend: NO_SPEND };
  return { ...run, summary, error: errorOf(run) };
}

export function itemAsShown<T extends Omit<ItemResult, "key">>(item: T): T {
  if (!item.withheld) return item;
  return {
    ...item,
    ...{
      output: null,
      stages: {},
      stage: null,
      pass: null,
      passes: {},
      artifacts: {},
      flags: [],
      followups: [],
    },
    ...{ disputed: false, findings: [], models: [], unpriced: [], usage: { input: 0, output: 0, usd: 0 } },
    error: errorOf(item),
    failedIf: undefined,
    ...("steps" in item && { steps: [] }),
    ...("timeline" in item && { timeline: [] }),
    ...("decisions" in item && { decisions: [] }),
  };
}

export function runAsShown<T extends RunResult>(run: T): T {
  return { ...itemAsShown(run), items: run.items.map(itemAsShown) };
}

/** A blind check has its item's origin as its id. It stands in the place of whatever else that item's run asks. */
export function checkOf({
  origin,
  id,
}: Pick<StoredRun, "origin" | "id">): Pick<Waiting, "id" | "kind" | "text" | "run"> {
  const text =
    "This item was drawn for a blind check. Read it and give your own verdict. You then see the model's.";
  return { id: origin, kind: "check", text, run: id };
}
