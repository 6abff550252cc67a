// A threshold is kept from one look to the next. More decisions can lower it, and can withdraw it if they contradict it.
import {
  type Case,
  FEWEST_DECISIONS,
  MOST_LEARNED_FROM,
  startsOf,
  type Terms,
  thresholdOf,
} from "./threshold.ts";

/** The watch looks for a change that makes the odds of a mismatch this many times what was promised. */
const WORSE = 3;
/** It withdraws the threshold when the latest checks are this many times likelier with that change than without. */
const ALARM = 200;

export interface DatedCase extends Case {
  /** When it was decided, in ISO 8601. */
  at: string;
}

/** What has been learned about one model at one stage. It is stored, so it must be plain JSON. */
export interface Standing {
  threshold: number | null;
  starts?: number[];
  /** The decisions after this time are watched for a turn. It is that of the last one when a threshold was earned. */
  earned?: string;
  /** The decisions up to this time are from before a change for the worse, and no longer count. */
  setAside?: string;
  /** The sure results that contradicted the last threshold. This is kept until another one is earned. */
  withdrawn?: { at: string; checked: number; matched: number };
}

/** `all` are in the order in which they were decided. */
export function advance(before: Standing, all: DatedCase[], terms: Terms): Standing {
  const held = holdToChecks(before, countedIn(before, all), terms.agree);
  const cases = countedIn(held, all);
  const starts = held.starts ?? (cases.length >= FEWEST_DECISIONS ? startsOf(cases) : undefined);
  const learned = starts ? thresholdOf(cases.slice(0, MOST_LEARNED_FROM), starts, terms) : null;
  if (learned === null || !holds(cases, learned, terms.agree)) return { ...held, starts };
  const after = {
    threshold: Math.min(learned, held.threshold ?? learned),
    starts,
    earned: held.earned ?? cases.at(-1)?.at,
    setAside: held.setAside,
  };
  if (held.threshold !== null || held.earned === undefined) return after;
  // This threshold is new, and takes over the watch of an earlier one. So it must pass the checks that were made since.
  const watched = holdToChecks(after, cases, terms.agree);
  return watched.threshold === null ? advance({ ...watched, earned: held.earned }, all, terms) : after;
}

export function countedIn({ setAside = "" }: Standing, all: DatedCase[]): DatedCase[] {
  return all.filter(({ at }) => at > setAside);
}

function holdToChecks(standing: Standing, cases: DatedCase[], agree: number): Standing {
  const { threshold, earned = "", starts, setAside } = standing;
  if (threshold === null) return standing;
  const sure = cases.filter(({ confidence }) => confidence >= threshold);
  const worse = changeForTheWorse(
    sure.filter(({ at }) => at > earned),
    agree,
  );
  if (worse) return { threshold: null, setAside: worse.at(-1)?.at, withdrawn: tally(worse) };
  return holds(sure, threshold, agree)
    ? standing
    : { threshold: null, starts, setAside, withdrawn: tally(sure) };
}

/** Whether the sure cases themselves keep the promise. */
function holds(cases: Case[], threshold: number, agree: number): boolean {
  const sure = cases.filter(({ confidence }) => confidence >= threshold);
  return sure.filter(({ matches }) => matches).length >= agree * sure.length;
}

/** This is Page's cumulative sum, so a long good record cannot hide a recent change. Returns the cases since the change. */
function changeForTheWorse(cases: DatedCase[], agree: number): DatedCase[] | undefined {
  const worse = agree / (agree + WORSE * (1 - agree));
  let [sum, from] = [0, 0];
  for (const [index, { matches }] of cases.entries()) {
    sum += Math.log(matches ? worse / agree : (1 - worse) / (1 - agree));
    if (sum >= Math.log(ALARM)) return cases.slice(from, index + 1);
    if (sum <= 0) [sum, from] = [0, index + 1];
  }
  return undefined;
}

function tally(cases: DatedCase[]): Standing["withdrawn"] {
  const matched = cases.filter(({ matches }) => matches).length;
  return { at: cases.at(-1)?.at ?? "", checked: cases.length, matched };
}
