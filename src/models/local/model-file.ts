import { existsSync } from "node:fs";
import { open, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ModelSettings } from "../backend.ts";
import { writeGguf } from "./convert/write-gguf.ts";
import { bytesAt } from "./hub.ts";
import { locate, missingFile } from "./locate.ts";
import { type DownloadPlan, planDownload } from "./plan-download.ts";
import { requireDisk, requireMemory } from "./room.ts";
import { type DownloadFolder, openScratch } from "./scratch.ts";

/** In bytes, of all the model's weights. The first comes before any is fetched, and so gives the size. */
export interface Download {
  model: string;
  done: number;
  total: number;
  /** The weights have arrived, and the bytes are those of the GGUF file that is being made from them. */
  converting?: true;
}

export interface Fetching extends Omit<ModelSettings, "engines"> {
  onDownload?(progress: Download): void;
  signal?: AbortSignal;
}

/** The path of the model's GGUF file, which is fetched if need be. Throws an error for a person. */
export async function modelFile(model: string, options: Fetching): Promise<string> {
  const source = locate(model, options);
  if (source.kind === "misnamed") throw new Error(source.problem);
  if (existsSync(source.path)) return source.path;
  if (source.kind === "file") throw new Error(missingFile(source.path));

  const plan = await planDownload(source, options.env, options.signal);
  const scratch = await openScratch(dirname(source.path), plan.files);
  let keep = true;
  try {
    await download(model, plan, scratch, options);
    const made = await ggufOf(model, plan, scratch, options).catch((error) => {
      // After a full disk or a Ctrl-C the weights are still good. After any other error they are of no use.
      keep = "code" in error;
      throw error;
    });
    await rename(made, source.path);
    keep = false;
    return source.path;
  } finally {
    await scratch.close(keep);
  }
}

async function download(
  model: string,
  plan: DownloadPlan,
  scratch: DownloadFolder,
  options: Fetching,
): Promise<void> {
  const { repository, files, conversion } = plan;
  const arrived = files.map((file) => bytesAt(scratch.pathOf(file)));
  const total = sum(files.map(({ size }) => size));
  await requireDisk(model, scratch.folder, total - sum(arrived) + (conversion?.bytes ?? 0));
  await requireMemory(model, conversion?.bytes ?? total);
  const tell = () =>
    options.onDownload?.({ model, done: sum(arrived), total: Math.max(sum(arrived), total) });
  if (total > 0) tell();
  for (const [index, file] of files.entries()) {
    await repository.save(file, scratch.pathOf(file), (done) => {
      arrived[index] = done;
      tell();
    });
  }
}

async function ggufOf(
  model: string,
  plan: DownloadPlan,
  scratch: DownloadFolder,
  options: Fetching,
): Promise<string> {
  const paths = plan.files.map(scratch.pathOf);
  if (plan.conversion) {
    const made = join(scratch.folder, "model.gguf");
    await writeGguf(made, plan.conversion, paths, options.signal, (done, total) =>
      options.onDownload?.({ model, done, total, converting: true }),
    );
    return made;
  }
  const [path = ""] = paths;
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0).finally(() => file.close());
  if (buffer.toString() === "GGUF") return path;
  throw new Error(`What was downloaded as ${plan.files[0]?.name} is not a GGUF file. Check the name.`);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
