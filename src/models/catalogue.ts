// The hosted models' names, as their providers gave them in December 2026. They go stale within a year, so a
// provider's own list is preferred wherever it can be had, and nothing here stops a call.
import { nearest } from "../harness/problems.ts";
import { splitName } from "./split-name.ts";

/** By provider. The first of each is the one that a new harness is offered. */
export const CURRENT_MODELS: Record<string, string[]> = {
  anthropic: ["claude-sonnet-5-5", "claude-opus-5-5", "claude-haiku-5-5"],
  openai: ["gpt-5.4-mini", "gpt-6.1-terra", "gpt-6.1-sol", "gpt-6-luna"],
  google: ["gemini-3.8-flash", "gemini-3.5-flash-lite"],
  ollama: ["qwen3:8b"],
};

/** Each pattern matches a name without the date of its snapshot. The day is the latest that any of its models had. */
const RETIREMENTS: [RegExp, string][] = [
  [/^anthropic\/claude-[123][-.]/, "2026-04-20"],
  [/^anthropic\/claude-(sonnet|opus)-4(-0)?$/, "2026-06-15"],
  [/^anthropic\/claude-opus-4-1$/, "2026-08-05"],
  [/^anthropic\/claude-sonnet-4-5$/, "2026-11-30"],
  [/^anthropic\/claude-opus-4-5$/, "2027-01-22"],
  [/^openai\/(gpt-3\.5-turbo|gpt-4|gpt-4-turbo|gpt-4\.1-nano|o1|o1-pro|o[34]-mini)$/, "2026-10-23"],
  [/^openai\/(gpt-5(-mini|-nano|-pro)?|o3(-pro)?)$/, "2026-12-11"],
  [/^openai\/gpt-(4o|4\.1)(-mini)?$/, "2027-01-14"],
  [/^openai\/gpt-5\.1$/, "2027-04-01"],
  [/^google\/gemini-(1\.\d|2\.0)-|^google\/gemini-2\.5-(flash|pro)$/, "2026-12-01"],
];

/** The lowest temperatures that makers advise, for models that they say fall into loops below that. */
const COOLEST: [RegExp, number][] = [
  // Google's "Gemini 3 prompting guide", under "Temperature tuning".
  [/gemini-([3-9]|\d\d|(flash|flash-lite|pro)-latest)/i, 1],
  // The model cards of Qwen3, QwQ and DeepSeek-R1, under their advice on sampling.
  [/qwen[-_]?3|qwq|deepseek[-_.]?r1/i, 0.6],
];

export function coolestFor(name: string): number {
  return COOLEST.find(([pattern]) => pattern.test(name))?.[1] ?? 0;
}

/** Says that the model is retired or soon will be, if that is known. */
export function retirementOf(model: string, now = new Date()): string | undefined {
  const undated = model.replace(/-(\d{4}|\d{8}|\d{4}-\d\d-\d\d)$/, "");
  const day = RETIREMENTS.find(([pattern]) => pattern.test(undated))?.[1];
  if (!day) return undefined;
  return now < new Date(day) ? `${model} will be retired on ${day}` : `${model} has been retired`;
}

/** Names up to three models to use in its place: from the provider's own list, or else from ours. */
export function suggestModels(model: string, listed?: string[]): string | undefined {
  const { provider, name } = splitName(model);
  const names = (listed ?? CURRENT_MODELS[provider] ?? []).filter(
    (each) => !retirementOf(`${provider}/${each}`),
  );
  const offered = nearest(name, names).slice(0, 3);
  if (offered.length === 0) return undefined;
  return `The nearest that exist: ${offered.map((each) => `${provider}/${each}`).join(", ")}`;
}
