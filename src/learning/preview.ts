// This is the body of a `preview` run, which rehearses a few results with and without an edit that is not yet saved.
import type { Job } from "../harness/harness.ts";
import { print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import type { Rehearsal } from "../rehearsal/rehearsal.ts";
import { withRehearser } from "../rehearsal/with-rehearser.ts";
import type { RunContext } from "../runtime/runtime.ts";
import { pathOfStage, valueAt, verdictsOf } from "../stages/paths.ts";
import { judgedRun, kindOf, recheck, tally } from "./recheck-verdicts.ts";

export interface Previewed {
  name: string;
  kind: ReturnType<typeof kindOf>;
  /** The verdict, or a line for each value that differs. If the rehearsals disagreed, it says how often each came. */
  before: string;
  after: string;
}

/** Returns the paths of a job's verdicts and of its fields. */
export function comparedPaths(job: Job): string[] {
  const fields = job.stages.flatMap(({ name, owes }) =>
    owes.kind === "fields" ? owes.fields.map((field) => `${pathOfStage(name)}.${field.name}`) : [],
  );
  return [...new Set([...verdictsOf(job).keys(), ...fields])];
}

export async function runPreview(scope: Scope, context: RunContext<"preview">): Promise<Previewed[]> {
  const { harness, run, input } = context;
  const job = harness.jobs.get(run.name);
  const before = { version: harness.version };
  const after = { ...before, changes: input.request.changes };
  const items = await Promise.all(input.request.runs.map((id) => judgedRun(context, id)));
  return withRehearser(scope, context, job, async (rehearser) => {
    const jobs = [job, (await rehearser.load(after))?.jobs.get(run.name)];
    const paths = [...new Set(jobs.flatMap((each) => (each ? comparedPaths(each) : [])))];
    const verdictOf = (result: Pick<Rehearsal, "stages">): string =>
      paths
        .map((path) => [path, print(valueAt(result, path)).replace(/\s+/g, " ") || "none"])
        .map(([path = "", value]) => (paths.length > 1 ? `${path.split(".").at(-1)}: ${value}` : value))
        .join("\n");
    return (await recheck(scope, rehearser, items, { verdictOf, before, after })).map((found) => {
      const all = [...found.before, ...found.after].map((verdict) => verdict.split("\n"));
      const differing = [...paths.keys()].filter((at) => all.some((lines) => lines[at] !== all[0]?.[at]));
      const shown = (verdicts: string[]): string =>
        (differing.length > 0 ? differing : [0])
          .map((at) => tally(verdicts.map((verdict) => verdict.split("\n")[at] ?? "")))
          .join("\n");
      return {
        name: found.name,
        kind: kindOf(found),
        before: shown(found.before),
        after: shown(found.after),
      };
    });
  });
}
