// With `votes`, code takes the commonest level of each criterion.
import { checksOf } from "../../agent/answer.ts";
import type { Setting } from "../../agent/setting.ts";
import type { Task } from "../../agent/task.ts";
import { type Checking, prepareChecks } from "../../checks/run-checks.ts";
import { type Score, type Scorecard, totalled } from "../../checks/scorecard.ts";
import type { Rubric } from "../../harness/harness.ts";
import { print } from "../../harness/templates.ts";
import type { Scope } from "../../journal/scope.ts";
import { greatest, holdToChecks, vote } from "../voting.ts";
import { type Levels, meanLevels } from "./levels.ts";

/** Each vote is a separate task that must pass the stage's checks. The combined scorecard must pass them too. */
export async function scoreByVotes(
  scope: Scope,
  votes: Task[],
  rubric: Rubric,
  setting: Setting,
  checking: Checking,
): Promise<Scorecard> {
  const first = votes[0] as Task;
  await prepareChecks(scope, checksOf(first), checking);
  const card = await vote<Scorecard>(scope, votes, setting, (cards, weighed) =>
    countVotes(cards, rubric, weighed),
  );
  const failure = `Each vote passed the checks of the stage ${setting.stage}, but the scorecard made from them does not.`;
  await holdToChecks(scope, print(card), first, checking, failure);
  return card;
}

function countVotes(
  cards: Scorecard[],
  rubric: Rubric,
  weighed: Levels[],
): { answer: Scorecard; shares: Levels } {
  const scores: Scorecard["scores"] = {};
  const shares: Levels = {};
  for (const { id, levels } of rubric.criteria) {
    const byLevel = levels.map((level) =>
      cards.flatMap(({ scores }) => (scores[id]?.score === level ? scores[id] : [])),
    );
    // The levels are in rising order, so a tie goes to the lower.
    scores[id] = greatest(byLevel, (given) => given.length)[0] as Score;
    const votes = cards.map(({ scores }, at) => ({
      given: String(scores[id]?.score),
      shares: weighed[at]?.[id],
    }));
    shares[id] = meanLevels(levels.map(String), votes);
  }
  // Notes cannot be counted, and keeping every vote's would bury them. They come from the vote nearest the outcome.
  const agreement = (card: Scorecard): number =>
    rubric.criteria.filter(({ id }) => card.scores[id]?.score === scores[id]?.score).length;
  const { notes } = greatest(cards, agreement);
  return { answer: totalled(rubric, scores, notes), shares };
}
