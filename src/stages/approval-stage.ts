// Only a person can pass an approval stage, because the answer comes only from the questions in the store.
import type { Setting } from "../agent/setting.ts";
import type { Doer, Stage } from "../harness/harness.ts";
import { render } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { hashOf } from "../store/ids.ts";
import { editedArtifacts } from "./artifact.ts";
import { openFindings, type Progress } from "./progress.ts";
import type { Reading } from "./reading.ts";
import { gatherReads } from "./reads.ts";
import { variablesOf, type Work } from "./work.ts";

type Shown = Progress["shown"][string];

const CHANGED = "This was approved before. What it showed has changed since, so that approval lapsed.";

export type Decided =
  | { kind: "approved"; output: { approved: true; note: string; by: string; at: string }; shown: Shown }
  | { kind: "rejected"; by: string; note: string; to: string | undefined }
  /** An artifact, or something that the approval showed, changed while the approval was waiting. Release 0.1.0 did not record what. */
  | { kind: "lapsed"; by?: string; changed?: string[] };

export async function runApprovalStage(
  scope: Scope,
  stage: Stage,
  doer: Doer & { kind: "approval" },
  work: Work,
  setting: Setting,
): Promise<Decided> {
  const { job, progress } = work;
  const variables = variablesOf(work);
  const gather = (): Promise<Reading[]> => gatherReads(scope, stage, work, setting);
  const readings = await gather();
  const warnings = [
    ...lapseOf(stage, progress),
    ...openFindings(progress).map((finding) => `Disputed: ${finding}`),
    ...Object.values(progress.oldFailures).flat().map(describeOldFailure),
    ...Object.values(progress.gaps)
      .flat()
      .map((gap) => `Degraded: ${gap}`),
  ];
  const parts = [
    (await render(doer.question, variables)) + (work.item ? ` (${work.item.key})` : ""),
    await render(stage.instructions, variables),
    warnings.join("\n"),
    ...readings.map(({ name, text }) => `=== ${name} ===\n${text}`),
  ];
  const text = parts.flatMap((part) => part.trim() || []).join("\n\n");
  const stages = job.stages.slice(0, job.stages.indexOf(stage)).map(({ name }) => name);
  const { decision, to, by, at, ...answer } = await scope.ask("approval", { kind: "approval", text, stages });
  const note = answer.text;
  if (decision !== "approved") return { kind: "rejected", by, note, to: to ?? doer.backTo };

  const edited = await editedArtifacts(scope, progress, setting.workspace);
  const changed = edited.length > 0 ? edited : differing(readings, await gather());
  if (changed.length > 0) return { kind: "lapsed", by, changed };
  return { kind: "approved", output: { approved: true, note, by, at }, shown: hashesOf(readings) };
}

function lapseOf({ name }: Stage, { lapse, shown }: Progress): string[] {
  if (lapse?.stage !== name) return shown[name] ? [CHANGED] : [];
  return [
    `${lapse.by} approved this, but ${lapse.changed.join(", ")} had changed since it was shown, so that approval lapsed.`,
  ];
}

/** A person needs only the check's present output, which is indented so that it stands apart. */
function describeOldFailure(failure: string): string {
  const [sentence, ...rest] = failure.split("\nBefore:");
  const output = rest.join("\nBefore:").split("\nNow:\n").at(-1) ?? "";
  return `${sentence} It now gives:\n\n${output.replace(/^/gm, "    ")}\n`;
}

/** Returns the names of the readings that are not the same in both lists. */
function differing(before: Reading[], now: Reading[]): string[] {
  const missingFrom = (others: Reading[], readings: Reading[]): string[] =>
    readings.flatMap((reading, index) =>
      JSON.stringify(reading, SHOWN) === JSON.stringify(others[index], SHOWN) ? [] : reading.name,
    );
  return [...new Set([...missingFrom(now, before), ...missingFrom(before, now)])];
}

/** Returns the first approval stage that showed something other than what a later stage would now act on. */
export async function lapsedApproval(scope: Scope, work: Work, setting: Setting): Promise<Stage | undefined> {
  for (const [stage, then] of givenApprovals(work)) {
    const now = await shownNow(scope, stage, work, setting);
    if (now.outputs !== then.outputs || now.files !== then.files) return stage;
  }
  return undefined;
}

/** Counts the changes that a later stage makes to the files as approved, so that they do not make an approval lapse. */
export async function extendApprovals(scope: Scope, work: Work, setting: Setting): Promise<void> {
  for (const [stage, then] of givenApprovals(work))
    then.files = (await shownNow(scope, stage, work, setting)).files;
}

function givenApprovals({ job, progress }: Work): [Stage, Shown][] {
  return job.stages.flatMap((stage): [Stage, Shown][] => {
    const shown = progress.shown[stage.name];
    return shown && stage.doer.kind === "approval" ? [[stage, shown]] : [];
  });
}

async function shownNow(scope: Scope, stage: Stage, work: Work, setting: Setting): Promise<Shown> {
  const readings: Reading[] = [];
  for (const read of stage.reads) {
    // A later stage may have moved a file away.
    const found = await gatherReads(scope, { ...stage, reads: [read] }, work, setting).catch((error) => {
      if (error instanceof Blocked && read.kind === "file") return [];
      throw error;
    });
    readings.push(...found);
  }
  return hashesOf(readings);
}

/** A run that an earlier release began has readings with only these keys. */
const SHOWN = ["kind", "name", "text"];

function hashesOf(readings: Reading[]): Shown {
  const hash = (isOutput: boolean): string =>
    hashOf(
      JSON.stringify(
        readings.filter(({ kind }) => (kind === "output") === isOutput),
        SHOWN,
      ),
    );
  return { outputs: hash(true), files: hash(false) };
}
