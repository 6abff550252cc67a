import { runAgent } from "../../agent/loop.ts";
import type { Setting } from "../../agent/setting.ts";
import { citeFor, citingOf } from "../../checks/citing.ts";
import type { Scorecard } from "../../checks/scorecard.ts";
import { plainDocument } from "../../documents/document.ts";
import type { Stage } from "../../harness/harness.ts";
import { print } from "../../harness/templates.ts";
import type { Scope } from "../../journal/scope.ts";
import { modelsIn, type StageAnswer } from "../judgement.ts";
import { ofTheWhole } from "../long/parts.ts";
import { type InParts, partsIfLong } from "../long/room.ts";
import { pagesFor } from "../pages.ts";
import type { Reading } from "../reading.ts";
import { handedOn, instructionsOf } from "../stage-prompt.ts";
import { holdToChecks } from "../voting.ts";
import { agentOf, checkingOf, type Work } from "../work.ts";
import { withConfidence } from "./confidence.ts";
import { correctCard, type Uncorrected } from "./corrections.ts";
import { gatherEvidence } from "./gather.ts";
import { levelsIn } from "./levels.ts";
import { type Method, methodFor, profileFor, recordChoice, type Scored } from "./method.ts";
import { type Scorer, scorerOfPart, scoreTask } from "./score-task.ts";
import { scoreByVotes } from "./votes.ts";

const BEGUN_OTHERWISE =
  "An item was begun for a model of another size, or before its model's size was known. It is scored in the way " +
  "that was chosen then, which is not how a new item is scored. To score it anew, run the job with --again.";

export async function runScoreStage(
  scope: Scope,
  stage: Stage,
  owes: Scored,
  work: Work,
  setting: Setting,
  readings: Reading[],
): Promise<StageAnswer> {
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
  if (method.kind !== usual.kind) setting.tell({ type: "notice", text: BEGUN_OTHERWISE });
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
  const task = scoreTask(scorer, view, pages);
  const temperature = profile.sampling.varied;
  const draws = Array.from({ length: votes }, (_, draw) => ({
    ...scoreTask(scorer, view, pages),
    temperature,
    draw,
  }));
  const given =
    votes === 1
      ? ((await runAgent(scope, task, setting)) as Scorecard)
      : await scoreByVotes(scope, draws, rubric, setting, scorer.checking);

  const scores = uncorrected(scope, given, scorer, stage);
  const { card, levels } = correctCard(given, rubric, scores, modelsIn(scope.history()));
  if (rubric.criteria.some(({ id }) => card.scores[id]?.score !== given.scores[id]?.score))
    await holdToChecks(
      scope,
      print(card),
      task,
      scorer.checking,
      `The model's scores passed the checks of the stage ${stage.name}, but the rubric's correction of them does not.`,
    );
  const saysMore = rubric.corrections || Object.keys(levels).length > 0;
  return { output: withConfidence(card, rubric, levels), uncorrected: saysMore ? scores : undefined };
}

/** With `scoring: each`, a later pass asks only about the disputed criteria, so the others are as they were. */
function uncorrected(
  scope: Scope,
  card: Scorecard,
  { method, work, returned }: Scorer,
  stage: Stage,
): Record<string, Uncorrected> {
  const levels = levelsIn(ofTheWhole(scope.history()));
  const earlier = method.kind === "together" ? undefined : work.progress.uncorrected?.[stage.name];
  const previous = returned?.previous as Scorecard | null | undefined;
  const answers = Object.entries(card.scores).map(([id, { score, quotes, reason }]) => {
    const before = previous?.scores[id];
    const kept =
      !levels[id] && before?.score === score && before.reason === reason ? earlier?.[id] : undefined;
    const canRise = quotes.length > 0 || (method.kind === "short" && !!levels[id]);
    return [id, kept ?? { given: score, shares: levels[id], canRise }];
  });
  return Object.fromEntries(answers);
}
