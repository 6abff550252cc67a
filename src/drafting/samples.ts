// A draft is rehearsed on samples. Where they are also says where the new job will find its items.
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { contentOf, type Item } from "../documents/item.ts";
import { isPassedOver } from "../documents/passed-over.ts";
import { isHarnessFile } from "../harness/load-harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { fileReader } from "../items/read-files.ts";
import type { Candidate } from "../items/source.ts";
import { itemsAt } from "../items/sources/given.ts";
import { findRowItems } from "../items/sources/rows.ts";
import { messageOf } from "../journal/stops.ts";
import { isSecret, realPath, within } from "../policy/workspace.ts";
import type { RunInput } from "../records/run-input.ts";
import type { Setup } from "../runtime/runtime.ts";

/** Each sample costs as much as a real item, and a person reads each result. */
export const MOST_SAMPLES = 5;

const TABLE = /\.(csv|tsv|xlsx|jsonl|ndjson)$/i;
/** A folder's name with one of these characters would be read as a pattern. */
const PATTERN = /[*?[\]{}()!\\]/;

export interface Samples {
  items: Item[];
  /** The job's `for-each`. It names the samples' own place if that is in the workspace, and else a new folder. */
  forEach: RunInput<"new">["request"]["forEach"];
}

/** Returns the real paths of the samples that a person has named. A folder stands for what is in it. */
export function samplesAt({ workspace }: Setup, given: string[]): string[] {
  return given.flatMap((written) => {
    const real = [resolve(workspace, written), resolve(written)]
      .map(realPath)
      .find((path) => path && statSync(path, { throwIfNoEntry: false }));
    if (!real) throw new PitwallError(`There is no file or folder ${written}, in ${workspace} or here.`);
    if (isSecret(basename(written)) || isSecret(within(workspace, real) ?? real))
      throw new PitwallError(`${written} is protected.`);
    if (!isFolder(real)) return real;
    const names = readdirSync(real).filter((name) => !isPassedOver(name));
    if (names.length === 0) throw new PitwallError(`The folder ${written} has no files in it.`);
    return names.sort().map((name) => join(real, name));
  });
}

/** Reads the first few samples. One table on its own gives its rows. Throws if no sample can be read. */
export async function readSamples(setup: Setup, paths: string[]): Promise<Samples> {
  const [first] = paths;
  const inbox = freeFolder(setup);
  if (first === undefined) return { items: [], forEach: `${inbox}/*` };
  const isTable = paths.length === 1 && TABLE.test(first);
  const found: Candidate[] = isTable ? await rowsOf(first) : [];
  const read = fileReader(setup, "", setup.signal);
  for (const path of isTable ? [] : paths)
    if (found.length <= MOST_SAMPLES) found.push(...(await itemsAt(dirname(path), basename(path), read)));
  if (found.length > MOST_SAMPLES)
    setup.events.notice(`The draft is tried on the first ${MOST_SAMPLES} samples only.`);

  const items: Item[] = [];
  for (const candidate of found.slice(0, MOST_SAMPLES)) items.push((await candidate.read()).item);
  const problems = items.flatMap((item) => {
    const content = contentOf(item);
    return content.ok ? [] : `${item.name}: ${content.problem}`;
  });
  if (problems.length === items.length)
    throw new PitwallError(`No sample can be read. ${problems.join(" ") || "They hold no item."}`);
  if (isTable) return { items, forEach: { rows: ownPath(setup, first) ?? `${inbox}/${basename(first)}` } };
  return { items, forEach: patternOf(setup, paths) ?? `${inbox}/*` };
}

function rowsOf(table: string): Promise<Candidate[]> {
  const source = { kind: "rows" as const, file: basename(table), at: { file: table, line: 1 } };
  return findRowItems(dirname(table), source, []).catch((error) => {
    throw new PitwallError(messageOf(error));
  });
}

/** Returns the pattern for the folder of the workspace that holds all the samples, if there is such a folder. */
function patternOf(setup: Setup, paths: string[]): string | undefined {
  const [only, ...others] = new Set(paths.map((path) => dirname(path)));
  const folder = only && others.length === 0 ? ownPath(setup, only) : undefined;
  if (!folder || PATTERN.test(folder)) return undefined;
  return paths.every(isFolder) ? `${folder}/*/` : `${folder}/*`;
}

/** Returns the path from the workspace, if a job may take items from there. */
function ownPath({ workspace, folder }: Setup, path: string): string | undefined {
  const inside = within(workspace, path);
  return inside && !isSecret(inside) && !isHarnessFile(folder, path) ? inside : undefined;
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** A new job must not take what is already in a folder, since nobody has said that those files are its items. */
function freeFolder({ workspace, today }: Setup): string {
  const patterns = [...today.jobs.values()].flatMap(({ forEach }) =>
    forEach?.kind === "glob" ? forEach.pattern : [],
  );
  for (let number = 1; ; number++) {
    const name = number === 1 ? "inbox" : `inbox-${number}`;
    if (!existsSync(join(workspace, name)) && !patterns.some((pattern) => pattern.startsWith(`${name}/`)))
      return name;
  }
}
