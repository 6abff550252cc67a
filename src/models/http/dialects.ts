// All that differs between the wire formats and that their SDKs leave to the caller.
import type { SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { Api, ModelChoice } from "../../harness/engines.ts";
import { exchangeChunks } from "./compatible/exchange.ts";
import { type Exchange, throughSdk } from "./exchange.ts";

interface Wishes {
  name: string;
  effort: ModelChoice["effort"] | "none";
  logprobs: boolean;
  strict: boolean;
  /** Whether thinking that no longer follows what it was made after is to be dropped, and not refused. */
  unbound: boolean;
}

interface Dialect {
  exchange: Exchange;
  options(wishes: Wishes): SharedV3ProviderOptions;
  /** Whether schema mode takes only a schema whose root is an object. */
  objectsOnly: boolean;
  /** Whether it has OpenAI's strict mode. */
  strictMode: boolean;
}

const GEMINI_2_BUDGETS = { none: 0, low: 1024, medium: 8192, high: 24576 };

export const DIALECTS: Record<Api, Dialect> = {
  anthropic: {
    exchange: throughSdk(async () => {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return (name, connection) => createAnthropic(connection)(name);
    }),
    options: ({ effort, unbound }) => ({
      anthropic: {
        effort,
        ...(unbound && { thinking: { blockBinding: { prefixMismatchBehavior: "drop_block" } } }),
      },
    }),
    objectsOnly: true,
    strictMode: false,
  },
  openai: {
    exchange: throughSdk(async () => {
      const { createOpenAI } = await import("@ai-sdk/openai");
      // Its newer models take tools only in this format, and not in chat completions.
      return (name, connection) => createOpenAI(connection).responses(name);
    }),
    options: ({ effort, strict }) => ({
      openai: { reasoningEffort: effort, strictJsonSchema: strict, store: false },
    }),
    objectsOnly: true,
    strictMode: true,
  },
  google: {
    exchange: throughSdk(async () => {
      const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
      return (name, connection) => createGoogleGenerativeAI(connection)(name);
    }),
    options({ name, effort }): SharedV3ProviderOptions {
      if (!effort) return {};
      const budgeted = name.includes("gemini-2");
      const thinkingConfig = budgeted
        ? { thinkingBudget: GEMINI_2_BUDGETS[effort] }
        : { thinkingLevel: effort };
      return { google: { thinkingConfig } };
    },
    objectsOnly: false,
    strictMode: false,
  },
  "openai-compatible": {
    exchange: exchangeChunks,
    options: ({ effort, strict, logprobs }) => ({ compatible: { effort, strict, logprobs } }),
    objectsOnly: false,
    strictMode: true,
  },
};
