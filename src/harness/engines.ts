// What a harness says about models: which ones, where they are, and how patient to be with them.

export const BUILT_IN_PROVIDERS = ["anthropic", "openai", "google", "ollama", "local", "script"] as const;
/** For a message that shows how a model is named. */
export const SAMPLE_MODEL = "anthropic/claude-sonnet-5-5";
export const APIS = [
  "openai-compatible",
  "anthropic",
  "openai",
  "google",
  "azure",
  "bedrock",
  "vertex",
] as const;
export const EFFORTS = ["low", "medium", "high"] as const;

/** One entry of a fallback order, with its alias resolved. */
export interface ModelChoice {
  /** `provider/name`, split at the first slash. */
  model: string;
  effort?: (typeof EFFORTS)[number];
  maxOutput?: number;
  temperature?: number;
  /** The window in tokens. It overrides the provider's. */
  window?: number;
  /** How many parameters it has, for a model whose name does not say. */
  parameters?: number;
  /** US dollars per million tokens, for a model whose price is not known. */
  price?: { input: number; output: number };
}

/** An entry of `providers:`. One named after a built-in provider changes only what it sets. */
export interface Provider {
  /** As written: `${NAME}` is filled in at the moment of use, so that no secret is stored. */
  url?: string;
  api?: (typeof APIS)[number];
  /** This may hold variables, as `url` may. */
  key?: string;
  /** Sent with each request. The values are as written, like `url`. */
  headers?: Record<string, string>;
  /** More fields for each request to a model. */
  body?: Record<string, unknown>;
  window?: number;
  /** Seconds of silence after which a call is given up. */
  timeout?: number;
  /** Requests a minute, among all the processes that share the store. */
  rate?: number;
  /** Calls at once, from one process. */
  concurrency?: number;
}

export interface Retry {
  /** Tries on each model, for one call. */
  attempts: number;
  /** Seconds for which a model that keeps failing is left alone. */
  rest: number;
}

export interface Engines {
  providers: Record<string, Provider>;
  retry: Retry;
}

export type Api = NonNullable<Provider["api"]>;
