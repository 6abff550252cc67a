// An agent does each stage in a fresh context. It is given other stages' outputs, and never their reasoning.
import { TooLong } from "../agent/call-model.ts";
import { runAgent } from "../agent/loop.ts";
import type { Setting } from "../agent/setting.ts";
import type { Task } from "../agent/task.ts";
import { findingsContract, type Review } from "../checks/findings.ts";
import { jsonContract } from "../checks/json.ts";
import { describeRubric, type Scorecard } from "../checks/scorecard.ts";
import { partsOf } from "../documents/parts.ts";
import type { Owed, Stage } from "../harness/harness.ts";
import { render } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import type { Artifact } from "./artifact.ts";
import { saveReply, savingReply, takingFile } from "./deliver.ts";
import type { StageAnswer } from "./judgement.ts";
import { pagesFor } from "./pages.ts";
import { adviceOn } from "./read-tables.ts";
import type { Reading } from "./reading.ts";
import { gatherReads } from "./reads.ts";
import { quotedIfLong } from "./scoring/long-review.ts";
import { runScoreStage } from "./scoring/score-stage.ts";
import { shortReview } from "./scoring/short-review.ts";
import { writingShownFile } from "./shown-file.ts";
import {
  handedOn,
  instructionsOf,
  joinParagraphs,
  materialOf,
  type Paragraph,
  standingOf,
} from "./stage-prompt.ts";
import * as words from "./words.ts";
import { agentOf, authorOf, checkingOf, variablesOf, type Work } from "./work.ts";

const WRITING_TOOLS = ["Write", "Edit", "Bash"];

export async function runAgentStage(
  scope: Scope,
  stage: Stage,
  work: Work,
  setting: Setting,
  artifact?: Artifact,
): Promise<StageAnswer> {
  const readings = await gatherReads(scope, stage, work, setting);
  return runOnReadings(scope, stage, work, setting, readings, artifact).catch((error) => {
    const tables = readings.filter(({ table }) => table);
    throw error instanceof TooLong && tables.length > 0
      ? new Blocked(`${error.message} ${adviceOn(tables)}`)
      : error;
  });
}

async function runOnReadings(
  scope: Scope,
  stage: Stage,
  work: Work,
  setting: Setting,
  readings: Reading[],
  artifact?: Artifact,
): Promise<StageAnswer> {
  const { owes } = stage;
  if (owes.kind === "scorecard") return runScoreStage(scope, stage, owes, work, setting, readings);
  if (owes.kind === "fields")
    return (await import("./fields/fields-stage.ts")).runFieldsStage(
      scope,
      stage,
      owes,
      work,
      setting,
      readings,
    );
  const agent = agentOf(stage, setting);
  const reviewed = work.job.stages.find(({ name }) => owes.kind === "findings" && name === owes.of);
  const rubric = reviewed?.owes.kind === "scorecard" ? reviewed.owes.rubric : undefined;
  const contract = contractOf(owes);
  const returned = work.progress.returned[stage.name];
  const has = (tool: string): boolean =>
    (agent.tools?.includes(tool) ?? true) && !agent.withheld.includes(tool);
  const canWrite = WRITING_TOOLS.some(has);
  const isTested = [...agent.checks, ...stage.checks].some(({ kind }) => kind === "command");
  const pages = await pagesFor(scope, stage, work, setting);
  const before = [
    ...(await instructionsOf(stage, work)),
    reviewed && words.review(reviewed.name),
    ...(reviewed && rubric ? await aboutScoring(reviewed, work) : []),
    artifact && (canWrite ? words.writeTo(artifact) : !contract && words.replyIsSaved(artifact.path)),
    // When code builds the file from a review's findings, the agent is not asked for the headings.
    ...[...agent.checks, ...stage.checks]
      .filter(({ kind }) => kind !== "headings" || canWrite || !contract)
      .map(words.checkedFor),
  ];
  const after = [
    ...handedOn(stage, work, readings),
    returned && words.sentBack(returned.previous, returned.findings),
  ];
  const standing = standingOf(work, rubric && describeRubric(rubric));
  const card = reviewed && rubric && (work.progress.outputs[reviewed.name] as Scorecard | null);
  const bare = (): Task => ({
    agent,
    standing,
    contract,
    prompt: partsOf(joinParagraphs([...before, ...materialOf(work, ""), ...after])),
  });
  const material = (card && (await quotedIfLong(card, bare(), work, setting))) || materialOf(work);
  const prompt = joinParagraphs([...before, ...material, pages.note, ...after]);

  const checking = checkingOf(stage, work, setting);
  const task: Task = {
    contract,
    temperature: rubric || owes.kind === "json" ? 0 : undefined,
    agent,
    attempts: stage.attempts,
    goesOnUnresolved: stage.goesOnUnresolved,
    checks: stage.checks,
    checking,
    deliver:
      artifact &&
      (canWrite
        ? takingFile(stage, artifact, setting)
        : savingReply(stage, artifact, setting, { checking, isSentBack: !!returned })),
    respond:
      artifact && isTested && has("Write") && !contract
        ? writingShownFile(artifact, setting.workspace)
        : undefined,
    standing,
    prompt: partsOf(prompt || words.BEGIN, pages.pictures),
    ...(reviewed && (await shortReview(scope, [reviewed, stage], work, setting, { readings, material }))),
  };
  const output = await runAgent(scope, task, setting);
  if (artifact?.append && !canWrite) {
    const text = typeof output === "string" ? output : words.findingsAsFile(output as Review);
    const refusal = await saveReply(scope, artifact, text, authorOf(stage, setting));
    if (refusal) throw new Blocked(refusal);
  }
  return { output };
}

function contractOf(owes: Owed): Task["contract"] {
  if (owes.kind === "json") return jsonContract(owes.schema);
  return owes.kind === "findings" ? findingsContract : undefined;
}

/** Without these paragraphs, a reviewer objects to what the scorer was told to do, and looks for the quotes again. */
async function aboutScoring(scored: Stage, work: Work): Promise<Paragraph[]> {
  const asked = await render(scored.instructions, variablesOf(work));
  return [words.scorerWasAsked(asked.trim()), words.QUOTES_ARE_FOUND];
}
