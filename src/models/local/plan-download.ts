// Which files of which repository a model's name stands for.
import type { Environment } from "../../harness/variables.ts";
import { describeLlama, type LlamaDescription } from "./convert/describe-llama.ts";
import { isQuant } from "./convert/quantize.ts";
import { type HubRepository, NotServed, openRepository, type RemoteFile } from "./hub.ts";
import type { HubSource } from "./locate.ts";

const PREFERRED_QUANTS = ["Q4_K_M", "Q8_0"];

export interface DownloadPlan {
  repository: HubRepository;
  /** One GGUF file or, with `conversion`, the safetensors files to make one from. */
  files: RemoteFile[];
  conversion?: LlamaDescription;
}

export async function planDownload(
  source: HubSource,
  env: Environment,
  signal: AbortSignal | undefined,
): Promise<DownloadPlan> {
  const { repository: name, quant } = source;
  const repository = openRepository(name, env, signal);
  if (source.file) return planGguf(repository, source.file);
  const files = await repository.files();
  const gguf = chooseGguf(files, quant);
  if (gguf) return planGguf(repository, gguf);
  if (ggufsAmong(files).length > 0)
    throw new Error(`${name} has no ${quant} file. Choose from: ${ggufsAmong(files).join(", ")}.`);

  const makers = quant && (await planMakersGguf(openRepository(`${name}-GGUF`, env, signal), quant));
  return makers || planConversion(source, repository, files);
}

async function planGguf(repository: HubRepository, file: string): Promise<DownloadPlan> {
  if (/-\d+-of-\d+\.gguf$/.test(file))
    throw new Error(`${file} is one part of several. Download them all, and name the first as local/<file>.`);
  return { repository, files: [await repository.describe(file)] };
}

/** Makers publish their own GGUF files in a second repository, which is a third of the download. */
async function planMakersGguf(repository: HubRepository, quant: string): Promise<DownloadPlan | undefined> {
  try {
    const gguf = chooseGguf(await repository.files(), quant);
    return gguf ? await planGguf(repository, gguf) : undefined;
  } catch (error) {
    if (error instanceof NotServed) return undefined;
    throw error;
  }
}

async function planConversion(
  source: HubSource,
  repository: HubRepository,
  files: string[],
): Promise<DownloadPlan> {
  const name = source.repository;
  const shards = files.filter((file) => /^model(-\d+-of-\d+)?\.safetensors$/.test(file));
  if (shards.length === 0)
    throw new Error(`${name} has neither GGUF nor safetensors files. Name a repository of GGUF files.`);
  const quant = source.quant?.toUpperCase() ?? "Q8_0";
  if (!isQuant(quant))
    throw new Error(
      `${name} has no ${source.quant} file. Write :Q4_K or :Q8_0, to which it can be converted.`,
    );
  // This comes before the weights, so that a model that cannot be converted costs no long download.
  const conversion = await describeLlama(name, quant, (file) =>
    files.includes(file) ? repository.text(file) : Promise.resolve(undefined),
  );
  return { repository, files: await Promise.all(shards.map(repository.describe)), conversion };
}

/** A projector is the vision half of a model, and cannot run alone. */
function ggufsAmong(files: string[]): string[] {
  return files.filter((file) => /\.gguf$/i.test(file) && !/mmproj/i.test(file)).sort();
}

function chooseGguf(files: string[], quant: string | undefined): string | undefined {
  const ggufs = ggufsAmong(files);
  const inQuant = (wanted: string) =>
    ggufs.find((file) => new RegExp(`(^|[-._/])${wanted}[-.]`, "i").test(file));
  // As in llama.cpp, Q4_K also stands for Q4_K_M.
  if (quant) return inQuant(quant) ?? inQuant(`${quant}_M`);
  return PREFERRED_QUANTS.map(inQuant).find(Boolean) ?? ggufs[0];
}
