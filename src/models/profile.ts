// Works out a model's profile, from its name, its settings, and what its file or its server says.
import type { Engines, ModelChoice } from "../harness/engines.ts";
import type { ModelSettings, Try } from "./backend.ts";
import { coolestFor } from "./catalogue.ts";
import { apiOf, isOllama, isOnThisMachine } from "./http/endpoint.ts";
import type { Profile, Sampling } from "./model.ts";
import { GUESSED_WINDOW, statedWindow } from "./reliability/window.ts";
import { splitName } from "./split-name.ts";

const [TINY_BELOW, SMALL_BELOW] = [1e9, 10e9];

/** The windows to assume where none is stated. Ollama's is its default on a small machine, and it silently drops what does not fit. */
const USUAL_WINDOWS: Record<string, number> = { local: 8192, ollama: 4096 };

/** The most tokens of a reply, by the model's size. They leave room for its reasoning, which counts too. */
const CEILINGS = { tiny: 4096, small: 8192, large: 32_768 };

/** What a model's file or its server says of it. */
export interface Facts {
  parameters?: number;
  pictures?: boolean;
  /** A server on this machine only passes its calls on to a host. */
  isRelayed?: boolean;
}

export function profileOf(
  choice: ModelChoice,
  setting: Omit<ModelSettings, "folder">,
  facts: Facts = {},
): Profile {
  const { provider, name } = splitName(choice.model);
  const dialect = dialectOf(provider, setting.engines);
  const named = dialect === "script" ? undefined : parametersIn(name);
  // What runs in this process fits a laptop, even before its file is there to say how large it is.
  const usual = dialect === "in-process" ? TINY_BELOW : Number.POSITIVE_INFINITY;
  const parameters = choice.parameters ?? facts.parameters ?? named ?? usual;
  const size = parameters < TINY_BELOW ? "tiny" : parameters < SMALL_BELOW ? "small" : "large";
  const isServedHere = provider === "ollama" || isOnThisMachine(provider, setting);
  const isLocal = dialect === "in-process" || (isServedHere && !facts.isRelayed);
  const isSerial = dialect === "in-process" || isOllama(provider, setting) || (isLocal && size !== "large");
  // Ollama's cloud gives each model its whole window.
  const usualWindow = facts.isRelayed ? undefined : USUAL_WINDOWS[provider];
  const coolest = coolestFor(name);
  return {
    dialect,
    isLocal,
    concurrency: setting.engines.providers[provider]?.concurrency ?? (isSerial ? 1 : undefined),
    window: statedWindow(choice, setting.engines) ?? usualWindow ?? GUESSED_WINDOW,
    size,
    // Ollama may drop a picture without an error, so its model gets one only if it is known to take them.
    pictures: facts.pictures ?? !["local", "script", "ollama"].includes(provider),
    probabilities: dialect === "in-process" || dialect === "openai-compatible",
    sampling: {
      varied: 0.7,
      coolest,
      // The vendors end a reply by themselves, but a server of one's own may go on for hours.
      ceiling: dialect === "openai-compatible" || coolest > 0 ? CEILINGS[size] : undefined,
      copiesItself: size === "tiny",
      rambles: size === "tiny",
      canSkipThinking: provider === "ollama",
    },
  };
}

/** The temperature to send. A short answer ends too soon to loop, so it gets the one that was asked for. */
export function temperatureFor({ choice, request }: Try, { coolest }: Sampling): number | undefined {
  const wish = request.temperature;
  return choice.temperature ?? (wish === undefined || request.expects ? wish : Math.max(wish, coolest));
}

function dialectOf(provider: string, engines: Engines): Profile["dialect"] {
  if (provider === "local") return "in-process";
  return provider === "script" ? provider : apiOf(provider, engines);
}

const UNITS: Record<string, number> = { m: 1e6, b: 1e9 };

/** The size in a name such as `qwen3:4b`, `SmolLM2-135M-Instruct` or `mixtral-8x7b`. */
export function parametersIn(name: string): number | undefined {
  const sizes = [...name.matchAll(/(?:^|[-_:/ ])(?:(\d+)x)?(\d+(?:\.\d+)?)([mb])(?![a-z\d])/gi)].map(
    ([, experts = 1, count, unit = ""]) => Number(experts) * Number(count) * (UNITS[unit.toLowerCase()] ?? 0),
  );
  // "1M" in a name is a window of a million tokens.
  const plausible = sizes.filter((size) => size >= 10e6);
  return plausible.length > 0 ? Math.max(...plausible) : undefined;
}
