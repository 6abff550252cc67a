// `blame` finds where a job's results shifted, and why. The record gives the suspects, and rehearsals tell them apart.
import type { Scope } from "../journal/scope.ts";
import { requireRun } from "../records/results.ts";
import type { Summary } from "../records/summary.ts";
import { sceneOfRun } from "../rehearsal/past.ts";
import type { Rehearsal, Rehearser, Variant } from "../rehearsal/rehearsal.ts";
import { rehearseAll, Unmeasured } from "../rehearsal/trials.ts";
import { withRehearser } from "../rehearsal/with-rehearser.ts";
import { findJob } from "../runs/find-job.ts";
import type { Context, RunContext } from "../runtime/runtime.ts";
import { shownRunsOfJob } from "../store/runs.ts";
import { readVersion } from "../store/versions.ts";
import { FEWEST, findShift, type Shift } from "./find-shift.ts";
import { type Gauge, gaugesOfRuns, type Observed, readings } from "./gauges.ts";
import { chanceOfGain, LEVEL, mean, pairedDifference } from "./statistics.ts";
import type { PastRun } from "./suspects.ts";
import { type Finding, pastRun, type Suspect, suspectsOf, variantOf } from "./suspects.ts";

/** How many runs from each side of the shift are rehearsed. */
const RERUN = 12;
/** With more changes than this, none is tried alone. */
const MOST_SUSPECTS = 8;

export interface BlameReport {
  /** How many real runs were looked at. */
  runs: number;
  /** It is null if no shift is larger than chance would give. */
  shift: {
    measure: string;
    share: boolean;
    /** `before` and `after` are the measure's means on the two sides. */
    before: number;
    after: number;
    p: number;
    /** The first run that is on the later side. */
    run: string;
    started: string;
  } | null;
  /** All that changed there. */
  changes: Finding[];
  /** The measure's mean for each variant that was rehearsed, all on the same items. */
  reruns: { name: string; value: number }[];
  /** The list is empty if the cause cannot be told. */
  causes: Finding[];
  /** Whether rehearsal bore the causes out. Otherwise they are only what the record shows. */
  confirmed: boolean;
  reason: string;
}

type Explanation = Pick<BlameReport, "reruns" | "causes" | "confirmed" | "reason">;

export async function runBlame(scope: Scope, context: RunContext<"blame">): Promise<BlameReport> {
  const { database, input } = context;
  const job = findJob(context.harness, context.run.name);
  // A failed run has no result yet.
  const ids = await scope.step("runs", { effect: "none" }, async () =>
    (await shownRunsOfJob<Summary>(database, job.name, input.request.limit))
      .filter(({ status }) => status === "done" || status === "blocked")
      .reverse()
      .map(({ id }) => id),
  );
  const all: PastRun[] = [];
  for (const id of ids) all.push(await pastRun(database, id));
  // A run that no model saw, such as that of an unreadable file, says nothing of a harness that asks one.
  const answered = all.filter(({ setUp }) => setUp.model !== null);
  const [runs, gauges] = [answered.length > 0 ? answered : all, gaugesOfRuns(job)];
  const groups = [...new Set(runs.map(answererOf))]
    .slice(1)
    .map((one) => runs.map((run) => answererOf(run) === one));
  const shift = findShift(
    gauges.map(({ of }) => runs.map(of)),
    groups,
  );
  const gauge = shift && gauges[shift.series];
  if (!shift || !gauge) {
    const reason =
      runs.length < 2 * FEWEST
        ? `It needs at least ${2 * FEWEST} runs.`
        : "No result shifted by more than chance.";
    return { runs: runs.length, shift: null, changes: [], ...cannotTell(reason, []) };
  }
  const [before, after] = sidesOf(runs, shift, groups);
  const sideOf = async (own: PastRun[]) => {
    const { setUp } = own[0] as PastRun;
    const files = await readVersion(database, setUp.version);
    return { ...setUp, files, firstChoices: own.flatMap((run) => run.firstChoices) };
  };
  const [old, now] = [await sideOf(before), await sideOf(after)];
  const suspects = suspectsOf(old, now);
  const [was, is] = [mean(readings(gauge, before)), mean(readings(gauge, after))];
  const { run, started } = after[0] as PastRun;
  const inquiry = {
    gauge,
    sign: Math.sign(is - was),
    suspects,
    old: variantOf(old),
    now: variantOf(now),
    before: before.slice(-RERUN),
    after: after.slice(0, RERUN),
  };
  return {
    runs: runs.length,
    shift: { measure: gauge.name, share: gauge.share, before: was, after: is, p: shift.p, run, started },
    changes: suspects.map(findingOf),
    ...(await withRehearser(scope, context, job, (rehearser) =>
      tryOut(scope, context, rehearser, inquiry),
    ).catch((error) => {
      if (error instanceof Unmeasured) return byRecord(suspects, error.message);
      throw error;
    })),
  };
}

function answererOf({ setUp: { version: _version, ...rest } }: PastRun): string {
  return JSON.stringify(rest);
}

/** Returns the runs on each side that have that side's usual set-up. If the set-up changed near the shift, the sides part there. */
function sidesOf(runs: PastRun[], shift: Shift, groups: boolean[][]): [PastRun[], PastRun[]] {
  const keyOf = ({ setUp }: PastRun): string => JSON.stringify(setUp);
  const like = (own: PastRun[], key: string): PastRun[] => own.filter((run) => keyOf(run) === key);
  const usual = (own: PastRun[]): string =>
    [...new Set(own.map(keyOf))].sort((a, b) => like(own, b).length - like(own, a).length)[0] ?? "";
  if (shift.kind === "group") {
    const side = (isIn: boolean): PastRun[] => runs.filter((_, at) => groups[shift.group]?.[at] === isIn);
    return [like(side(false), usual(side(false).slice(-RERUN))), like(side(true), usual(side(true)))];
  }
  const { at, from, to } = shift;
  const [old, now] = [usual(runs.slice(0, from).slice(-FEWEST)), usual(runs.slice(to, to + FEWEST))];
  return old === now
    ? [like(runs.slice(0, at), old), like(runs.slice(at), now)]
    : [like(runs.slice(0, to), old), like(runs.slice(from), now)];
}

interface Inquiry {
  gauge: Gauge;
  /** The shift's direction. */
  sign: number;
  suspects: Suspect[];
  old: Variant;
  now: Variant;
  before: PastRun[];
  after: PastRun[];
}

async function tryOut(
  scope: Scope,
  context: Context,
  rehearser: Rehearser,
  inquiry: Inquiry,
): Promise<Explanation> {
  const { gauge, sign, suspects, old, now, before, after } = inquiry;
  const remade = suspects.filter(({ variant }) => variant);
  const alone: { suspect: Suspect; variant: Variant }[] = [];
  for (const suspect of remade.length > 1 && remade.length <= MOST_SUSPECTS ? remade : [])
    if (suspect.variant && (await rehearser.load(suspect.variant)))
      alone.push({ suspect, variant: suspect.variant });
  const variants = [
    { name: "as before", variant: old },
    ...(remade.length > 0 ? [{ name: "as after", variant: now }] : []),
    ...alone.map(({ suspect, variant }) => ({ name: `as before, but ${suspect.text}`, variant })),
  ];
  const items = await Promise.all(
    [...before, ...after].map(async ({ name, run }) => ({
      label: name,
      scene: await sceneOfRun(context, await requireRun(context.database, run)),
    })),
  );
  const all = await rehearseAll(
    scope,
    rehearser,
    variants.flatMap(({ variant }) => items.map((item) => ({ ...item, variant }))),
  );
  const rehearsalsOf = (at: number): Rehearsal[] => all.slice(at * items.length, (at + 1) * items.length);
  const reruns = variants.map(({ name }, at) => ({ name, value: mean(readings(gauge, rehearsalsOf(at))) }));
  const borneOut = (causes: Finding[], reason: string): Explanation => ({
    reruns,
    causes: causes.map(findingOf),
    confirmed: true,
    reason,
  });
  /** Returns each item's change, which is positive in the shift's direction. */
  const movesOf = (from: Observed[], to: Observed[]): number[] =>
    from.flatMap((one, at) => {
      const [a, b] = [gauge.of(one), to[at] && gauge.of(to[at])];
      return a === undefined || b === undefined ? [] : (b - a) * sign;
    });
  const moves = (from: Observed[], to: Observed[]): boolean => {
    const { p, value } = pairedDifference(movesOf(from, to));
    return p < LEVEL && value > 0;
  };

  const base = rehearsalsOf(0);
  if (remade.length > 0 && moves(base, rehearsalsOf(1))) {
    const causes =
      remade.length === 1
        ? remade
        : alone.flatMap(({ suspect }, at) => (moves(base, rehearsalsOf(at + 2)) ? suspect : []));
    return causes.length > 0
      ? borneOut(causes, "On the same items, that change alone brings the shift.")
      : cannotTell(
          "On the same items the changes bring the shift together, and none was seen to do so alone.",
          reruns,
        );
  }
  const [earlier, later] = [base.slice(0, before.length), base.slice(before.length)];
  if (moves(before, earlier)) {
    const text = "the model, or something that it reads, is not what it was";
    return borneOut(
      [suspects.find(({ variant }) => !variant) ?? { kind: "model", file: null, text }],
      "With the earlier harness and the earlier items, today's answers show the shift.",
    );
  }
  const signed = (rehearsals: Rehearsal[]): number[][] => [
    readings(gauge, rehearsals).map((value) => value * sign),
  ];
  // The real results of the later items may differ by mere chance, so the two groups are compared by their rehearsals.
  if (chanceOfGain(signed(earlier), signed(later)) < LEVEL / 2) {
    return borneOut(
      [{ kind: "inputs", file: null, text: "the later items differ from the earlier ones" }],
      "With one harness and one model for both, the two groups of items still differ.",
    );
  }
  const moved = remade.length > 0 ? movesOf(base, rehearsalsOf(1)) : [];
  if (mean(moved) <= 0) return cannotTell("Rehearsing the same items did not bring the shift again.", reruns);
  const counts = `${moved.filter((by) => by > 0).length} of the same items move that way, and ${moved.filter((by) => by < 0).length} the other`;
  return cannotTell(
    `With the changes, ${counts}. That is too few to tell from chance: it takes at least six.`,
    reruns,
  );
}

function byRecord(suspects: Suspect[], why: string): Explanation {
  if (suspects.length !== 1) return cannotTell(`The items could not be rehearsed. ${why}`, []);
  const reason = `It is the only change on record there, but the inputs may have changed too: the items could not be rehearsed. ${why}`;
  return { reruns: [], causes: suspects.map(findingOf), confirmed: false, reason };
}

function cannotTell(reason: string, reruns: Explanation["reruns"]): Explanation {
  return { reruns, causes: [], confirmed: false, reason };
}

function findingOf({ kind, file, text }: Finding): Finding {
  return { kind, file, text };
}
