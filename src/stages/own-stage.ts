// This file carries out a stage with `run` or `tool`.
import { posix } from "node:path";
import { helpersOf } from "../agent/helpers.ts";
import { runAgent } from "../agent/loop.ts";
import type { Setting } from "../agent/setting.ts";
import { checkBindings } from "../agent/toolbelt.ts";
import { prepareChecks, runChecks } from "../checks/run-checks.ts";
import { isMap } from "../documents/json.ts";
import type { Doer, Stage } from "../harness/harness.ts";
import { evaluateAll, print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { callTool } from "../tools/call-tool.ts";
import { write } from "../tools/files/write.ts";
import { runOwnCommand } from "../tools/own-command.ts";
import { type Artifact, stampOf, takeArtifact } from "./artifact.ts";
import { callsIn } from "./calls.ts";
import type { RecordedCall } from "./progress.ts";
import { authorOf, checkingOf, variablesOf, type Work } from "./work.ts";

/** Runs a command or a tool call that the author wrote. No agent is there to fix a failure, so a failure blocks. */
export async function runOwnStage(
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
