// An edit is a change that a person has made to harness files. It is vetted as a proposal is.
import { isDeepStrictEqual } from "node:util";
import type { LoadedHarness } from "../harness/harness.ts";
import { PitwallError, tooLate } from "../harness/pitwall-error.ts";
import { errorsIn, type Problem } from "../harness/problems.ts";
import { comparedPaths } from "../learning/preview.ts";
import { inMannerOf, merged } from "../proposals/lines.ts";
import { diffOf, type Proposal, titleOf } from "../proposals/proposal.ts";
import { vet } from "../proposals/proposer.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { plain } from "../tools/files/rewrite.ts";
import { type OpenFolder, openFolder } from "./open-folder.ts";

/** `before` is the text that the person began from. Null stands for no file, so a null `text` removes the file. */
export interface EditedFile {
  path: string;
  before: string | null;
  text: string | null;
}

/** Someone else has changed this file since the edit began. */
export interface Conflict {
  path: string;
  /** The file as it is now, and how that differs from what the edit began with. */
  theirs: string | null;
  diff: string;
  /** A text with both changes, or null if they touch the same lines. */
  merged: string | null;
}

export interface Review {
  /** What `check` would report after the edit. */
  problems: Problem[];
  /** Whether the harness would load. An edit with which it would not cannot be saved. */
  loads: boolean;
  conflicts: Conflict[];
  loosens: string[];
  diff: string;
  /** The jobs on whose results the edit can be tried. */
  jobs: string[];
}

const plainOrNull = (text: string | null): string | null => text && plain(text);

/** Returns the changes to the files as they are now. Each keeps its file's BOM and line ends. */
export function changesOf(folder: OpenFolder, edited: EditedFile[]): Proposal["changes"] {
  return edited.map(({ path, text }, index) => {
    if (edited.findIndex((other) => other.path === path) !== index)
      throw new PitwallError(`${path} is named twice. Give each file once.`);
    if (/[\0\p{Cs}]/u.test(text ?? ""))
      throw new PitwallError(
        `The text for ${path} has a NUL or half a character, which a text file cannot hold.`,
      );
    const before = folder.read(path);
    return { path, before, text: text === null ? null : inMannerOf(before ?? "", plain(text)) };
  });
}

function staleIn(folder: OpenFolder, edited: EditedFile[]): EditedFile[] {
  return edited.filter(
    ({ path, before, text }) => ![before, text].map(plainOrNull).includes(plainOrNull(folder.read(path))),
  );
}

export function staleEdit(paths: string[]): PitwallError {
  return tooLate(`Someone else has changed ${paths.join(", ")} since you began. Nothing was saved.`);
}

/** Throws if a file has changed since the person began. */
export function freshChangesOf(folder: OpenFolder, edited: EditedFile[]): Proposal["changes"] {
  const stale = staleIn(folder, edited);
  if (stale.length > 0) throw staleEdit(stale.map(({ path }) => path));
  return changesOf(folder, edited);
}

/** Returns the changes as a proposal, with the harness that they make. Throws if they cannot be saved. */
export async function vetEdit(
  folder: OpenFolder,
  changes: Proposal["changes"],
  note = "",
): Promise<{ proposal: Proposal; harness: LoadedHarness }> {
  const { harness } = await folder.load(changes);
  for (const { path, text } of changes) folder.refuseKeys(path, text ?? "", harness);
  const title = titleOf(note) || titleOf(`Edit ${changes.map(({ path }) => path).join(", ")}`);
  const reason = note.trim().replace(/\.$/, "") === title ? "" : note.trim();
  const vetted = await vet(folder, { origin: "edit", title, reason, evidence: "", changes });
  if (!vetted.ok) throw new PitwallError(`This edit cannot be saved. ${vetted.problem}`);
  return vetted.value;
}

/** Says what saving an edit would do, and writes nothing. `check` is the verb of that name. */
export async function reviewEdit(
  runtime: Runtime,
  edited: EditedFile[],
  check: (runtime: Runtime) => Promise<{ problems: Problem[] }>,
): Promise<Review> {
  const folder = await openFolder(runtime);
  const changes = changesOf(folder, edited).filter(({ before, text }) => before !== text);
  const loaded = await folder.load(changes);
  const loads = errorsIn(loaded.problems).length === 0;
  const vetted = loads && changes.length > 0 ? await vetEdit(folder, changes) : undefined;
  const changed = { ...(await runtime.harnesses.today()), ...loaded };
  const { problems } = await check({
    ...runtime,
    harnesses: { ...runtime.harnesses, today: async () => changed },
  });
  return {
    problems,
    loads,
    conflicts: await Promise.all(staleIn(folder, edited).map((file) => conflictOf(folder, file))),
    loosens: vetted?.proposal.loosens ?? [],
    diff: await diffOf(edited),
    jobs: changes.length > 0 ? jobsToTry(folder.setup.today, loaded.harness) : [],
  };
}

async function conflictOf(folder: OpenFolder, { path, before, text }: EditedFile): Promise<Conflict> {
  const theirs = plainOrNull(folder.read(path));
  const both =
    before === null || text === null || theirs === null
      ? undefined
      : merged(plain(before), plain(text), theirs);
  return { path, theirs, diff: await diffOf([{ path, before, text: theirs }]), merged: both ?? null };
}

/** If the edit changes no job itself, it may be to the briefing, which bears on them all. */
function jobsToTry(before: LoadedHarness, after: LoadedHarness): string[] {
  const kept = [...after.jobs.values()].filter(({ name }) => before.jobs.has(name));
  const changed = kept.filter((job) => !isDeepStrictEqual(job, before.jobs.get(job.name)));
  return (changed.length > 0 ? changed : kept).flatMap((job) =>
    job.forEach && comparedPaths(job).length > 0 ? job.name : [],
  );
}
