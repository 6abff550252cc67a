import { realpathSync } from "node:fs";
import { upgradeItem } from "../documents/item.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { errorsIn, Problems } from "../harness/problems.ts";
import { fileReader } from "../items/read-files.ts";
import type { Scope } from "../journal/scope.ts";
import { readItem } from "../records/run-input.ts";
import { latestRuns, nameOf } from "../rehearsal/past.ts";
import type { Scene } from "../rehearsal/rehearsal.ts";
import { dateIn } from "../runs/date.ts";
import { findJob } from "../runs/find-job.ts";
import type { RunContext, Setup } from "../runtime/runtime.ts";
import { ASK, type Case, readCases } from "./read-cases.ts";
import { type Sources, sceneOf } from "./scenes.ts";

export interface StagedCase extends Case {
  scene: Scene;
}

export interface ChosenCases {
  job?: string;
  /** The names of cases, each with or without its folder. */
  cases?: string[];
}

/** To check a case, it is enough to find its files. Reading them may take minutes if they are scans. */
const UNREAD: Sources["read"] = async (subject) => ({ item: { ...subject, documents: [] } });

/** Reports what is wrong with the cases, and runs nothing. */
export async function checkCases(setup: Setup, problems: Problems): Promise<void> {
  for (const one of readCases(setup.today, problems)) await stageCase(setup, one, problems, UNREAD);
}

/** Returns the chosen cases. Throws if there is none, or if one cannot run, as skipping it flatters the pass rate. */
export async function stagedCases(
  setup: Setup,
  harness: LoadedHarness,
  chosen: ChosenCases,
  read: Sources["read"] = UNREAD,
): Promise<StagedCase[]> {
  const problems = new Problems();
  const staged: StagedCase[] = [];
  const isChosen = (name: string): boolean =>
    (chosen.job === undefined || name.startsWith(`${chosen.job}/`)) &&
    (chosen.cases?.some((given) => `/${name}`.endsWith(`/${given}`)) ?? true);
  for (const one of readCases(harness, problems).filter(({ name }) => isChosen(name))) {
    const own = new Problems();
    const scene = await stageCase(setup, one, own, read);
    if (scene) staged.push({ ...one, scene });
    for (const problem of own.list()) problems.add({ ...problem, severity: "error" });
  }
  const errors = errorsIn(problems.list());
  if (errors.length > 0) throw new PitwallError("A case cannot be run:", errors);
  const unknown = chosen.cases?.find((given) => !staged.some(({ name }) => `/${name}`.endsWith(`/${given}`)));
  if (unknown !== undefined)
    throw new PitwallError(`There is no case "${unknown}" in evals/${chosen.job ?? ""}.`);
  if (staged.length > 0) return staged;
  throw new PitwallError(
    `There is no case in evals/${chosen.job ?? ""}. Write one, or make one of a real run: pitwall eval --add <run>`,
  );
}

/** Returns the cases for a run's body. Their scenes are journalled, so that a resumed run has the same ones. */
export async function casesOf(scope: Scope, context: RunContext, chosen: ChosenCases): Promise<StagedCase[]> {
  const { harness } = context;
  const readFiles = fileReader(context, context.run.id, scope.signal);
  // The run keeps the files, so that a rehearsal can show their pages.
  const read: Sources["read"] = async (subject, files) => {
    const found = await readFiles(subject, files);
    for (const bytes of found.originals ?? []) await context.blobs.put(bytes);
    return found;
  };
  const scenes = await scope.step("cases", { effect: "none" }, async () =>
    Object.fromEntries(
      (await stagedCases(context, harness, chosen, read)).map(({ name, scene }) => [name, scene]),
    ),
  );
  return readCases(harness, new Problems()).flatMap((one) => {
    const scene = scenes[one.name];
    if (!scene) return [];
    // The step may have been recorded in store format 1.
    if ("job" in scene.task && scene.task.item) scene.task.item = upgradeItem(scene.task.item);
    return { ...one, scene };
  });
}

/** Returns the name of the job's folder in evals/. */
export function folderOf(harness: LoadedHarness, job: string): string {
  return job === ASK ? job : findJob(harness, job).name;
}

function stageCase(
  { folder, store, workspace }: Setup,
  one: Case,
  problems: Problems,
  read: Sources["read"],
): Promise<Scene | undefined> {
  const sources: Sources = {
    workspace,
    read,
    harness: realpathSync.native(folder),
    date: (job) => dateIn(job?.timezone),
    async taken(job, key) {
      const sql = (await store.openIfAny())?.database;
      const run = sql && (await latestRuns(sql, job)).find((each) => nameOf(each) === key);
      return run && readItem(sql, run);
    },
  };
  return sceneOf(one, sources, problems);
}
