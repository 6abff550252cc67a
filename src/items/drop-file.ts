// An outside caller may hand a job a file for its folder, or inputs. Neither may reach outside the workspace.
import {
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join, posix } from "node:path";
import { isPassedOver } from "../documents/passed-over.ts";
import type { Job } from "../harness/harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { decide } from "../policy/decide.ts";
import { freeName, numbered } from "../policy/file-names.ts";
import { findFiles } from "../policy/find-files.ts";
import { placeInWorkspace, within } from "../policy/workspace.ts";
import type { Summary } from "../records/summary.ts";
import { policyOf } from "../runs/policy.ts";
import type { Setup } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import { newId } from "../store/ids.ts";
import { runOfItem } from "../store/ledger.ts";
import { findRun } from "../store/runs.ts";
import { readBytes } from "./sources/listed-files.ts";
import { QUIET_MS } from "./whole-files.ts";

const LONGEST_NAME = 200;
/** A job passes over a hidden folder. */
const SET_ASIDE = ".removed";

/** Returns the folder that the job takes its files from, if the job has a folder of its own. */
export function dropFolderOf({ forEach }: Job): string | undefined {
  const folder =
    forEach?.kind === "glob" ? /^([^*?[{(!]+)\/(\*\*\/)?[^/]*\*[^/]*$/.exec(forEach.pattern)?.[1] : undefined;
  return folder && posix.normalize(folder) !== "." ? posix.normalize(folder) : undefined;
}

/** Returns the name under which a caller's file is saved. Throws if no job could take a file of that name. */
export function itemName(given: string): string {
  const name = given.normalize();
  if (/[\\/\p{Cc}]/u.test(name) || isPassedOver(name) || Buffer.byteLength(name) > LONGEST_NAME)
    throw new PitwallError(
      "That is no name for an item: it is a path, a hidden or temporary file's, or too long.",
    );
  return name;
}

/** Saves a file in the job's folder and returns its path. The file appears whole, and never replaces another. */
export async function dropFile(setup: Setup, job: Job, given: string, bytes: Uint8Array): Promise<string> {
  const { workspace } = setup;
  const [folder, name] = [dropFolderOf(job), itemName(given)];
  if (folder === undefined || job.forEach?.kind !== "glob")
    throw new PitwallError(`The job ${job.name} has no folder of files, such as "for-each: inbox/*".`);
  const place = (path: string): string => placeOutsideHarness(setup, path);
  place(`${folder}/${name}`);
  mkdirSync(place(folder), { recursive: true });
  const draft = join(place(folder), `.${newId()}.tmp`);
  writeFileSync(draft, bytes, { flag: "wx" });
  // The file is complete, so it is backdated to spare a run from waiting to see whether it still grows.
  utimesSync(draft, new Date(), new Date(Date.now() - QUIET_MS));
  try {
    for (let number = 1; ; number++) {
      const path = numbered(`${folder}/${name}`, number);
      const outcome = linkUnlessTaken(draft, place(path));
      if (outcome === "taken") continue;
      if ((await findFiles(workspace, job.forEach.pattern)).includes(path)) return path;
      if (outcome === "made") rmSync(place(path));
      throw new PitwallError(
        `The job ${job.name} takes only ${job.forEach.pattern}, so ${name} was not kept.`,
      );
    }
  } finally {
    rmSync(draft);
  }
}

/**
 * Returns the item that a file of the job's folder is a copy of, and for which it will be passed over. That is the file's
 * own path if it has been taken already, or if the item that it repeats has been erased.
 */
export async function originalOf(
  sql: Sql,
  { workspace }: Setup,
  job: Job,
  path: string,
): Promise<string | undefined> {
  const { identity } = readBytes(workspace, path);
  const taken = await runOfItem(sql, job.name, identity);
  if (taken && !taken.isCutOff) return (await findRun<Summary>(sql, taken.run))?.summary.subject?.key ?? path;
  const sizeOf = (file: string): number | undefined =>
    statSync(join(workspace, file), { throwIfNoEntry: false })?.size;
  const size = sizeOf(path);
  const files = job.forEach?.kind === "glob" ? await findFiles(workspace, job.forEach.pattern) : [];
  const isTwin = (file: string): boolean =>
    file !== path && sizeOf(file) === size && readBytes(workspace, file).identity === identity;
  return files.find(isTwin);
}

/** Moves a file of the job's folder into a hidden folder there, unless it has changed. Returns its new path. */
export function setAside(setup: Setup, job: Job, key: string, identity: string | undefined): string | null {
  const folder = dropFolderOf(job);
  if (!key.startsWith(`${folder}/`) || readBytes(setup.workspace, key).identity !== identity) return null;
  const file = placeOutsideHarness(setup, key);
  mkdirSync(placeOutsideHarness(setup, `${folder}/${SET_ASIDE}`), { recursive: true });
  const isTaken = (path: string): boolean => existsSync(join(setup.workspace, path));
  const path = freeName(`${folder}/${SET_ASIDE}/${posix.basename(key)}`, isTaken);
  renameSync(file, placeOutsideHarness(setup, path));
  return path;
}

function placeOutsideHarness(setup: Setup, path: string): string {
  const { workspace, today } = setup;
  const placed = placeInWorkspace(workspace, path);
  if (!placed.ok) throw new PitwallError(placed.problem);
  if (
    policyOf(setup, today, today, []).protected.some(
      (closed) => within(closed, placed.absolute) !== undefined,
    )
  )
    throw new PitwallError(`${path} would be a part of the harness.`);
  return placed.absolute;
}

function linkUnlessTaken(draft: string, file: string): "made" | "same" | "taken" {
  try {
    linkSync(draft, file);
    return "made";
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    return readFileSync(file).equals(readFileSync(draft)) ? "same" : "taken";
  }
}

/** Refuses a file input that an agent could not read. Only at a terminal may an input name a file anywhere. */
export async function confinedInputs(
  setup: Setup,
  job: Job,
  given: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  const inputs = { ...given };
  for (const [name, value] of Object.entries(given))
    if (job.inputs[name]?.type === "file" && value !== null)
      inputs[name] = await readablePath(setup, String(value), `The input "${name}"`);
  return inputs;
}

/** Refuses an item that is, or holds, a file that an agent could not read. Returns its absolute path. */
export async function confinedItem(setup: Setup, path: string): Promise<string> {
  const absolute = await readablePath(setup, path, "The item");
  if (statSync(absolute, { throwIfNoEntry: false })?.isDirectory())
    for (const inner of await findFiles(absolute, "**/*"))
      await readablePath(setup, join(path, inner), "The item");
  return absolute;
}

async function readablePath(setup: Setup, path: string, what: string): Promise<string> {
  const { workspace, today } = setup;
  const placed = placeInWorkspace(workspace, path);
  if (!placed.ok) throw new PitwallError(`${what}: ${placed.problem}`);
  const acts = [{ kind: "read" as const, path: join(workspace, placed.relative) }];
  const decided = await decide(policyOf(setup, today, today, []), { tool: "Read", acts, isFree: true });
  if (decided.verdict !== "allow") throw new PitwallError(`${what}: ${decided.reason}`);
  return placed.absolute;
}
