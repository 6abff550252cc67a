// An overview describes the harness for someone who does not read its files.
import { basename } from "node:path";
import { LISTED_VERSIONS, noteToday } from "../editing/history.ts";
import type { Input, Job, Stage } from "../harness/harness.ts";
import type { Problem } from "../harness/problems.ts";
import { clockOf } from "../harness/schedule.ts";
import { dropFolderOf } from "../items/drop-file.ts";
import { sourceOf } from "../items/source-of.ts";
import { check } from "../library/check.ts";
import type { CheckResult } from "../library/interface.ts";
import { criteriaOf } from "../results/table.ts";
import { buildsOnAnother } from "../runs/find-job.ts";
import { anySetup, isScripted } from "../runtime/setup.ts";
import { choicesOfJob } from "../stages/verdicts.ts";
import { historyUpTo } from "../store/versions.ts";
import type { Serving } from "./serving.ts";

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
  /** Whether the job has `trust`, so that its results can be sure. */
  hasTrust: boolean;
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
  /** The job on which the console opens. It is never a conversation's ending, or one that builds on another. */
  firstJob: string | null;
  /** The job that runs when a conversation ends. */
  ending: string | null;
  /** Whether a script of prepared replies stands in for the model. */
  scripted: boolean;
  /** The errors in the current files. If there are any, the other fields describe the last good harness. */
  errors: Problem[];
  /** The harness's versions, newest first by when they came into use. */
  versions: { version: string; since: string }[];
}

export async function overview(runtime: Serving): Promise<Overview> {
  const { harness } = await runtime.harnesses.today();
  await noteToday(runtime);
  const history = await historyUpTo((await runtime.store.open()).database, LISTED_VERSIONS);
  const [jobs, ending] = [[...harness.jobs.values()], harness.conversation.onEnd ?? null];
  return {
    ...(await check(runtime)),
    name: basename(runtime.folder),
    isEmpty: !!(await runtime.harnesses.today()).isEmpty,
    jobs: await Promise.all(jobs.map(outlineOf)),
    firstJob: jobs.find((job) => job.name !== ending && !buildsOnAnother(harness, job))?.name ?? null,
    ending,
    scripted: await anySetup(runtime).then(isScripted, () => false),
    errors: runtime.errors(),
    versions: history.map(({ version, since }) => ({ version, since: new Date(since).toISOString() })),
  };
}

async function outlineOf(job: Job): Promise<JobOutline> {
  const { name, description, inputs, watch, schedule } = job;
  const clock = schedule && (await clockOf(schedule));
  return {
    ...{ name, description, inputs, watch },
    hasTrust: job.trust !== undefined,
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
