// People work in Pitwall's own report, for example by filling in decisions. Such a file is never written over.
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Context } from "../runtime/runtime.ts";
import { hashOf } from "../store/ids.ts";
import { changeNote, readNote } from "../store/notes.ts";
import { findRun } from "../store/runs.ts";

/** The newest hash is noted before its file is in place, so the file may still have an earlier one. */
const KEPT_HASHES = 3;

interface Written {
  hashes: string[];
  /** The run's earlier reports, which a person has taken over. */
  left: string[];
}

type Place = Pick<Context, "database" | "workspace">;

const noteOf = (run: string): string => `${run} report`;

/** Returns the run's reports that a person has changed or has open. It is undefined if the run has no report of Pitwall's own. */
export async function editedReports(
  { database, workspace }: Place,
  run: string,
): Promise<string[] | undefined> {
  const written = await readNote<Written>(database, noteOf(run));
  const path = written && (await findRun(database, run))?.report;
  if (!written || !path || !existsSync(join(workspace, path))) return written?.left;
  const file = join(workspace, path);
  const isEdited = isOpen(file) || !written.hashes.includes(hashOf(readFileSync(file)));
  return isEdited ? [...new Set([...written.left, path])] : written.left;
}

/** Excel and LibreOffice each keep a file of their own beside one that they have open. */
function isOpen(file: string): boolean {
  return [`~$${basename(file)}`, `.~lock.${basename(file)}#`].some((lock) =>
    existsSync(join(dirname(file), lock)),
  );
}

export async function noteWritten(
  { database }: Place,
  run: string,
  content: string | Buffer,
  left: string[],
): Promise<void> {
  await changeNote<Written>(database, noteOf(run), (before) => ({
    hashes: [...new Set([hashOf(content), ...(before?.hashes ?? [])])].slice(0, KEPT_HASHES),
    left,
  }));
}
