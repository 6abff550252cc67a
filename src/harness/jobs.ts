import { posix } from "node:path";
import * as z from "zod";
import { isMap } from "../documents/json.ts";
import { canBeWatched, checkForEach, type ForEach, forEachKey } from "./for-each.ts";
import type { Job, Stage } from "./harness.ts";
import { inputsKey } from "./inputs.ts";
import { checkLinks } from "./job-links.ts";
import { checkVariables, tracksChanges, variablesOf } from "./job-variables.ts";
import { warnAboutJob } from "./job-warnings.ts";
import { budget, count, readKeys, text } from "./keys.ts";
import { type Loader, listPart, readContext, readFile, readNamed } from "./loader.ts";
import { readTables, tablesKey } from "./lookup-tables.ts";
import { splitFrontMatter } from "./markdown.ts";
import { readReport, reportKey } from "./report.ts";
import { readRubric } from "./rubric.ts";
import { readSchedule } from "./schedule.ts";
import { splitStages } from "./split-stages.ts";
import { STAGE_KEYS, type Surroundings } from "./stage-keys.ts";
import { readStage } from "./stages.ts";
import { checkToolName } from "./tool-names.ts";
import { checkTrust, trustKey } from "./trust.ts";

const JOB_KEYS = {
  description: text,
  inputs: inputsKey,
  concurrency: count,
  exclusive: z.boolean(),
  timezone: text.refine(isTimeZone, "must be a time zone such as Europe/Paris"),
  schedule: text,
  watch: z.boolean(),
  after: text,
  budget,
  output: text,
  tables: tablesKey,
  same: text,
  "fail-if": text,
  report: reportKey,
  trust: trustKey,
  monitor: z.strictObject({ sample: count, rubric: text, schedule: text }).partial(),
};

const MONITORED = 20;

type Staff = Pick<Surroundings, "agents" | "plainAgent" | "known"> & Pick<Job, "shared"> & { onEnd?: string };

export async function readJobs(loader: Loader, staff: Staff): Promise<Map<string, Job>> {
  const jobs = new Map<string, Job>();
  const files = await listPart(loader, "jobs");
  const around = { ...staff, jobs: files.map(({ name }) => name) };
  for (const { name, file } of files) jobs.set(name, await readJob(loader, name, file, around));
  await checkLinks(jobs, [staff.plainAgent, ...staff.agents.values()], loader.problems);
  for (const job of jobs.values()) warnAboutJob(job, staff.onEnd, loader.problems);
  return jobs;
}

async function readJob(
  loader: Loader,
  name: string,
  file: string,
  staff: Staff & Pick<Surroundings, "jobs">,
): Promise<Job> {
  const { problems } = loader;
  const { yaml, sound, body } = splitFrontMatter(file, (await readFile(loader, file)) ?? "", problems);
  const items = forEachKey(isMap(yaml.data) ? yaml.data["for-each"] : undefined);
  const keys = readKeys(yaml, { ...JOB_KEYS, "for-each": items, ...STAGE_KEYS }, problems);
  const { values, at, has } = keys;
  const { introduction, written } = splitStages(body, problems);
  if (written.length === 0) {
    if (
      sound &&
      body.text.trim() === "" &&
      Object.keys(yaml.data as object).every((key) => key === "description")
    )
      problems.error({ file, line: 1 }, "This job is empty. Write what is to be done, or remove the file.");
    written.push({ name: posix.basename(name), keys, instructions: body });
  } else {
    for (const key of Object.keys(STAGE_KEYS) as (keyof typeof STAGE_KEYS)[]) {
      if (has(key))
        problems.error(at(key), `This job has stages, so "${key}" belongs in a stage's yaml block. Move it.`);
    }
  }
  const hasItem = has("for-each") || !sound;
  if (has("concurrency") && !hasItem) {
    problems.error(at("concurrency"), '"concurrency" has no effect without "for-each". Remove it.');
  }
  if (values.exclusive && (values.concurrency ?? 1) > 1) {
    problems.error(at("concurrency"), 'An exclusive job works on one item at a time. Remove "concurrency".');
  }
  const forEach: ForEach | undefined = values["for-each"] && { ...values["for-each"], at: at("for-each") };
  if (forEach)
    await checkForEach(forEach, problems, (tool) => checkToolName(tool, forEach.at, staff.known, problems));

  const stages: Stage[] = [];
  for (const stage of written)
    stages.push(await readStage(loader, stage, { ...staff, earlier: stages, hasItem }));
  const output = values.output === undefined ? undefined : { ...at("output"), text: values.output };
  const inputs: Job["inputs"] = {
    ...(name === staff.onEnd && { transcript: { type: "text" } }),
    ...values.inputs,
  };
  const same = values.same === undefined ? undefined : { ...at("same"), text: values.same };
  if (same && !hasItem) problems.error(same, '"same" has no effect without "for-each". Remove it.');
  const tables = readTables(values.tables, (table) => at("tables", table));
  const failIf = values["fail-if"] === undefined ? undefined : { ...at("fail-if"), text: values["fail-if"] };
  const outline = { stages, introduction, output, inputs, tables, same, failIf };
  const variables = variablesOf(outline, hasItem);
  // The parts of `result` depend on the other job, so `checkLinks` checks them once all jobs are loaded.
  if (forEach?.kind === "results" || (hasItem && !forEach)) variables.result = true;
  if (!sound || (has("inputs") && !values.inputs)) variables.input = true;
  await checkVariables(outline, variables, problems);
  const report = values.report && (await readReport(loader, values.report, at("report"), variables, hasItem));
  const { sample = MONITORED, rubric, schedule } = values.monitor ?? {};
  const { timezone, watch = false } = values;
  if (watch && (!hasItem || (forEach && !canBeWatched(forEach))))
    problems.error(
      at("watch"),
      '"watch" needs a "for-each" over files, a table, a mailbox or results. Use "schedule" instead.',
    );
  const needed = Object.keys(inputs).find((input) => inputs[input]?.default === undefined);
  const starter = watch ? "watch" : (["schedule", "after"] as const).find(has);
  if (needed && starter)
    problems.error(
      at(starter),
      `Nobody is there to give the input "${needed}" when this job runs by itself. Give it a default.`,
    );
  const quality = rubric === undefined ? undefined : await readNamed(loader, rubric, at("monitor", "rubric"));
  const job: Job = {
    ...outline,
    name,
    description: values.description ?? "",
    knowledge: await readContext(loader, await loader.source.list(`knowledge/jobs/${name}.md`), at()),
    forEach,
    exclusive: values.exclusive ?? false,
    tracksChanges: tracksChanges(outline, report?.template),
    concurrency: values.concurrency ?? 1,
    timezone,
    schedule: await readSchedule(values.schedule, timezone, at("schedule"), problems),
    watch,
    after: values.after === undefined ? undefined : { ...at("after"), job: values.after.normalize() },
    budget: values.budget ?? {},
    report,
    trust: values.trust,
    shared: staff.shared,
    monitor: {
      sample,
      rubric: quality && readRubric(quality, problems),
      schedule: await readSchedule(schedule, timezone, at("monitor", "schedule"), problems),
    },
  };
  if (sound) checkTrust(job, at("trust"), problems);
  return job;
}

function isTimeZone(timeZone: string): boolean {
  try {
    return !!new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    return false;
  }
}
