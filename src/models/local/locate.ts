import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { ModelSettings } from "../backend.ts";

/** No part starts with a dot, so that a name cannot lead out of the cache. */
const PART = String.raw`\w[\w.+-]*`;
const ADDRESS = new RegExp(String.raw`^hf:(${PART}/${PART})(?:((?:/${PART})+\.gguf)|:(\w+))?$`, "i");

export interface HubSource {
  kind: "hub";
  /** Where it is, or will be, in the cache. The name alone decides this, so a cached model needs no network. */
  path: string;
  repository: string;
  file: string | undefined;
  quant: string | undefined;
}

export type ModelLocation =
  HubSource | { kind: "file"; path: string } | { kind: "misnamed"; problem: string };

/** Reads a model's name, with or without its `local/`. */
export function locate(model: string, { folder, env }: Omit<ModelSettings, "engines">): ModelLocation {
  const name = model.replace(/^local\//, "");
  const home = env.HOME || homedir();
  if (!name.startsWith("hf:")) {
    return { kind: "file", path: name.startsWith("~/") ? join(home, name.slice(2)) : resolve(folder, name) };
  }
  const [, repository, slashed, quant] = ADDRESS.exec(name) ?? [];
  if (!repository) {
    const form = "local/hf:<owner>/<repository>, which may end in /<file>.gguf or in :<quantization>";
    return { kind: "misnamed", problem: `"${name}" is not a model's address. Write ${form}.` };
  }
  const cache =
    env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME) ? env.XDG_CACHE_HOME : join(home, ".cache");
  const file = slashed?.slice(1);
  const path = join(
    cache,
    "pitwall",
    "models",
    repository,
    file ?? `${quant?.toUpperCase() ?? "default"}.gguf`,
  );
  return { kind: "hub", path, repository, file, quant };
}

export function missingFile(path: string): string {
  return `The model file ${path} does not exist. Put a GGUF file there, or name one with local/hf:<owner>/<repository>.`;
}
