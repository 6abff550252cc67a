// What `agreement` says to a person, in the terminal and in the console alike. The console bundles this file.
import { FEWEST_DECISIONS } from "../trust/threshold.ts";
import { describeWithdrawal } from "../trust/words.ts";
import type { AgreementReport } from "./report.ts";

const percent = (share: number): string => `${Math.round(share * 100)}%`;
const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Returns how often it was right, and then what is sure or why nothing is. */
export function headlineOf(report: AgreementReport): string {
  const { decided, agreed, interval } = report;
  const matched =
    decided === 0
      ? "There is no blind decision to hold its verdicts against yet."
      : `Of ${decided} that you decided blind, it matched ${agreed}. Over all results, it probably matches from ${percent(interval.low)} to ${percent(interval.high)}.`;
  return `${matched} ${promiseOf(report)}`;
}

function promiseOf({ agree, sure, needed, stages, decided }: AgreementReport): string {
  if (agree === null)
    return 'To have it learn which results are sure, turn on blind checks in the job\'s form, or add "trust: { agree: 90%, check: 10% }" to its file.';
  const promised = `${Number((agree * 100).toFixed(2))}%`;
  if (stages.some(({ threshold }) => threshold !== null))
    return `It is sure of ${percent(sure)} of results, and at least ${promised} of those should match.`;
  if (needed !== null)
    return `Nothing is sure yet. To promise ${promised}, it needs about ${counted(needed, "more blind decision")}${decided < FEWEST_DECISIONS ? ", if nearly all of them match" : ""}.`;
  if (stages[0]?.decided === 0)
    return 'Nothing can be sure, because its verdicts have no confidence. The model gives no probabilities, so give the stage "votes: 5".';
  if (decided < FEWEST_DECISIONS)
    return `Nothing is sure yet. So few decisions cannot show whether it will ever be able to promise ${promised}.`;
  return `Nothing is sure. Even its most confident verdicts have not matched often enough to promise ${promised}, and more decisions like these would not change that.`;
}

export function warningsOf({ stages }: AgreementReport): string[] {
  return stages.flatMap(({ stage, withdrawn }) =>
    withdrawn
      ? `The threshold of the stage ${stage} was withdrawn on ${withdrawn.at.slice(0, 10)}. ${describeWithdrawal(withdrawn)}`
      : [],
  );
}

/** Returns a sentence for each sort of decision that does not count, and for the checks that wait. */
export function remarksOf({ sighted, outdated, fitted, waiting }: AgreementReport): string[] {
  return [
    waiting > 0 && `The inbox has ${counted(waiting, "blind check")}.`,
    sighted.decided > 0 &&
      `Of ${sighted.decided} that you decided in sight of the verdict, it matched ${sighted.agreed}. Those do not count towards the threshold, since people tend to follow a verdict that they see.`,
    outdated > 0 &&
      `The rubric, the prompt or the model has changed since ${counted(outdated, "blind decision")}. Rehearse those items to make them count again.`,
    fitted > 0 &&
      `A correction was fitted to ${counted(fitted, "blind decision")}, and a decision that was used for that cannot also vouch for the result.`,
  ].filter((remark) => remark !== false);
}
