// The providers and models that a person is offered for a new harness, at a terminal and in the console.
import { messageOf } from "../journal/stops.ts";
import { CURRENT_MODELS, retirementOf } from "../models/catalogue.ts";
import type { Endpoint } from "../models/http/endpoint.ts";
import { listModels } from "../models/http/list-models.ts";

export const PROVIDERS = [
  { value: "anthropic", label: "Anthropic" },
  { value: "openai", label: "OpenAI" },
  { value: "google", label: "Google" },
  { value: "ollama", label: "Ollama", hint: "if it runs on this machine" },
] as const;

/** An example's scripted demo, whose replies come from a file. */
export const DEMO = "script/demo.yaml";

export interface OfferedModels {
  models: string[];
  /** Why the provider's own list could not be had. The models are then those that Pitwall knows of. */
  problem: string | null;
}

/** Returns the provider's own list, with the models that Pitwall knows of first. */
export async function offeredModels(provider: string, endpoint: Endpoint): Promise<OfferedModels> {
  const known = CURRENT_MODELS[provider] ?? [];
  try {
    const listed = (await listModels(endpoint)).filter((name) => !retirementOf(`${provider}/${name}`));
    return {
      models: [...new Set([...known.filter((name) => listed.includes(name)), ...listed])],
      problem: null,
    };
  } catch (error) {
    return { models: known, problem: messageOf(error) };
  }
}
