// Here a small model reviews its own scorecard. Such a model spends most of its time reading, so the request starts as
// the scorer's did, up to the end of the item, and can be cached. The reviewer's own instructions follow.
import { answerByQuestions } from "../../agent/question.ts";
import type { Respond } from "../../agent/respond.ts";
import type { Setting } from "../../agent/setting.ts";
import type { Task } from "../../agent/task.ts";
import { agentPrompt, systemPrompt } from "../../agent/words.ts";
import { findingsContract } from "../../checks/findings.ts";
import type { Scorecard } from "../../checks/scorecard.ts";
import { partsOf } from "../../documents/parts.ts";
import type { Stage } from "../../harness/harness.ts";
import { render } from "../../harness/templates.ts";
import type { Scope } from "../../journal/scope.ts";
import type { Reading } from "../reading.ts";
import type { Paragraph } from "../stage-prompt.ts";
import { handedOn, instructionsOf, joinParagraphs, standingOf } from "../stage-prompt.ts";
import { QUOTES_ARE_FOUND } from "../words.ts";
import { agentOf, variablesOf, type Work } from "../work.ts";
import { methodFor, profileFor, recordChoice } from "./method.ts";
import * as words from "./words.ts";

/** Returns the parts of the review's task that differ, or undefined if an ordinary review is needed. */
export async function shortReview(
  scope: Scope,
  [scored, stage]: [scored: Stage, review: Stage],
  work: Work,
  setting: Setting,
  { readings, material }: { readings: Reading[]; material: Paragraph[] },
): Promise<Partial<Task> | undefined> {
  const { owes } = scored;
  const card = work.progress.outputs[scored.name] as Scorecard | null;
  if (owes.kind !== "scorecard" || !card || stage.writes || stage.seesPages) return undefined;
  const [scorer, reviewer] = [agentOf(scored, setting), agentOf(stage, setting)];
  const [first, second] = [scorer, reviewer].map((agent) => setting.modelsFor(agent)[0]?.model);
  const method = methodFor(owes, scorer, await profileFor(scorer, setting));
  const isShort = method.kind === "short" && first === second && !reviewer.tools?.length;
  if (!(await recordChoice(scope, isShort, false))) return undefined;

  const shown = readings.map((reading) =>
    reading.kind === "output" && reading.name === scored.name
      ? { ...reading, text: words.scorecard(card) }
      : reading,
  );
  return {
    agent: { ...reviewer, tools: [] },
    system: systemPrompt(setting, scorer, standingOf(work, owes.rubric.introduction)),
    prompt: partsOf(
      joinParagraphs([
        ...(await instructionsOf(scored, work)),
        ...material,
        words.NOW_REVIEW,
        ...agentPrompt(setting, reviewer),
        await render(stage.instructions, variablesOf(work)),
        ...handedOn(stage, work, shown),
        QUOTES_ARE_FOUND,
      ]),
    ),
    respond: askWhetherFirst,
  };
}

/** A small model that is asked for findings always finds some. So it is first asked whether there are any. */
const askWhetherFirst: Respond = (scope, dialogue, objections) =>
  answerByQuestions(scope, dialogue, "findings", async (inner, asker) => {
    const picked =
      objections.length === 0 &&
      (await asker.pick(inner, asker.task, words.IS_ANYTHING_WRONG, [words.YES, words.NO]));
    if (picked && picked.word === words.NO) return { findings: [] };
    const opening = { ...asker.task, text: words.withObjections(asker.task.text, objections) };
    return asker.json(inner, opening, findingsContract.guide, findingsContract.schema);
  });
