import { existsSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Attempt } from "../../documents/document.ts";
import { tooLarge } from "../../documents/limits.ts";
import { isPassedOver } from "../../documents/passed-over.ts";
import { findFiles } from "../../policy/find-files.ts";
import { isSecret, placeInWorkspace } from "../../policy/workspace.ts";
import { hashOf } from "../../store/ids.ts";
import type { Access, Candidate, ItemSource } from "../source.ts";
import { filesListedAs } from "./legacy-names.ts";

/** Each file that matches the pattern is an item, which is identified by its content. */
export function fileSource(pattern: string): ItemSource {
  return {
    label: pattern,
    find: (access) => findFileItems(access, pattern),
    files: {
      start: fixedPartOf(pattern),
      list: async (workspace) => (await findFiles(workspace, pattern)).filter((path) => !isPassedOver(path)),
      of: (key) => key,
    },
  };
}

/** Throws if the pattern's folder does not exist, so that a misspelt folder is not mistaken for an empty one. */
async function findFileItems({ workspace, notice, read }: Access, pattern: string): Promise<Candidate[]> {
  if (pattern.endsWith("/") && fixedPartOf(pattern) !== pattern) {
    throw new Error(
      `"for-each" is ${pattern}, which names folders, and a folder cannot be an item yet. For each file in them, write ${pattern}*.`,
    );
  }
  const paths = (await findFiles(workspace, pattern)).filter(
    (path) => !isPassedOver(path) && !isSecret(path),
  );
  if (paths.length === 0) explainNone(workspace, pattern);
  const [deeper] = /^[^*]+\/\*$/.test(pattern)
    ? (await findFiles(workspace, `${pattern}/*`)).filter((path) => !isPassedOver(path))
    : [];
  if (deeper)
    notice(`${pattern} does not reach into folders, so ${deeper} is not taken. For that, write ${pattern}*.`);
  const files = [...new Set(paths)].flatMap((path): { path: string; location?: Buffer }[] => {
    const legacy = path.includes("\ufffd") ? filesListedAs(workspace, path) : [];
    return legacy.length > 0 ? legacy : [{ path }];
  });
  return files.map(({ path, location }) => ({
    key: path.normalize(),
    identity: readBytes(workspace, path, location).identity,
    async read() {
      const { identity, bytes } = readBytes(workspace, path, location);
      const key = path.normalize();
      const name = posix.basename(key);
      return { identity, ...(await read({ key, name, fields: {} }, [{ name, bytes }])) };
    },
  }));
}

/** Returns the start of a pattern, up to the first segment that has a wildcard. */
function fixedPartOf(pattern: string): string {
  return /^(.*?)(?:\/?[^/]*[*?[{(].*)?$/s.exec(pattern)?.[1] ?? "";
}

function explainNone(workspace: string, pattern: string): void {
  const fixed = fixedPartOf(pattern);
  if (!existsSync(join(workspace, fixed))) {
    throw new Error(
      `"for-each" names ${fixed}, which is not in the workspace ${workspace}. Create it, or correct the job.`,
    );
  }
  if (fixed === pattern && statSync(join(workspace, fixed)).isDirectory()) {
    throw new Error(
      `"for-each" names the folder ${fixed}. For each file in it, write ${posix.join(fixed, "*")}.`,
    );
  }
}

/**
 * A file is identified by its content. An unreadable file is identified by its path, its problem and its state.
 * `location` is where the file is, if its name is not UTF-8.
 */
export function readBytes(
  workspace: string,
  path: string,
  location?: Buffer,
): { identity: string; bytes: Attempt<Uint8Array> } {
  const unread = (problem: string, state = ""): ReturnType<typeof readBytes> => ({
    identity: `unread:${hashOf(`${path}\n${problem}\n${state}`)}`,
    bytes: { ok: false, problem },
  });
  const placed = placeInWorkspace(workspace, path);
  if (!placed.ok) return unread(placed.problem);
  try {
    const { size, mtimeMs } = statSync(location ?? placed.absolute);
    const problem = tooLarge(size);
    if (problem) return unread(problem, `${size} ${mtimeMs}`);
    const value = readFileSync(location ?? placed.absolute);
    // An empty file is identified by its path. All have the same content, yet each is someone's failed upload.
    return { identity: `content:${hashOf(size > 0 ? value : path)}`, bytes: { ok: true, value } };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return unread(
      code === "ENOENT" ? "There is no such file." : `It cannot be opened (${code}). Check its permissions.`,
    );
  }
}
