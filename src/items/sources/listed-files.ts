// A listed file is on disk or in a zip. It has been found, and is read only when it is loaded.
import { readFileSync, statSync } from "node:fs";
import { type Attempt, failure } from "../../documents/document.ts";
import { tooLarge } from "../../documents/limits.ts";
import { isPassedOver } from "../../documents/passed-over.ts";
import { findFiles } from "../../policy/find-files.ts";
import { isSecret, placeInWorkspace } from "../../policy/workspace.ts";
import { hashOf } from "../../store/ids.ts";
import { filesListedAs } from "./legacy-names.ts";

export interface ListedFile {
  /** The path from the workspace. In a zip it goes on from the zip's own path, as in `exports/may.zip/ada/cv.pdf`. */
  path: string;
  size: number;
  /** Where the file is on disk, unless it is in a zip or may not be read. */
  location?: string | Buffer;
  load(): Promise<Loaded>;
}

export interface Loaded {
  identity: string;
  bytes: Attempt<Uint8Array>;
}

/** A path that Node has listed stands for several files if their names are not UTF-8. */
export function filesAt(workspace: string, listed: string): ListedFile[] {
  const legacy = listed.includes("\ufffd") ? filesListedAs(workspace, listed) : [];
  return (legacy.length > 0 ? legacy : [{ path: listed, location: undefined }]).map(
    ({ path, location: raw }) => {
      const placed = placeInWorkspace(workspace, path);
      const location = placed.ok ? (raw ?? placed.absolute) : undefined;
      return {
        path: path.normalize(),
        get size() {
          return (location && statSync(location, { throwIfNoEntry: false })?.size) || 0;
        },
        location,
        load: async () => readBytes(workspace, path, raw),
      };
    },
  );
}

const MOST_UNZIPPED = 4 * 1024 ** 3;
const TOO_LARGE = "Unzipped, it is over the limit of 4 GB. Split it into smaller zips.";

/** Lists the files in a zip that is on disk. The zip itself may be over the limit for a file. */
export async function filesInZip(zip: ListedFile): Promise<Attempt<ListedFile[]>> {
  const { listZip } = await import("../../documents/containers/zip.ts");
  const { location } = zip;
  const source =
    typeof location === "string" ? { ok: true as const, value: location } : (await zip.load()).bytes;
  const entries = source.ok ? await listZip(source.value) : source;
  if (!entries.ok) return entries;
  if (entries.value.reduce((sum, { size }) => sum + size, 0) > MOST_UNZIPPED) return failure(TOO_LARGE);
  const files = entries.value.map(({ path: inner, size, read }): ListedFile => {
    const path = `${zip.path}/${inner}`;
    return { path, size, load: async () => loaded(path, await read()) };
  });
  return { ok: true, value: files };
}

/** A file is identified by its content. An unreadable file is identified by its path, its problem and its `state`. */
export function loaded(path: string, bytes: Attempt<Uint8Array>, state = ""): Loaded {
  if (!bytes.ok) return { identity: `unread:${hashOf(`${path}\n${bytes.problem}\n${state}`)}`, bytes };
  // An empty file is identified by its path. All have the same content, yet each is someone's failed upload.
  return { identity: `content:${hashOf(bytes.value.length > 0 ? bytes.value : path)}`, bytes };
}

/** `location` is where the file is, if its name is not UTF-8. */
export function readBytes(workspace: string, path: string, location?: Buffer): Loaded {
  const placed = placeInWorkspace(workspace, path);
  if (!placed.ok) return loaded(path, failure(placed.problem));
  try {
    const { size, mtimeMs } = statSync(location ?? placed.absolute);
    const problem = tooLarge(size);
    if (problem) return loaded(path, failure(problem), `${size} ${mtimeMs}`);
    return loaded(path, { ok: true, value: readFileSync(location ?? placed.absolute) });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const problem =
      code === "ENOENT" ? "There is no such file." : `It cannot be opened (${code}). Check its permissions.`;
    return loaded(path, failure(problem));
  }
}

/** Returns the paths that match, without secrets and the litter that programs leave. */
export async function onDisk(workspace: string, pattern: string | undefined): Promise<string[]> {
  const paths = pattern === undefined ? [] : await findFiles(workspace, pattern);
  return [...new Set(paths)].filter((path) => !isPassedOver(path) && !isSecret(path));
}
