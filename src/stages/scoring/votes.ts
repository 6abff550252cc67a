// With `votes`, the agent answers several times, each time in a fresh context, and code takes the commonest level.
import { checksOf } from "../../agent/answer.ts";
import { runAgent } from "../../agent/loop.ts";
import type { Setting } from "../../agent/setting.ts";
import type { Task } from "../../agent/task.ts";
import { type Checking, prepareChecks, runChecks } from "../../checks/run-checks.ts";
import { type Score, type Scorecard, totalled } from "../../checks/scorecard.ts";
import type { Rubric } from "../../harness/harness.ts";
import { print } from "../../harness/templates.ts";
import type { Scope } from "../../journal/scope.ts";
import { Blocked } from "../../journal/stops.ts";
import { type Levels, levelsOfVotes, meanLevels, recordLevels } from "./levels.ts";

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
  const cards = await scope.all(
    "votes",
    votes.map((task) => (inner: Scope) => runAgent(inner, task, setting) as Promise<Scorecard>),
  );
  const { card, shares } = countVotes(cards, rubric, levelsOfVotes(scope, votes.length));
  await recordLevels(scope, Object.entries(shares));
  await holdToChecks(
    scope,
    card,
    first,
    checking,
    (problems) =>
      `Each vote passed the checks of the stage ${setting.stage}, but the scorecard made from them does not. ${problems}`,
  );
  return card;
}

/** Code has made this scorecard, so there is no agent to send it back to. The task's checks must have been prepared. */
export async function holdToChecks(
  scope: Scope,
  card: Scorecard,
  task: Task,
  checking: Checking,
  describe: (problems: string) => string,
): Promise<void> {
  const lenient = { ...checking, isLenient: task.goesOnUnresolved };
  const problems = await runChecks(scope, checksOf(task), print(card), lenient);
  if (problems.length > 0) throw new Blocked(describe(problems.join(" ")));
}

function countVotes(
  cards: Scorecard[],
  rubric: Rubric,
  weighed: Levels[],
): { card: Scorecard; shares: Levels } {
  const scores: Scorecard["scores"] = {};
  const shares: Levels = {};
  for (const { id, levels } of rubric.criteria) {
    const byLevel = levels.map((level) =>
      cards.flatMap(({ scores }) => (scores[id]?.score === level ? scores[id] : [])),
    );
    // The levels are in rising order, so a tie goes to the lower.
    scores[id] = byLevel.reduce((most, given) => (given.length > most.length ? given : most))[0] as Score;
    const votes = cards.map(({ scores }, vote) => ({
      given: String(scores[id]?.score),
      shares: weighed[vote]?.[id],
    }));
    shares[id] = meanLevels(levels.map(String), votes);
  }
  // Notes cannot be counted, and keeping every vote's would bury them. They come from the vote nearest the outcome.
  const agreement = (card: Scorecard): number =>
    rubric.criteria.filter(({ id }) => card.scores[id]?.score === scores[id]?.score).length;
  const { notes } = cards.reduce((best, card) => (agreement(card) > agreement(best) ? card : best));
  return { card: totalled(rubric, scores, notes), shares };
}
