// This file turns real runs into scenes that can be rehearsed.
import { posix } from "node:path";
import { notFound, PitwallError } from "../harness/pitwall-error.ts";
import { nearest } from "../harness/problems.ts";
import type { JournalEntry } from "../journal/record.ts";
import { itemIn, readInput, valuesIn } from "../records/run-input.ts";
import type { StoredRun, Summary } from "../records/summary.ts";
import type { Context } from "../runtime/runtime.ts";
import { readArtifact } from "../stages/artifact.ts";
import type { Sql } from "../store/database.ts";
import { readEntries } from "../store/entries.ts";
import { readQuestions } from "../store/questions.ts";
import { runsOfJob, shownRunsOfJob } from "../store/runs.ts";
import { recordedIn } from "./recorded.ts";
import type { Scene } from "./rehearsal.ts";

export const LOOKED_AT = 5000;

/**
 * Returns the newest run of each of a job's items, newest first. A run that is done goes before any that is not. Items that
 * wait for a blind check are left out, unless `among` is `runsOfJob`.
 */
export async function latestRuns(sql: Sql, job: string, among = shownRunsOfJob): Promise<StoredRun[]> {
  const newest = new Map<string, StoredRun>();
  for (const run of await among<Summary>(sql, job, LOOKED_AT)) {
    const later = newest.get(nameOf(run));
    const stands = later?.status !== "done" && run.status === "done" && later?.origin === run.origin;
    if (!later || stands) newest.set(nameOf(run), run);
  }
  return [...newest.values()];
}

export function nameOf({ id, summary }: StoredRun): string {
  return summary.subject?.key ?? id;
}

/** The scene has the run's item and inputs, the answers that people gave, and the results of its outside calls. */
export async function sceneOfRun({ database, today }: Context, run: StoredRun): Promise<Scene> {
  const input = await readInput(database, run);
  const task =
    input.kind === "ask"
      ? { agent: run.summary.agent ?? run.name, prompt: input.prompt }
      : { job: run.name, item: itemIn(input), input: valuesIn(input) };
  const scene: Scene = { task, date: input.date, answers: [], calls: [] };
  for (let revision = 1; revision <= run.revision; revision++) {
    const key = { run: run.id, revision };
    const entries = await readEntries<JournalEntry>(database, key);
    const asked = await readQuestions(database, key);
    // The scene names the agent, so the question about which agent should answer is left out.
    const own = asked.filter(({ path }) => run.kind !== "ask" || !path.startsWith("routing"));
    const { answers, calls } = recordedIn(entries, own, (tool) => today.agents.has(tool));
    scene.answers.push(...answers);
    scene.calls.push(...calls);
  }
  return scene;
}

/** Returns the unchanged artifacts of a job's runs. They hold the answers that the job's cases expect. */
export async function writtenBy({ database, workspace }: Context, job: string): Promise<string[]> {
  return (await runsOfJob<Summary>(database, job, LOOKED_AT))
    .flatMap(({ summary }) => Object.values(summary.progress.artifacts))
    .flatMap(({ path, text }) => (text !== undefined && readArtifact(workspace, path) === text ? path : []));
}

function senderIn(key: string): string | undefined {
  return /([^/]+@[^/]+) \w{8}$/.exec(key)?.[1];
}

/** Finds a run by its id, its item's key, the item's file name with or without the extension, or a message's sender. */
export function runNamed(runs: StoredRun[], written: string, job: string, remedy?: string): StoredRun {
  const name = written.normalize().replace(/^\.\//, "");
  const exact = runs.find((run) => run.id === name || nameOf(run) === name);
  const near = runs.filter((run) =>
    [posix.basename(nameOf(run)), posix.parse(nameOf(run)).name, senderIn(nameOf(run))].includes(name),
  );
  const found = exact ?? (near.length === 1 ? near[0] : undefined);
  if (found) return found;
  if (near.length > 1) throw new PitwallError(`Say which item: ${near.map(nameOf).join(", ")}.`);
  const [first] = nearest(name, runs.map(nameOf));
  throw notFound(
    remedy
      ? `The store has no item "${written}" of the job ${job}. ${remedy}`
      : `The job ${job} has not taken "${written}". ${first ? `The nearest is ${first}.` : "Run it first."}`,
  );
}
