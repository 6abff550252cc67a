// A job can run after another, take its results as items, or read its table. These links are checked here.

import type { ForEach } from "./for-each.ts";
import type { Agent, Job } from "./harness.ts";
import { asOutput, assertsOf, resultShape, templatesOf } from "./job-variables.ts";
import { type At, Problems, suggest } from "./problems.ts";
import { checkCondition, checkTemplate, type Variables } from "./templates.ts";

interface Link extends At {
  job: string;
}

/** Returns `screen` for `results:screen`. */
export function resultsNamed(written: string): string | undefined {
  return /^results:(.+)$/.exec(written)?.[1]?.trim().normalize();
}

/** Returns the name in the agent's binding of `Sql`, if that is written as a job's results. */
export function queriedJob({ bind }: Agent): string | undefined {
  return resultsNamed(String(bind.Sql?.database));
}

/** Returns the job that `results:<job>` names. A path such as `results:2026.csv` is a file, unless a job has that name. */
export function namedJob(written: string, jobs: string[], at: At, problems: Problems): string | undefined {
  const job = resultsNamed(written);
  if (job === undefined || jobs.includes(job)) return job;
  if (/[./{*]/.test(job)) return undefined;
  reportUnknown({ ...at, job }, jobs, problems);
  return job;
}

function reportUnknown(link: Link, jobs: Iterable<string>, problems: Problems): void {
  problems.error(
    { file: link.file, line: link.line },
    `Unknown job "${link.job}". ${suggest(link.job, jobs)}`,
  );
}

export async function checkLinks(jobs: Map<string, Job>, agents: Agent[], problems: Problems): Promise<void> {
  for (const { bind, at } of agents) namedJob(String(bind.Sql?.database), [...jobs.keys()], at, problems);
  for (const job of jobs.values()) {
    for (const link of [job.after, sourceOf(job)].flatMap((each) => each ?? []))
      if (!jobs.has(link.job)) reportUnknown(link, jobs.keys(), problems);
    const source = job.forEach?.kind === "results" && jobs.get(job.forEach.job);
    if (source && job.forEach?.kind === "results") await checkTaking(job, job.forEach, source, problems);
  }
  const starters = (job: Job): Link[] =>
    [job.after, job.watch ? sourceOf(job) : undefined].flatMap((link) => link ?? []);
  const told = new Set<string>();
  for (const linksOf of [starters, (job: Job) => [sourceOf(job) ?? []].flat()])
    for (const name of jobs.keys()) {
      const loop = told.has(name) ? undefined : loopFrom(name, jobs, linksOf);
      const [first] = loop ?? [];
      if (!loop || !first) continue;
      for (const { job } of loop) told.add(job);
      problems.error(
        { file: first.file, line: first.line },
        `These jobs make a loop: ${name} follows ${loop.map(({ job }) => job).join(", which follows ")}. Remove one "after" or "results".`,
      );
    }
}

function sourceOf({ forEach }: Job): Link | undefined {
  return forEach?.kind === "results" ? { ...forEach.at, job: forEach.job } : undefined;
}

/** Returns links that lead from a job back to it, if there are any. */
function loopFrom(start: string, jobs: Map<string, Job>, linksOf: (job: Job) => Link[]): Link[] | undefined {
  const reached = new Map<string, Link[]>([[start, []]]);
  for (const [name, path] of reached) {
    const job = jobs.get(name);
    for (const link of job ? linksOf(job) : []) {
      if (link.job === start) return [...path, link];
      if (!reached.has(link.job)) reached.set(link.job, [...path, link]);
    }
  }
  return undefined;
}

async function checkTaking(
  job: Job,
  { at, when }: ForEach & { kind: "results" },
  source: Job,
  problems: Problems,
): Promise<void> {
  if (!source.forEach)
    problems.error(
      at,
      `The job ${source.name} has no "for-each", so its results have no items. To run when it ends, write "after: ${source.name}".`,
    );
  const result = resultShape(source);
  const item: Variables = { key: true, name: true, fields: true };
  if (when !== undefined) await checkCondition({ ...at, text: when }, { result, item }, problems);
  const conditions = job.stages.flatMap((stage) => [
    stage.when,
    ...assertsOf(stage).map(({ expression }) => expression),
  ]);
  const templates = [
    job.introduction,
    job.output,
    job.same,
    ...job.stages.flatMap(templatesOf),
    ...conditions.map(asOutput),
  ];
  // All other faults of these templates were reported when the job was read.
  const found = new Problems();
  for (const template of templates) if (template) await checkTemplate(template, { result }, found);
  for (const problem of found.list())
    if (problem.message.startsWith('Unknown variable "result.')) problems.add(problem);
}
