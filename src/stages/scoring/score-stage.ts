import { runAgent } from "../../agent/loop.ts";
import type { Setting } from "../../agent/setting.ts";
import type { Task } from "../../agent/task.ts";
import { citeFor, citingOf } from "../../checks/citing.ts";
import { asAnswered, describeRubric, type Scorecard, scorecardContract } from "../../checks/scorecard.ts";
import { plainDocument } from "../../documents/document.ts";
import { partsOf } from "../../documents/parts.ts";
import type { Stage } from "../../harness/harness.ts";
import type { Scope } from "../../journal/scope.ts";
import type { Reading } from "../reads.ts";
import { handedOn, instructionsOf, joinParagraphs, materialOf, standingOf } from "../stage-prompt.ts";
import * as words from "../words.ts";
import { agentOf, checkingOf, type Work } from "../work.ts";
import { scoreEach } from "./each.ts";
import { type Method, methodFor, profileFor, recordChoice, type Scored } from "./method.ts";
import { scoreByVotes } from "./votes.ts";

export async function runScoreStage(
  scope: Scope,
  stage: Stage,
  owes: Scored,
  work: Work,
  setting: Setting,
  readings: Reading[],
): Promise<unknown> {
  const { rubric, votes } = owes;
  const agent = agentOf(stage, setting);
  const profile = await profileFor(agent, setting);
  const method = await recordChoice<Method>(scope, methodFor(owes, agent, profile), {
    kind: "together",
    cite: owes.cite ?? citeFor(profile),
  });
  const document = work.item?.document ?? plainDocument("");
  const citing = citingOf(method.cite, document);
  const contract = scorecardContract(rubric, citing);
  const returned = work.progress.returned[stage.name];
  const previous = returned?.previous as Scorecard | null | undefined;
  const checking = checkingOf(stage, work, setting);
  const prompt = [
    ...(await instructionsOf(stage, work)),
    ...[...agent.checks, ...stage.checks].filter(({ kind }) => kind !== "headings").map(words.checkedFor),
    ...materialOf(work, citing.shown),
    ...handedOn(stage, work, readings),
  ];
  const common = { attempts: stage.attempts, checks: stage.checks, checking, temperature: 0 };

  function taskOf(): Task {
    if (method.kind === "together") {
      const sentBack = returned && words.sentBack(previous && asAnswered(previous), returned.findings);
      const standing = standingOf(work, describeRubric(rubric));
      return { ...common, agent, contract, standing, prompt: partsOf(joinParagraphs([...prompt, sentBack])) };
    }
    const draft = previous ? asAnswered(previous, citing.field) : undefined;
    const sentBack = returned && { findings: returned.findings, draft };
    return {
      ...common,
      agent: { ...agent, tools: [] },
      contract: { ...contract, guide: "" },
      standing: standingOf(work, rubric.introduction),
      prompt: partsOf(joinParagraphs(prompt)),
      respond: scoreEach({ rubric, method, citing, document, sentBack }),
    };
  }

  if (votes === 1) return runAgent(scope, taskOf(), setting);
  const temperature = profile.sampling.varied;
  const tasks = Array.from({ length: votes }, (_, vote) => ({ ...taskOf(), temperature, draw: vote }));
  return scoreByVotes(scope, tasks, rubric, setting, checking);
}
