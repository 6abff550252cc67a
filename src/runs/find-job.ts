import type { Job, LoadedHarness } from "../harness/harness.ts";
import { queriedJob } from "../harness/job-links.ts";
import { notFound, PitwallError } from "../harness/pitwall-error.ts";
import { suggest } from "../harness/problems.ts";
import { Blocked } from "../journal/stops.ts";
import type { Run } from "../store/runs.ts";
import { agentsBelow, agentsOf } from "./cast.ts";

/** With no name, the job is the only one, or the only one that does not build on another. */
export function findJob(harness: LoadedHarness, name: string | undefined): Job {
  const { jobs } = harness;
  if (jobs.size === 0)
    throw new PitwallError('This harness has no job. Write one in jobs/, or use "pitwall ask".');
  if (name === undefined) {
    const [first, second] = [...jobs.values()].filter((job) => !buildsOnAnother(harness, job));
    if (first && !second) return first;
    throw new PitwallError(`Say which job: ${[...jobs.keys()].join(", ")}.`);
  }
  const job = jobs.get(name.normalize());
  if (!job) throw notFound(`There is no job "${name}". ${suggest(name, jobs.keys())}`);
  return job;
}

export function buildsOnAnother(harness: LoadedHarness, job: Job): boolean {
  const { name, after, forEach, stages } = job;
  const hasSqlStage = stages.some(({ doer }) => doer.kind === "tool" && doer.tool === "Sql");
  const agents = [...agentsBelow(harness, agentsOf(job)), ...(hasSqlStage ? [harness.plainAgent] : [])];
  return [
    after?.job,
    forEach?.kind === "results" ? forEach.job : undefined,
    ...stages.flatMap(({ reads }) => reads.map((read) => (read.kind === "results" ? read.job : undefined))),
    ...agents.map(queriedJob),
  ].some((other) => other !== undefined && other !== name && harness.jobs.has(other));
}

/** Returns the job of a run that has begun. A missing job blocks the run, whereas `findJob` refuses the call. */
export function jobOfRun(harness: LoadedHarness, { name }: Pick<Run, "name">): Job {
  const job = harness.jobs.get(name);
  if (!job) throw new Blocked(`The harness no longer has the job ${name}. Put it back, or cancel this run.`);
  return job;
}
