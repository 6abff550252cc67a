// Several stages of a job may have a choice. This file says in which order they count as its verdict.
import type { Job, Stage } from "./harness.ts";

/** The first stage that has a choice gives the verdict. Beside a rubric's verdict, a choice in `fields` is only a fact. */
export function byPrecedence({ stages }: Job): Stage[] {
  const isJudged = stages.some(({ owes }) => owes.kind === "scorecard" && owes.rubric.verdicts.length > 0);
  const rank = ({ owes }: Stage): number => Number(isJudged && owes.kind === "fields");
  return stages.toSorted((a, b) => rank(a) - rank(b));
}
