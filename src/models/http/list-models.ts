import * as z from "zod";
import type { Endpoint } from "./endpoint.ts";
import { getJson } from "./get-json.ts";

/** The lists also have models that draw, speak, embed or moderate, and say so only in their names. */
const NOT_FOR_TEXT = /embed|image|dall-e|sora|tts|audio|realtime|transcribe|whisper|moderation|-live\b/i;

const usualList = z.object({
  // Ollama gives null when it has no model.
  data: z
    .array(z.object({ id: z.string(), created: z.number().nullish(), shutdown_date: z.string().nullish() }))
    .nullable(),
});
const googleList = z.object({
  models: z.array(z.object({ name: z.string(), supportedGenerationMethods: z.array(z.string()).optional() })),
});

/** The names of the provider's models that write text and have no end announced, newest first where it says. Throws. */
export async function listModels(endpoint: Endpoint): Promise<string[]> {
  const names = endpoint.api === "google" ? await listGoogle(endpoint) : await listUsual(endpoint);
  return names.filter((name) => !NOT_FOR_TEXT.test(name));
}

async function listUsual(endpoint: Endpoint): Promise<string[]> {
  const path = endpoint.api === "anthropic" ? "models?limit=1000" : "models";
  const { data } = usualList.parse(await getJson(endpoint, path));
  return (data ?? [])
    .filter(({ shutdown_date }) => !shutdown_date)
    .sort((a, b) => (b.created ?? 0) - (a.created ?? 0))
    .map(({ id }) => id);
}

async function listGoogle(endpoint: Endpoint): Promise<string[]> {
  const { models } = googleList.parse(await getJson(endpoint, "models?pageSize=1000"));
  return models
    .filter(({ supportedGenerationMethods: methods }) => methods?.includes("generateContent") ?? true)
    .map(({ name }) => name.replace(/^models\//, ""));
}
