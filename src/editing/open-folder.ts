// An editor sees the harness's files as they are on disk, even while they have errors, and always with plain line ends.
import type { Change } from "../harness/changed-source.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import { unmarked } from "../harness/markdown.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { errorsIn, Problems } from "../harness/problems.ts";
import { readRubric } from "../harness/rubric.ts";
import { messageOf } from "../journal/stops.ts";
import type { Folder } from "../proposals/proposer.ts";
import { folderFor } from "../runs/proposer-for.ts";
import { requirePerson } from "../runtime/person.ts";
import type { Runtime, Setup } from "../runtime/runtime.ts";
import { secretsOf } from "../runtime/secrets.ts";
import { anySetup } from "../runtime/setup.ts";
import { plain } from "../tools/files/rewrite.ts";

export interface OpenFolder extends Folder {
  setup: Setup;
  /** The harness that the files make now. It may have errors. */
  current: LoadedHarness;
  /** Returns a file's text with its own line ends, or null if there is none. Throws if it may not be edited. */
  read(path: string): string | null;
  /** Throws if the text holds a key of the environment or of this harness. */
  refuseKeys(path: string, text: string, harness: LoadedHarness): void;
}

export interface ListedFile {
  path: string;
  /** A rubric and a job can be edited in a form. */
  kind: "rubric" | "job" | "text";
}

export async function openFolder(runtime: Runtime): Promise<OpenFolder> {
  requirePerson(runtime.folder, "edit it");
  const setup = await anySetup(runtime);
  const folder = await folderFor(setup);
  const loads = new Map<string, ReturnType<Folder["load"]>>();
  function load(changes: Change[]): ReturnType<Folder["load"]> {
    const key = JSON.stringify(changes.map(({ path, text }) => [path, text]));
    const loaded = loads.get(key) ?? folder.load(changes);
    loads.set(key, loaded);
    return loaded;
  }
  function refuseKeys(path: string, text: string, today: LoadedHarness): void {
    // The secrets are remembered for each environment, so a copy makes them be found anew for this harness.
    if (secretsOf({ ...setup, today, env: { ...setup.env } }).reply(text) !== text)
      throw new PitwallError(
        `There is a key in ${path}, so it can be neither shown nor saved here. Set the key under Keys, and write \${ITS_NAME} in its place.`,
      );
  }
  function readFile(path: string): string | null {
    try {
      return folder.files.read(path);
    } catch (error) {
      throw new PitwallError(messageOf(error));
    }
  }
  const { harness: current } = await load([]);
  function read(path: string): string | null {
    const text = readFile(path);
    refuseKeys(path, text ?? "", current);
    return text;
  }
  return { ...folder, setup, current, load, read, refuseKeys };
}

export async function listFiles(runtime: Runtime): Promise<ListedFile[]> {
  const { current } = await openFolder(runtime);
  return Object.entries(current.files).map(([path, text]) => ({ path, kind: kindOf(path, text) }));
}

/** The text is null for a file that does not exist yet, but could be made. */
export async function openFile(
  runtime: Runtime,
  path: string,
): Promise<ListedFile & { text: string | null }> {
  const found = (await openFolder(runtime)).read(path);
  const text = found && plain(found);
  return { path, kind: kindOf(path, text ?? ""), text };
}

function kindOf(path: string, text: string): ListedFile["kind"] {
  if (!/\.md$/i.test(path) || /^evals\/|\/readme\.md$/i.test(path)) return "text";
  if (path.startsWith("jobs/")) return "job";
  const problems = new Problems();
  readRubric({ path, text: unmarked(text) }, problems);
  return errorsIn(problems.list()).length === 0 ? "rubric" : "text";
}
