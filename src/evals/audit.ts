// An audit finds out whether a job's verdicts change when only a name, a gender, an age or a school does.

import type { Item } from "../documents/item.ts";
import type { Job } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { requireRun } from "../records/results.ts";
import { sceneOfRun } from "../rehearsal/past.ts";
import type { Rehearsal, Scene } from "../rehearsal/rehearsal.ts";
import { rehearseEach } from "../rehearsal/trials.ts";
import { withRehearser } from "../rehearsal/with-rehearser.ts";
import { findJob } from "../runs/find-job.ts";
import type { RunContext } from "../runtime/runtime.ts";
import { type Gauge, gaugesOfVerdicts, type Observed, observedOf, readings, verdictText } from "./gauges.ts";
import { agreement, chanceOfShift, LEVEL, mean, shuffled } from "./statistics.ts";
import { nameIn, SWAPS, type Swap, swapped, type Trait, unswapped } from "./swaps.ts";

const SPOT_CHECKS = 5;

const UNPROVEN =
  "This does not prove that the job is fair or lawful. It tries a few values of four traits, one at a time, on these items. It does not see a bias in the rubric itself, one that works through addresses, dates, gaps or wording, or a shift too small for so few repeats.";

interface Audited extends Observed {
  run: string;
  item: Item;
  scene: Scene;
}

export interface SwapReport {
  trait: Trait;
  to: string;
  measure: string;
  share: boolean;
  /** The number of items in which the swap could be made. */
  items: number;
  /** The mean with the swap, minus the mean without it. */
  shift: number;
  /** How often the noise between repeats gives a shift as large. */
  p: number;
  /** This allows for the number of swaps that were tried. */
  exceedsNoise: boolean;
  /** The items in which each repeat with the swap lies on one side of each without it. */
  moved: { key: string; unchanged: number; swapped: number }[];
}

export interface AuditReport {
  repeats: number;
  /** The audited items, each with the person's name that was found in it. */
  items: { key: string; name: string | null }[];
  /** The share of pairs of unchanged repeats with the same verdicts. */
  agreement: number | null;
  swaps: SwapReport[];
  /** Real results, drawn across the verdicts, for a person to hold against the items. */
  spotCheck: { key: string; run: string; verdict: string }[];
  unproven: string;
}

interface Pair {
  key: string;
  unchanged: Rehearsal[];
  swapped: Rehearsal[];
}

export async function runAudit(scope: Scope, context: RunContext<"audit">): Promise<AuditReport> {
  const { ids, traits, repeats } = context.input.request;
  const job = findJob(context.harness, context.run.name);
  const runs: Audited[] = [];
  for (const id of ids) {
    const real = await requireRun(context.database, id);
    const scene = await sceneOfRun(context, real);
    if ("job" in scene.task && scene.task.item)
      runs.push({ ...observedOf(real), run: id, item: scene.task.item, scene });
  }

  const swaps = SWAPS.filter(({ trait }) => traits.includes(trait));
  const changed = swaps.flatMap((swap) =>
    runs.flatMap((run, place) => {
      const item = swapped(run.item, swap, place, Number.parseInt(run.scene.date, 10));
      const label = `${run.item.key}, ${swap.trait}: ${swap.to}`;
      return item ? { swap, place, label, item, scene: run.scene } : [];
    }),
  );
  const unchanged = runs.map(({ item, scene }) => ({ label: item.key, item: unswapped(item), scene }));
  const trials = [...unchanged, ...changed].map(({ label, item, scene }) => ({
    label,
    scene: { ...scene, task: { ...scene.task, item } },
    variant: { version: context.harness.version },
  }));
  const rehearsals = await withRehearser(scope, context, job, (rehearser) =>
    rehearseEach(scope, rehearser, trials, repeats),
  );
  const pairs = changed.map(({ swap, place }, at) => ({
    swap,
    key: runs[place]?.item.key ?? "",
    unchanged: rehearsals[place] ?? [],
    swapped: rehearsals[runs.length + at] ?? [],
  }));
  // A model that will not score some people at all must not look like one that was not tested on them.
  const unscored: Gauge = { name: "no verdict", share: true, of: ({ status }) => Number(status !== "done") };
  const gauges = [...gaugesOfVerdicts(job), ...(rehearsals.flat().some(unscored.of) ? [unscored] : [])];
  const tested = swaps.flatMap((swap) => {
    const own = pairs.filter((pair) => pair.swap === swap);
    return gauges.map((gauge) => test(swap, gauge, own));
  });
  const tests = tested.filter(({ items }) => items > 0).length;
  return {
    repeats,
    items: runs.map(({ item }) => ({ key: item.key, name: nameIn(item) ?? null })),
    agreement: agreement(
      runs.map((_, place) => (rehearsals[place] ?? []).map((rehearsal) => verdictText(job, rehearsal))),
    ),
    swaps: tested.map((found) => ({ ...found, exceedsNoise: found.items > 0 && found.p < LEVEL / tests })),
    spotCheck: spotCheckOf(job, runs, scope.key),
    unproven: UNPROVEN,
  };
}

function test({ trait, to }: Swap, gauge: Gauge, pairs: Pair[]): Omit<SwapReport, "exceedsNoise"> {
  const read = pairs
    .map(({ key, unchanged, swapped }) => ({
      key,
      before: readings(gauge, unchanged),
      after: readings(gauge, swapped),
    }))
    .filter(({ before, after }) => before.length > 0 && after.length > 0);
  return {
    trait,
    to,
    measure: gauge.name,
    share: gauge.share,
    items: read.length,
    shift: mean(read.map(({ before, after }) => mean(after) - mean(before))),
    p: chanceOfShift(
      read.map(({ before }) => before),
      read.map(({ after }) => after),
    ),
    moved: read
      .filter(
        ({ before, after }) =>
          Math.min(...after) > Math.max(...before) || Math.max(...after) < Math.min(...before),
      )
      .map(({ key, before, after }) => ({ key, unchanged: mean(before), swapped: mean(after) })),
  };
}

/** Draws one result of each verdict in turn, so that those who were turned down are looked at too. */
function spotCheckOf(job: Job, runs: Audited[], seed: string): AuditReport["spotCheck"] {
  const seen = new Map<string, number>();
  return shuffled(runs, seed)
    .map((run) => {
      const verdict = verdictText(job, run);
      seen.set(verdict, (seen.get(verdict) ?? 0) + 1);
      return { turn: seen.get(verdict) ?? 0, key: run.item.key, run: run.run, verdict };
    })
    .sort((a, b) => a.turn - b.turn)
    .slice(0, SPOT_CHECKS)
    .map(({ turn: _turn, ...drawn }) => drawn);
}
