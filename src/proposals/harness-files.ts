// This class reads and writes the files on disk that a proposal may change.
import { readFileSync, rmSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { isEditable } from "../documents/text.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import { isHarnessFile, PARTS } from "../harness/load-harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { messageOf } from "../journal/stops.ts";
import { placeInWorkspace, within } from "../policy/workspace.ts";
import { replaceFile } from "../tools/files/contents.ts";
import type { WorkspaceFile } from "../tools/files/reach.ts";
import type { Proposal } from "./proposal.ts";

export class HarnessFiles {
  readonly #folder: string;
  readonly #harness: LoadedHarness;

  constructor(folder: string, harness: LoadedHarness) {
    this.#folder = folder;
    this.#harness = harness;
  }

  /** Returns null if there is no such file. Throws if a proposal may not change the file. */
  read(path: string): string | null {
    const { absolute } = this.#place(path);
    const stats = statSync(absolute, { throwIfNoEntry: false });
    if (!stats) return null;
    const bytes = stats.isFile() ? readFileSync(absolute) : undefined;
    if (!bytes || !isEditable(bytes))
      throw new Error(
        `${path} is not a text file in UTF-8, so a change would damage it. If it is text, save it as UTF-8.`,
      );
    return bytes.toString("utf8");
  }

  /** Returns the files that are neither as the proposal found them nor as it would leave them. */
  staleIn({ changes }: Proposal): string[] {
    return changes.flatMap(({ path, before, text }) =>
      [before, text].includes(this.read(path)) ? [] : path,
    );
  }

  /** If one file cannot be written, those before it are put back. */
  write({ changes }: Proposal): void {
    for (const [index, { path, text }] of changes.entries()) {
      try {
        this.#put(path, text);
      } catch (error) {
        for (const written of changes.slice(0, index)) this.#put(written.path, written.before);
        throw new PitwallError(`${path} cannot be written, so nothing was changed. ${messageOf(error)}`);
      }
    }
  }

  #put(path: string, text: string | null): void {
    const file = this.#place(path);
    if (text === null) rmSync(file.named, { force: true });
    else replaceFile(file, text);
  }

  #place(path: string): WorkspaceFile {
    const placed = placeInWorkspace(this.#folder, path);
    const named = join(this.#folder, path);
    const isPlain = path === posix.normalize(path) && !/^\/|\/$|[\\\p{Cc}]/u.test(path);
    // A link must not make a change to one file pass for a change to another.
    const isOwn = (file: string): boolean =>
      !/(^|\/)\.git(\/|$)/i.test(within(this.#folder, file) ?? "") &&
      (isHarnessFile(this.#folder, file) ||
        Object.keys(this.#harness.files).some((known) => join(this.#folder, known) === file));
    if (placed.ok && isPlain && !PARTS.includes(path) && isOwn(named) && isOwn(placed.absolute))
      return { named, absolute: placed.absolute, relative: path };
    throw new Error(
      `${path} is not one of the harness's files. Name HARNESS.md, or a file in ${PARTS.map((part) => `${part}/`).join(", ")}, from the harness folder.`,
    );
  }
}
