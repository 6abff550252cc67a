// An overview describes the harness for someone who does not read its files.
import { basename } from "node:path";
import type { Input, Job, Stage } from "../harness/harness.ts";
import { notFound } from "../harness/pitwall-error.ts";
import type { Problem } from "../harness/problems.ts";
import { clockOf } from "../harness/schedule.ts";
import { dropFolderOf } from "../items/drop-file.ts";
import { sourceOf } from "../items/source-of.ts";
import { check } from "../library/check.ts";
import type { CheckResult } from "../library/interface.ts";
import { criteriaOf } from "../results/table.ts";
import { choicesOfJob } from "../stages/verdicts.ts";
import { hasVersion, listVersions, readVersion } from "../store/versions.ts";
import { unifiedDiff } from "../tools/files/unified-diff.ts";
import type { Serving } from "./serving.ts";

const LISTED_VERSIONS = 50;

export interface StageOutline {
  name: string;
  kind: Stage["doer"]["kind"];
  /** The agent, the command or the tool. It is empty if the briefing alone or a person does the stage. */
  by: string;
  owes: Stage["owes"]["kind"];
  writes: string | null;
  checks: string[];
  when: string | null;
  /** The stage to which a blocking finding or a rejection sends the run back. */
  backTo: string | null;
}

export interface JobOutline {
  name: string;
  description: string;
  inputs: Record<string, Input>;
  /** The source of the job's items: a pattern, a table, or the tool that lists them. */
  items: string | null;
  /** The folder into which files may be dropped for this job. */
  folder: string | null;
  watch: boolean;
  schedule: { cron: string; words: string; timezone: string | null; next: string | null } | null;
  criteria: ReturnType<typeof criteriaOf>;
  choices: { path: string; values: string[] }[];
  stages: StageOutline[];
}

export interface Overview extends Omit<CheckResult, "jobs"> {
  name: string;
  /** Whether the folder has no harness yet. */
  isEmpty: boolean;
  jobs: JobOutline[];
  /** The errors in the current files. If there are any, the other fields describe the last good harness. */
  errors: Problem[];
  /** The harness's versions, newest first by when a run first used them. */
  versions: { version: string; since: string }[];
}

export async function overview(runtime: Serving): Promise<Overview> {
  const { harness } = await runtime.harnesses.today();
  const versions = (await listVersions((await runtime.store.open()).database)).slice(0, LISTED_VERSIONS);
  return {
    ...(await check(runtime)),
    name: basename(runtime.folder),
    isEmpty: !!(await runtime.harnesses.today()).isEmpty,
    jobs: await Promise.all([...harness.jobs.values()].map(outlineOf)),
    errors: runtime.errors(),
    versions: versions.map(({ hash, saved }) => ({ version: hash, since: new Date(saved).toISOString() })),
  };
}

async function outlineOf(job: Job): Promise<JobOutline> {
  const { name, description, inputs, watch, schedule } = job;
  const clock = schedule && (await clockOf(schedule));
  return {
    ...{ name, description, inputs, watch },
    items: sourceOf(job)?.label ?? null,
    folder: dropFolderOf(job) ?? null,
    schedule: clock
      ? {
          cron: schedule.cron,
          words: clock.describe() ?? schedule.cron,
          timezone: schedule.timezone ?? null,
          next: clock.nextRun()?.toISOString() ?? null,
        }
      : null,
    criteria: criteriaOf(job),
    choices: choicesOfJob(job).map(([path, values]) => ({ path, values })),
    stages: job.stages.map(stageOutline),
  };
}

function stageOutline({ name, doer, owes, writes, checks, when }: Stage): StageOutline {
  const by =
    doer.kind === "agent"
      ? doer.agent.name
      : doer.kind === "run"
        ? doer.command.text
        : "tool" in doer
          ? doer.tool
          : "";
  return {
    ...{ name, kind: doer.kind, by, owes: owes.kind },
    writes: writes?.path.text ?? null,
    checks: checks.map(({ kind }) => kind),
    when: when?.text ?? null,
    backTo: owes.kind === "findings" ? owes.of : doer.kind === "approval" ? (doer.backTo ?? null) : null,
  };
}

/** Returns how a version differs from the one before it. */
export async function changesOf(runtime: Serving, hash: string): Promise<{ files: string[]; diff: string }> {
  const { database } = await runtime.store.open();
  if (!(await hasVersion(database, hash))) throw notFound(`No run has had the version "${hash}".`);
  const hashes = (await listVersions(database)).map((version) => version.hash);
  const earlier = hashes[hashes.indexOf(hash) + 1];
  const after = await readVersion(database, hash);
  // The first version has nothing to be compared with.
  if (earlier === undefined) return { files: Object.keys(after), diff: "" };
  const before = await readVersion(database, earlier);
  const files = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  const diffs = await Promise.all(files.map((path) => unifiedDiff(path, before[path], after[path] ?? "")));
  return { files, diff: diffs.join("") };
}
