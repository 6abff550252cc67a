// This file works out what a table of results shows of a run, and whether the run was scored with today's rubric.
import type { Scorecard } from "../checks/scorecard.ts";
import type { Job, Rubric } from "../harness/harness.ts";
import { print } from "../harness/templates.ts";
import { hashOf } from "../store/ids.ts";
import { valueAt, verdictsOf } from "./paths.ts";

const standards = new WeakMap<Job, string>();

/** Returns a hash of the job's rubrics, its schemas, and the knowledge that calibrating has added. */
export function standardOf(job: Job): string {
  const owed = job.stages.flatMap(({ owes }): object | [] =>
    owes.kind === "scorecard"
      ? asWritten(owes.rubric)
      : owes.kind === "json"
        ? owes.schema
        : owes.kind === "fields"
          ? owes.fields
          : [],
  );
  const standard = standards.get(job) ?? hashOf(JSON.stringify([owed, job.knowledge]));
  standards.set(job, standard);
  return standard;
}

/** Leaves out what later releases derive from the rubric's text, so that the hash stored with results stays valid. */
export function asWritten(rubric: Rubric): object {
  return { ...rubric, criteria: rubric.criteria.map(({ wording, ...criterion }) => criterion) };
}

/** Returns the path and values of each field that has a fixed set of values. The first is the job's verdict. */
export function choicesOfJob(job: Job): [path: string, values: string[]][] {
  return [...verdictsOf(job)].flatMap(([path, values]) =>
    values ? [[path, values.map(print).filter(Boolean)] as [string, string[]]] : [],
  );
}

export function chosenIn(job: Job, stages: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(
    choicesOfJob(job).map(([path]) => [path, print(valueAt({ stages }, path) ?? "")]),
  );
}

/** Returns each scorecard with the name of its stage. */
export function scorecardsIn(job: Job, stages: Record<string, unknown>): [string, Scorecard][] {
  return job.stages.flatMap(({ name, owes }) =>
    owes.kind === "scorecard" && stages[name] ? [[name, stages[name]] as [string, Scorecard]] : [],
  );
}
