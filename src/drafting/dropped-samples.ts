// Samples that are dropped in the console wait in .pitwall/samples/, until a job has a folder for them.
import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Job } from "../harness/harness.ts";
import { notFound, PitwallError } from "../harness/pitwall-error.ts";
import { dropFile, dropFolderOf, itemName } from "../items/drop-file.ts";
import type { Setup } from "../runtime/runtime.ts";
import { storeFile } from "../store/open-store.ts";
import { MOST_SAMPLES } from "./samples.ts";

export class DroppedSamples {
  readonly #folder: string;

  constructor(harness: string) {
    this.#folder = join(dirname(storeFile(realpathSync.native(harness))), "samples");
  }

  names(): string[] {
    return existsSync(this.#folder) ? readdirSync(this.#folder).sort() : [];
  }

  paths(): string[] {
    return this.names().map((name) => join(this.#folder, name));
  }

  /** The same file may be dropped twice. Another file of its name is refused, so that neither is lost. */
  add(given: string, bytes: Uint8Array): void {
    const path = join(this.#folder, itemName(given));
    if (existsSync(path) && readFileSync(path).equals(bytes)) return;
    if (existsSync(path))
      throw new PitwallError("Another sample has that name. Remove it, or rename this one.");
    if (bytes.length === 0) throw new PitwallError("The file is empty.");
    if (this.names().length >= MOST_SAMPLES)
      throw new PitwallError(
        `${MOST_SAMPLES} samples are enough for a first try. Add the rest once the job is there.`,
      );
    mkdirSync(this.#folder, { recursive: true });
    writeFileSync(path, bytes, { flag: "wx" });
  }

  remove(name: string): void {
    if (!this.names().includes(name)) throw notFound(`There is no sample "${name}".`);
    rmSync(join(this.#folder, name));
  }

  /** Moves the samples into the job's folder, if it has one. Returns their new paths. */
  async moveTo(setup: Setup, job: Job): Promise<string[]> {
    const moved: string[] = [];
    for (const name of dropFolderOf(job) === undefined ? [] : this.names()) {
      moved.push(await dropFile(setup, job, name, readFileSync(join(this.#folder, name))));
      this.remove(name);
    }
    return moved;
  }

  /** Moves those of these samples that are still here into the folder. It replaces no file. */
  moveInto(folder: string, names: string[]): void {
    for (const name of this.names()) {
      if (!names.includes(name) || existsSync(join(folder, name))) continue;
      copyFileSync(join(this.#folder, name), join(folder, name), constants.COPYFILE_EXCL);
      this.remove(name);
    }
  }
}
