// Asks a model's file or its server what the model is. Nothing is downloaded or loaded for that.
import { existsSync } from "node:fs";
import * as z from "zod";
import type { ModelSettings } from "./backend.ts";
import { resolveEndpoint } from "./http/endpoint.ts";
import { getJson } from "./http/get-json.ts";
import { locate } from "./local/locate.ts";
import { loadRuntime } from "./local/runtime.ts";
import { type Facts, parametersIn } from "./profile.ts";
import { splitName } from "./split-name.ts";

/** Ollama passes on each request for a model such as `gpt-oss:20b-cloud`, and then gives no `remote_host` of its own. */
const IN_OLLAMAS_CLOUD = /:([^/]*-)?cloud$/i;

const ollamaDescription = z.object({
  details: z.object({ parameter_size: z.string().optional() }).optional(),
  capabilities: z.array(z.string()).default([]),
  remote_host: z.string().optional(),
});

/** Returns undefined if the file or the server is not there yet. It does not throw: the first call says what is wrong. */
export async function findFacts(model: string, setting: ModelSettings): Promise<Facts | undefined> {
  const { provider, name } = splitName(model);
  try {
    if (provider === "local") return await readFileFacts(model, setting);
    return provider === "ollama" ? await askOllama(name, setting) : {};
  } catch {
    return undefined;
  }
}

async function readFileFacts(model: string, setting: ModelSettings): Promise<Facts | undefined> {
  const source = locate(model, setting);
  if (source.kind === "misnamed" || !existsSync(source.path)) return undefined;
  const { library, llama } = await loadRuntime();
  const info = await library.readGgufFileInfo(source.path, { sourceType: "filesystem", logWarnings: false });
  return { parameters: (await library.GgufInsights.from(info, llama)).totalParameters };
}

async function askOllama(model: string, setting: ModelSettings): Promise<Facts | undefined> {
  const endpoint = resolveEndpoint("ollama", setting);
  if (endpoint.kind === "failure") return undefined;
  const described = ollamaDescription.parse(await getJson(endpoint, "../api/show", { model }));
  return {
    parameters: parametersIn(described.details?.parameter_size ?? ""),
    pictures: described.capabilities.includes("vision"),
    isRelayed: !!described.remote_host || IN_OLLAMAS_CLOUD.test(model),
  };
}
