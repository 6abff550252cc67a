// Before an edit is saved, it can be tried on a few of a job's results.
import { measure, setupToMeasure } from "../evals/measure.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { comparedPaths } from "../learning/preview.ts";
import type { RunResult } from "../records/shown.ts";
import { type ResultPage, results } from "../results/table.ts";
import { findJob } from "../runs/find-job.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { type EditedFile, freshChangesOf, vetEdit } from "./edit.ts";
import { openFolder } from "./open-folder.ts";

const [TRIED, LOOKED_AT] = [5, 100];

export async function tryEdit(runtime: Runtime, name: string, edited: EditedFile[]): Promise<RunResult> {
  const setup = await setupToMeasure(runtime, "a preview");
  const folder = await openFolder(runtime);
  const { proposal, harness } = await vetEdit(folder, freshChangesOf(folder, edited));
  const job = findJob(harness, name);
  if (comparedPaths(job).length === 0)
    throw new PitwallError(
      `The job ${job.name} gives no verdict and reads no fields, so there is nothing to compare.`,
    );
  const runs = spread(await results(runtime, job.name, { limit: LOOKED_AT }));
  if (runs.length === 0)
    throw new PitwallError(`The job ${job.name} has no results to try this on. Run it first.`);
  const changes = proposal.changes.map(({ path, text }) => ({ path, text }));
  return measure(setup, job.name, { kind: "preview", request: { runs, changes } });
}

/** Chooses runs from the highest total to the lowest. A row that shows no answer of the model is left out. */
function spread({ columns, results: rows }: ResultPage): string[] {
  const answers = columns.filter(({ source }) => source !== "row");
  const ranked = rows
    .filter(
      ({ status, values }) =>
        status === "done" && answers.some(({ name }) => (values[name] ?? null) !== null),
    )
    .sort((a, b) => (b.total ?? 0) - (a.total ?? 0));
  const places = Array.from({ length: TRIED }, (_, at) =>
    Math.round((at * (ranked.length - 1)) / (TRIED - 1)),
  );
  return [...new Set(places)].flatMap((place) => ranked[place]?.run ?? []);
}
