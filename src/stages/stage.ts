import type { Setting } from "../agent/setting.ts";
import type { Stage } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { marksIn } from "../tools/marks.ts";
import { runAgentStage } from "./agent-stage.ts";
import { type Decided, runApprovalStage } from "./approval-stage.ts";
import { closeArtifact, editedArtifacts, grantsOf, openArtifact } from "./artifact.ts";
import { callsIn } from "./calls.ts";
import { judge, type StageAnswer } from "./judgement.ts";
import { runOwnStage } from "./own-stage.ts";
import type { Judgement, RecordedCall } from "./progress.ts";
import type { Work } from "./work.ts";

export type StageOutcome =
  | Decided
  | {
      kind: "done";
      output: unknown;
      artifact?: { path: string; text?: string };
      calls: RecordedCall[];
      oldFailures: string[];
      gaps: string[];
      /** The failed assertions with which the stage went on. A run that release 0.1.0 began has no such list. */
      disputes?: string[];
      judgement?: Judgement;
      uncorrected?: StageAnswer["uncorrected"];
    };

export async function settingOf(stage: Stage, work: Work, outer: Setting): Promise<Setting> {
  return {
    ...outer,
    stage: stage.name,
    isSandboxed: stage.isSandboxed,
    granted: await grantsOf(stage, work, outer.workspace),
  };
}

export async function runStage(
  scope: Scope,
  stage: Stage,
  work: Work,
  outer: Setting,
): Promise<StageOutcome> {
  const { doer } = stage;
  const artifact = await openArtifact(scope, stage, work, outer);
  const setting = await settingOf(stage, work, outer);
  if (doer.kind === "approval") return runApprovalStage(scope, stage, doer, work, setting);
  const answer =
    doer.kind === "agent"
      ? await runAgentStage(scope, stage, work, setting, artifact)
      : { output: await runOwnStage(scope, stage, work, setting, artifact) };
  const judged = await judge(scope, stage, answer, work, setting);
  await refuseUnconfinedEdits(scope, work, setting);
  return {
    kind: "done",
    ...answer,
    ...judged,
    artifact: artifact && (await closeArtifact(scope, stage, artifact, setting)),
    calls: callsIn(scope).filter(({ tool }) => tool === "Search" || tool === "Sql"),
    oldFailures: [
      ...new Map(marksIn(scope, "old-failure").map(({ command, text }) => [command, text])).values(),
    ].filter(Boolean),
    gaps: [...new Set(marksIn(scope, "gap").map(({ text }) => text))],
    disputes: [...new Set(marksIn(scope, "dispute").map(({ text }) => text))],
  };
}

/** No rule confines a server or an unsandboxed command, so its edit to an artifact must not pass for a person's. */
async function refuseUnconfinedEdits(scope: Scope, { progress }: Work, setting: Setting): Promise<void> {
  const isSandboxed = setting.isSandboxed && setting.harness.sandbox !== "off";
  const isUnconfined = ({ tool }: RecordedCall): boolean =>
    tool.startsWith("mcp__") || (tool === "Bash" && !isSandboxed);
  const unconfined = callsIn(scope).find(isUnconfined);
  const edited = unconfined ? await editedArtifacts(scope, progress, setting.workspace) : [];
  if (edited.length > 0)
    throw new Blocked(
      `${edited.join(", ")}, which another stage wrote, changed while the stage ${setting.stage} used ${unconfined?.tool} outside the sandbox. Undo that change unless it is yours.`,
    );
}
