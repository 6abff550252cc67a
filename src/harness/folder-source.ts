import { readdirSync, readFileSync, realpathSync, type Stats } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Attempt } from "../documents/document.ts";
import { tooLarge } from "../documents/limits.ts";
import { isPassedOver } from "../documents/passed-over.ts";
import { isPlainText, readDocument } from "../documents/read-document.ts";
import { decodeText } from "../documents/text.ts";
import { isSecret } from "../policy/workspace.ts";
import { hashOf } from "../store/ids.ts";
import type { Source } from "./source.ts";
import { anyChanged, peek, stampOf } from "./stamp.ts";

/** Documents that are given to a model by their text. HTML is not among them: it may be a report's template. */
const isExtracted = (path: string): boolean => !isPlainText(path) && !/\.(html?|csv|tsv|jsonl?)$/i.test(path);

/** How long a file that has just been emptied is given to fill again. */
const SAVE_MS = 250;

export class FolderSource implements Source {
  readonly files: Record<string, string> = Object.create(null);
  /** The stamp of each absolute path that was looked at, or looked for. */
  readonly stamps = new Map<string, string>();
  readonly #folder: string;
  readonly #ignored: Set<string>;

  constructor(folder: string, ignored: Set<string>) {
    this.#ignored = ignored;
    this.#folder = folder;
  }

  async list(path: string): Promise<string[]> {
    return this.#walk(path, new Set()).sort();
  }

  /** The names at the top of a folder. */
  names(path: string): string[] {
    return this.stat(path)?.isDirectory() ? readdirSync(join(this.#folder, path)) : [];
  }

  async read(path: string): Promise<Attempt<string> | undefined> {
    await this.#untilSaved(path);
    const bytes = this.#bytes(path);
    if (!bytes?.ok) return bytes;
    const text = isExtracted(path) ? await extract(path, bytes.value) : decodeText(bytes.value);
    if (text.ok) this.files[path] = text.value;
    return text;
  }

  async include(path: string): Promise<void> {
    const bytes = path in this.files ? undefined : this.#bytes(path);
    if (!bytes?.ok) return;
    const text = decodeText(bytes.value);
    this.files[path] = text.ok
      ? text.value
      : `A file that is not text, with the hash ${hashOf(bytes.value)}.`;
  }

  /** Whether anything that was looked at, or looked for, has changed since. */
  hasChanged(): boolean {
    return anyChanged(this.stamps);
  }

  stat(path: string): Stats | undefined {
    const absolute = join(this.#folder, path);
    const stats = peek(absolute);
    // The first stamp is from before the file was read. A later one could be of a save that the read missed.
    if (!this.stamps.has(absolute)) this.stamps.set(absolute, stampOf(stats));
    return this.#ignored.has(absolute) ? undefined : stats;
  }

  /** An editor that saves in place empties the file first. Read at that moment, a harness would have no rules. */
  async #untilSaved(path: string): Promise<void> {
    const isBeingSaved = (stats?: Stats): boolean =>
      stats?.size === 0 && Math.abs(Date.now() - stats.mtimeMs) < SAVE_MS;
    while (isBeingSaved(peek(join(this.#folder, path)))) await setTimeout(10);
  }

  #bytes(path: string): Attempt<Uint8Array> | undefined {
    const stats = this.stat(path);
    if (!stats?.isFile()) return undefined;
    const real = realpathSync(join(this.#folder, path));
    if (isSecret(path) || isSecret(relative(this.#folder, real))) {
      return { ok: false, problem: "It is protected: .env files and .pitwall/ never go to a model." };
    }
    const problem = tooLarge(stats.size);
    if (problem) return { ok: false, problem };
    try {
      return { ok: true, value: readFileSync(real) };
    } catch (error) {
      return { ok: false, problem: `It cannot be opened (${(error as NodeJS.ErrnoException).code}).` };
    }
  }

  #walk(path: string, above: Set<number>): string[] {
    const stats = this.stat(path);
    if (!stats?.isDirectory()) return stats ? [path] : [];
    // A link can lead back to a folder that holds it.
    if (above.has(stats.ino)) return [];
    return this.names(path)
      .filter((name) => !isPassedOver(name) && name !== "node_modules")
      .flatMap((name) => this.#walk(`${path}/${name}`, new Set([...above, stats.ino])));
  }
}

async function extract(path: string, bytes: Uint8Array): Promise<Attempt<string>> {
  const document = await readDocument(path, bytes);
  return document.ok ? { ok: true, value: document.value.text } : document;
}
