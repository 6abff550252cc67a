// A gauge reads one number from a result, so that two groups of results can be compared.
import type { Job } from "../harness/harness.ts";
import { print } from "../harness/templates.ts";
import type { StoredRun } from "../records/summary.ts";
import type { Rehearsal } from "../rehearsal/rehearsal.ts";
import { valueAt, verdictsOf } from "../stages/paths.ts";
import { openFindings } from "../stages/progress.ts";

/** What a real run and a rehearsal both have. */
export type Observed = Pick<Rehearsal, "status" | "output" | "stages" | "disputed">;

export interface Gauge {
  name: string;
  /** It is 1 or 0, so that its mean is a share. */
  share: boolean;
  /** Returns undefined if the run did not get so far. */
  of(result: Observed): number | undefined;
}

/** Returns a gauge for each scorecard's total, and one for the share of each value of any other verdict. */
export function gaugesOfVerdicts(job: Job): Gauge[] {
  const totals = job.stages.flatMap(({ name, owes }) => (owes.kind === "scorecard" ? name : []));
  const shares = [...verdictsOf(job)]
    .filter(([path]) => !totals.includes(path.split(".").at(-2) ?? ""))
    // Of two values, one's share tells the other's.
    .flatMap(([path, values = []]) =>
      (values.length === 2 ? values.slice(0, 1) : values).map((value) => ({ path, value })),
    );
  return [
    ...totals.map((name) => ({
      name: `${name}.total`,
      share: false,
      of: (result: Observed) => valueAt(result, `stages.${name}.total`) as number | undefined,
    })),
    ...shares.map(({ path, value }) => ({
      name: `${path} is ${print(value)}`,
      share: true,
      of(result: Observed) {
        const got = valueAt(result, path);
        return got === undefined ? undefined : Number(got === value);
      },
    })),
  ];
}

/** Adds gauges for how a run ended. For a job that gives no verdict, the length of its output is measured instead. */
export function gaugesOfRuns(job: Job): Gauge[] {
  const verdicts = gaugesOfVerdicts(job);
  const length: Gauge = {
    name: "characters of output",
    share: false,
    of: ({ status, output }) => (status === "done" ? print(output).length : undefined),
  };
  return [
    ...(verdicts.length > 0 ? verdicts : [length]),
    { name: "blocked", share: true, of: ({ status }) => Number(status === "blocked") },
    { name: "disputed", share: true, of: ({ disputed }) => Number(disputed) },
  ];
}

export function readings(gauge: Gauge, results: Observed[]): number[] {
  return results.flatMap((result) => gauge.of(result) ?? []);
}

/** Returns all of a result's verdicts as one text, which is empty if it has none. */
export function verdictText(job: Job | undefined, result: Pick<Rehearsal, "stages">): string {
  const values = [...(job ? verdictsOf(job).keys() : [])].map((path) => valueAt(result, path));
  return values.flatMap((value) => (value === undefined ? [] : print(value))).join(" / ");
}

export function observedOf({ status, summary }: StoredRun): Observed {
  const { output, progress } = summary;
  return { status, output, stages: progress.outputs, disputed: openFindings(progress).length > 0 };
}
