import { runAgent } from "../../agent/loop.ts";
import type { Setting } from "../../agent/setting.ts";
import { citeFor, citingOf } from "../../checks/citing.ts";
import type { Scorecard } from "../../checks/scorecard.ts";
import { plainDocument } from "../../documents/document.ts";
import type { Stage } from "../../harness/harness.ts";
import type { Scope } from "../../journal/scope.ts";
import { type InParts, partsIfLong } from "../long/room.ts";
import { pagesFor } from "../pages.ts";
import type { Reading } from "../reading.ts";
import { handedOn, instructionsOf } from "../stage-prompt.ts";
import { agentOf, checkingOf, type Work } from "../work.ts";
import { gatherEvidence } from "./gather.ts";
import { type Method, methodFor, profileFor, recordChoice, type Scored } from "./method.ts";
import { type Scorer, scorerOfPart, scoreTask } from "./score-task.ts";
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
  const document = work.item?.document ?? plainDocument("");
  const usual = methodFor(owes, agent, profile);
  const today: Scorer = {
    work,
    agent,
    rubric,
    method: usual,
    citing: citingOf(usual.cite, document),
    instructions: await instructionsOf(stage, work),
    handedOn: handedOn(stage, work, readings),
    checks: stage.checks,
    checking: checkingOf(stage, work, setting),
    attempts: stage.attempts,
    goesOnUnresolved: stage.goesOnUnresolved,
    returned: work.progress.returned[stage.name],
  };
  const bare = scoreTask(today, { spans: [], note: "" });
  const { long, ...method } = await recordChoice<Method & { long?: InParts }>(
    scope,
    { ...usual, long: await partsIfLong(document.text, today.citing.show(), bare, setting) },
    { kind: "together", cite: owes.cite ?? citeFor(profile) },
  );
  const citing = method.cite === usual.cite ? today.citing : citingOf(method.cite, document);
  const scorer = { ...today, method, citing };

  const view =
    long &&
    (await gatherEvidence(
      scope,
      document,
      long,
      (inner, part) => runAgent(inner, scoreTask(scorerOfPart(scorer), part), setting) as Promise<Scorecard>,
    ));
  const pages = await pagesFor(scope, stage, work, setting, !!long);
  if (votes === 1) return runAgent(scope, scoreTask(scorer, view, pages), setting);
  const temperature = profile.sampling.varied;
  const tasks = Array.from({ length: votes }, (_, draw) => ({
    ...scoreTask(scorer, view, pages),
    temperature,
    draw,
  }));
  return scoreByVotes(scope, tasks, rubric, setting, scorer.checking);
}
