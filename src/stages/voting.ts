// With `votes`, an agent answers several times, each time in a fresh context. This is what a rubric and `fields` share of that.
import { checksOf } from "../agent/answer.ts";
import { runAgent } from "../agent/loop.ts";
import type { Setting } from "../agent/setting.ts";
import type { Task } from "../agent/task.ts";
import { type Checking, runChecks } from "../checks/run-checks.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { type Levels, levelsIn, recordLevels } from "./scoring/levels.ts";

/**
 * Runs the tasks side by side, and returns the one answer that `count` makes of theirs. `count` is also given the
 * probabilities that each vote came with, and the shares that it returns are recorded.
 */
export async function vote<Answer>(
  scope: Scope,
  tasks: Task[],
  setting: Setting,
  count: (answers: Answer[], weighed: Levels[]) => { answer: Answer; shares: Levels },
): Promise<Answer> {
  const answers = await scope.all(
    "votes",
    tasks.map((task) => (inner: Scope) => runAgent(inner, task, setting) as Promise<Answer>),
  );
  const entries = [...scope.history()];
  const weighed = tasks.map((_, at) =>
    levelsIn(entries.filter(({ path }) => path.includes(`/votes/${at}/`))),
  );
  const { answer, shares } = count(answers, weighed);
  await recordLevels(scope, Object.entries(shares));
  return answer;
}

/** Returns the one that measures most, and the first of them on a tie. `all` must not be empty. */
export function greatest<T>(all: T[], measure: (one: T) => number): T {
  return all.reduce((best, one) => (measure(one) > measure(best) ? one : best));
}

/**
 * Blocks the run if an answer that code has put together fails the task's checks, since there is no agent to send it
 * back to. The checks must have been prepared.
 */
export async function holdToChecks(
  scope: Scope,
  text: string,
  task: Task,
  checking: Checking,
  failure: string,
): Promise<void> {
  const lenient = { ...checking, isLenient: task.goesOnUnresolved };
  const problems = await runChecks(scope, checksOf(task), text, lenient);
  if (problems.length > 0) throw new Blocked(`${failure} ${problems.join(" ")}`);
}
