import { posix } from "node:path";
import { helpersOf } from "../agent/helpers.ts";
import { runAgent } from "../agent/loop.ts";
import type { Setting } from "../agent/setting.ts";
import { checkBindings } from "../agent/toolbelt.ts";
import { prepareChecks, runChecks } from "../checks/run-checks.ts";
import { isMap, parseObject } from "../documents/json.ts";
import type { Doer, Stage } from "../harness/harness.ts";
import { evaluateAll, print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { type Attempted, callTool, TOOL_STEP } from "../tools/call-tool.ts";
import { write } from "../tools/files/write.ts";
import { marksIn } from "../tools/marks.ts";
import { runOwnCommand } from "../tools/own-command.ts";
import type { Call } from "../tools/vet-call.ts";
import { runAgentStage } from "./agent-stage.ts";
import { type Decided, runApprovalStage } from "./approval-stage.ts";
import {
  type Artifact,
  closeArtifact,
  editedArtifacts,
  grantsOf,
  openArtifact,
  stampOf,
  takeArtifact,
} from "./artifact.ts";
import type { StageAnswer } from "./judgement.ts";
import { judge } from "./judgement.ts";
import type { Judgement, RecordedCall } from "./progress.ts";
import { authorOf, checkingOf, variablesOf, type Work } from "./work.ts";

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

/** Runs a command or a tool call that the author wrote. No agent is there to fix a failure, so a failure blocks. */
async function runOwnStage(
  scope: Scope,
  stage: Stage,
  work: Work,
  setting: Setting,
  artifact?: Artifact,
): Promise<unknown> {
  const checking = checkingOf(stage, work, setting);
  await prepareChecks(scope, stage.checks, checking);
  const { doer } = stage;
  const stamp = artifact && (await stampOf(scope, artifact, setting.workspace));
  const result =
    doer.kind === "run"
      ? await command(scope, stage, doer, work, setting)
      : doer.kind === "tool"
        ? await call(scope, stage, doer, work, setting)
        : null;
  // A command or a call that is run again may rightly write the same text, and then Write leaves the file untouched.
  const isWritten = ({ tool, args }: RecordedCall): boolean =>
    tool === write.name && isMap(args) && posix.normalize(String(args.file_path)) === artifact?.path;
  const isRewritten =
    artifact?.append === false &&
    ((await stampOf(scope, artifact, setting.workspace)) !== stamp || callsIn(scope).some(isWritten));
  const delivered = artifact
    ? await takeArtifact(scope, isRewritten ? { ...artifact, before: null } : artifact, setting.workspace)
    : { ok: true as const, value: result };
  const problems = delivered.ok
    ? await runChecks(scope, stage.checks, print(delivered.value), {
        ...checking,
        isLenient: stage.goesOnUnresolved,
      })
    : delivered.problems;
  if (!delivered.ok || problems.length > 0) throw failure(stage, problems.join(" "));
  return delivered.value;
}

async function command(
  scope: Scope,
  stage: Stage,
  doer: Doer & { kind: "run" },
  work: Work,
  setting: Setting,
): Promise<string> {
  const request = {
    template: doer.command,
    variables: variablesOf(work),
    effect: "once",
    seconds: doer.timeout,
  } as const;
  const ran = await runOwnCommand(scope, authorOf(stage, setting), request);
  if (ran.kind === "not-run" || ran.code !== 0)
    throw failure(stage, ran.kind === "ran" ? ran.output : ran.cause);
  return ran.stdout.trim();
}

async function call(
  scope: Scope,
  stage: Stage,
  doer: Doer & { kind: "tool" },
  work: Work,
  setting: Setting,
): Promise<unknown> {
  const { plainAgent } = setting.harness;
  const { delegate } = helpersOf(runAgent, setting, plainAgent);
  const tools = await setting.tools([doer.tool], delegate, scope.signal);
  checkBindings(plainAgent, tools);
  const args = JSON.stringify(await evaluateAll(doer.args, doer.at, variablesOf(work)));
  const author = { ...authorOf(stage, setting), tools };
  const { text, failed, value } = await callTool(scope, { tool: doer.tool, args }, author);
  if (failed) throw failure(stage, text);
  return value ?? text;
}

function failure({ name }: Stage, cause: string): Blocked {
  return new Blocked(
    `The stage ${name} did not pass. ${cause.length > 2000 ? `… ${cause.slice(-2000)}` : cause}`,
  );
}

/** Reads the calls from the journal, so that an answer can show its queries without taking a model's word for them. */
function callsIn(scope: Scope): RecordedCall[] {
  return [...scope.history()].flatMap((entry) => {
    if (entry.type !== "result" || entry.data.tag !== TOOL_STEP) return [];
    const [{ tool, args }, attempted] = [entry.data.input as Call, entry.data.value as Attempted];
    if (attempted.kind !== "ended") return [];
    return {
      tool,
      args: { query: args, ...parseObject(args) },
      result: attempted.text,
      failed: attempted.failed,
    };
  });
}
