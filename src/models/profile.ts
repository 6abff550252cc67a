// What Pitwall knows of a model, wherever it runs. Whatever treats one model unlike another asks this.
import type { Engines, ModelChoice } from "../harness/engines.ts";
import type { Setting } from "./backend.ts";
import { type Api, apiOf, isOnThisMachine } from "./http/endpoint.ts";
import { statedWindow } from "./reliability/window.ts";
import { splitName } from "./split-name.ts";

const [TINY_BELOW, SMALL_BELOW] = [1e9, 10e9];

/** Ollama's is its default on a small machine. Beyond its window it drops the oldest messages, the task first. */
const USUAL_WINDOWS: Record<string, number> = { local: 8192, ollama: 4096 };

export interface Profile {
  /** How it is spoken to. */
  dialect: Api | "in-process" | "script";
  /** Whether it runs on the user's own machine, where another call costs little and a longer one costs time. */
  isLocal: boolean;
  /** The tokens that an agent's context is kept within: the stated window, or else a usual one for its sort. */
  window: number;
  /** Under a billion parameters it is tiny, and under ten billion small. One of unknown size is taken for large. */
  size: "tiny" | "small" | "large";
  /** How many calls it is sent at once, if there is a limit. */
  concurrency: number | undefined;
  pictures: boolean;
  /** Whether it is asked for the probabilities of its tokens. A server may still give none. */
  probabilities: boolean;
  sampling: Sampling;
}

export interface Sampling {
  /** The temperature of answers that are meant to differ, such as votes. */
  varied: number;
  /** Whether it copies a refused reply whatever it is told, so that a new draw does better than a correction. */
  copiesItself: boolean;
  /** Whether it loses its way in JSON, and so must be held to short texts and lists. */
  rambles: boolean;
  /** Whether it can be told not to think before a short answer. */
  canSkipThinking: boolean;
}

/** What a model's file or its server says of it. */
export interface Facts {
  parameters?: number;
  pictures?: boolean;
  /** A server on this machine only passes its calls on to a host. */
  isRelayed?: boolean;
}

export function profileOf(choice: ModelChoice, setting: Omit<Setting, "folder">, facts: Facts = {}): Profile {
  const { provider, name } = splitName(choice.model);
  const dialect = dialectOf(provider, setting.engines);
  const named = dialect === "script" ? undefined : parametersIn(name);
  // What runs in this process fits a laptop, even before its file is there to say how large it is.
  const usual = dialect === "in-process" ? TINY_BELOW : Number.POSITIVE_INFINITY;
  const parameters = choice.parameters ?? facts.parameters ?? named ?? usual;
  const size = parameters < TINY_BELOW ? "tiny" : parameters < SMALL_BELOW ? "small" : "large";
  const isServedHere = provider === "ollama" || isOnThisMachine(provider, setting);
  const isLocal = dialect === "in-process" || (isServedHere && !facts.isRelayed);
  const isSerial = dialect === "in-process" || provider === "ollama" || (isLocal && size !== "large");
  return {
    dialect,
    isLocal,
    concurrency: setting.engines.providers[provider]?.concurrency ?? (isSerial ? 1 : undefined),
    window: statedWindow(choice, setting.engines) ?? USUAL_WINDOWS[provider] ?? 128_000,
    size,
    pictures: facts.pictures ?? ["anthropic", "openai", "google"].includes(dialect),
    probabilities: dialect === "in-process" || dialect === "openai-compatible",
    sampling: {
      varied: 0.7,
      copiesItself: size === "tiny",
      rambles: size === "tiny",
      canSkipThinking: provider === "ollama",
    },
  };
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
