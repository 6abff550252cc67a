// From a case to the scene that it sets: what it names is found on disk.
import { statSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import { plainDocument, success } from "../documents/document.ts";
import { type Item, itemOfOne } from "../documents/item.ts";
import { isMap } from "../documents/json.ts";
import type { Job } from "../harness/harness.ts";
import type { Problems } from "../harness/problems.ts";
import { print } from "../harness/templates.ts";
import type { Access } from "../items/source.ts";
import { itemsAt } from "../items/sources/given.ts";
import { findRowItems } from "../items/sources/rows.ts";
import { readInputs } from "../jobs/read-inputs.ts";
import { messageOf } from "../journal/stops.ts";
import { isSecret, realPath, within } from "../policy/workspace.ts";
import type { Folders } from "../rehearsal/copies.ts";
import type { Scene } from "../rehearsal/rehearsal.ts";
import type { Case } from "./read-cases.ts";

export interface Sources extends Folders {
  date(job: Job | undefined): string;
  read: Access["read"];
  /** Returns the item as the newest real run of it had it. */
  taken(job: string, key: string): Promise<Item | undefined>;
}

/** Reports a problem and returns undefined if the case names something that is not there. */
export async function sceneOf(one: Case, sources: Sources, problems: Problems): Promise<Scene | undefined> {
  const { job, given, at } = one;
  const own = [dirname(join(sources.harness, one.file)), sources.harness];
  const files = given.files && find(given.files, own, "isDirectory");
  if (given.files && !files)
    return problems.error(
      at("files"),
      `There is no folder ${given.files} beside this case, or in the harness folder.`,
    );
  if (files && within(files, join(sources.harness, one.file)) !== undefined)
    return problems.error(
      at("files"),
      `${given.files} holds this case, which no agent may see. Name a folder below it.`,
    );
  const { date = sources.date(job), answers = [], calls = [] } = given;
  const scene = { date, files, answers, calls };
  if (!job) return { ...scene, task: { agent: given.agent, prompt: given.prompt ?? "" } };

  const folders = [files ?? [], sources.workspace, own].flat();
  const input = await inputOf(job, given.input ?? {}, folders, sources.workspace);
  if (typeof input === "string") return problems.error(at("input"), input);
  if (!job.forEach) return { ...scene, task: { job: job.name, input } };

  const found = await itemOf(one, job, folders, sources).catch(messageOf);
  // Items come and go, and are seldom committed, so a harness is valid without them.
  if (typeof found === "string") return problems.warning(at("item"), found);
  // A case that does not write the other job's result out has the one with which a real run took its item.
  const takesResults = job.forEach.kind === "results";
  const result =
    given.result ?? (takesResults ? (await sources.taken(job.name, found.item.key))?.result : undefined);
  return { ...scene, itemFile: found.file, task: { job: job.name, input, item: { ...found.item, result } } };
}

/** A file is named by its path, or written out as a run stores it. */
async function inputOf(
  job: Job,
  written: Record<string, unknown>,
  folders: string[],
  workspace: string,
): Promise<Record<string, unknown> | string> {
  const given = { ...written };
  const files: Record<string, object> = {};
  for (const [name, value] of Object.entries(written)) {
    if (job.inputs[name]?.type !== "file") continue;
    if (isMap(value) && typeof value.text === "string") files[name] = value;
    else if (typeof value === "string")
      given[name] = find(value, folders, "isFile") ?? resolve(workspace, value);
  }
  // What the case holds in full, or leaves empty, needs no reading.
  const settled = Object.keys(job.inputs).filter((name) => name in files || written[name] === null);
  const rest = <T>(map: Record<string, T>): Record<string, T> =>
    Object.fromEntries(Object.entries(map).filter(([name]) => !settled.includes(name)));
  const read = await readInputs({ ...job, inputs: rest(job.inputs) }, rest(given), workspace);
  if (!read.ok) return read.problem.replace(/Add --input (\S+)=…/g, 'Add "input: { $1: … }".');
  for (const [name, value] of Object.entries(read.value))
    if (isMap(value) && typeof written[name] === "string") files[name] = { ...value, path: written[name] };
  return { ...Object.fromEntries(settled.map((name) => [name, null])), ...read.value, ...files };
}

async function itemOf(
  { given }: Case,
  { name: job, forEach }: Job,
  folders: string[],
  { taken, read }: Sources,
): Promise<{ item: Item; file?: string }> {
  // A case's name may give its answer away.
  const key = given.item?.normalize() ?? "item";
  const name = forEach?.kind === "glob" ? posix.basename(key) : key;
  if (given.text !== undefined || given.fields) {
    const { fields = {}, mail } = given;
    const lines = Object.entries(fields).map(([column, value]) => `${column}: ${print(value)}`);
    const content = success(plainDocument(given.text ?? lines.join("\n")));
    return { item: { ...itemOfOne({ key, name, fields }, content), mail } };
  }
  const file = find(forEach?.kind === "rows" ? forEach.file : key, folders, "isFile");
  if (file && forEach?.kind === "rows") {
    const rows = await findRowItems(dirname(file), { ...forEach, file: basename(file) }, []);
    const row = rows.find((each) => [each.key, posix.join(forEach.file, "..", each.key)].includes(key));
    if (row) return { item: { ...(await row.read()).item, key, name } };
  }
  const place = forEach?.kind !== "rows" && (file ?? find(key, folders, "isDirectory"));
  // The copy has no evals/, so an item that is kept there stands at its top.
  const subject = { key: key.startsWith("evals/") ? name : key, name };
  const [candidate, another] = place ? await itemsAt(dirname(place), basename(place), read) : [];
  if (another) throw new Error(`${key} holds several items. Name one of them, as a run has named it.`);
  if (candidate) return { item: { ...(await candidate.read()).item, ...subject }, file };
  const item = await taken(job, key);
  if (item) return { item };
  const where = forEach?.kind === "rows" ? `in ${forEach.file}` : "in the workspace or beside this case";
  throw new Error(
    `There is no item ${key} ${where}, and no run has taken it. Correct it, or give its "text".`,
  );
}

/** Returns the real path of `path` in the first of the folders that has it. */
function find(path: string, folders: string[], kind: "isFile" | "isDirectory"): string | undefined {
  if (isSecret(path) || path.includes("\0")) return undefined;
  return folders
    .map((folder) => realPath(resolve(folder, path)))
    .find((real) => real && !isSecret(basename(real)) && statSync(real, { throwIfNoEntry: false })?.[kind]());
}
