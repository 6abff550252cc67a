// What the rest of Pitwall knows of models. All of it is plain JSON, since replies go into the journal.
import type { ModelChoice } from "../harness/engines.ts";
import type { Profile } from "./profile.ts";

export type JsonSchema = Record<string, unknown>;

export interface ToolCall {
  id: string;
  tool: string;
  /** The arguments as the model wrote them: JSON, if all went well. */
  args: string;
  /** What the provider wants back with this call, such as a signature. */
  echo?: unknown;
}

export interface Reply {
  role: "assistant";
  /** The entry of the fallback order that made it, as `provider/name`. */
  model: string;
  /** Without reasoning. */
  text: string;
  calls: ToolCall[];
  /** Reasoning, and what the provider wants back with it. It goes only to the model that made it. */
  thinking?: { text: string; echo?: unknown }[];
}

export interface ToolResult {
  id: string;
  tool: string;
  text: string;
  failed: boolean;
}

/** `shared` counts the characters at the start of a text that other requests have too, for a provider's cache. */
export type Message =
  { role: "user"; text: string; shared?: number } | Reply | { role: "tool"; results: ToolResult[] };

export interface ToolOffer {
  name: string;
  description: string;
  input: JsonSchema;
}

export interface Request {
  system: string;
  messages: Message[];
  tools: ToolOffer[];
  /** Asks for JSON in the provider's schema mode. Never together with tools. */
  schema?: JsonSchema;
  /** A wish: an alias's own temperature wins, and a model that takes none gets none. */
  temperature?: number;
  /** Seeds a model that would otherwise give the same reply to the same request at any temperature. */
  draw?: number;
  /** The reply is to be very short, and is cut off if it is not. Never together with tools or a schema. */
  expects?: Expected;
  /** It has little in common with the requests before and after it, and should not push theirs out of a cache. */
  isAside?: boolean;
}

/** One of some words that start with different letters, or the start of a quote. */
export type Expected = { words: string[] } | "quote";

export interface Usage {
  /** All input tokens, cached ones included. */
  input: number;
  output: number;
  /** The part of `input` that was read from the provider's cache. */
  cached: number;
  /** Null where the model has no known price. */
  usd: number | null;
}

/** A try that brought no reply, or a model that was passed over. */
export interface Miss {
  model: string;
  error: string;
}

export interface Answered {
  kind: "answered";
  reply: Reply;
  /** `cut`: stopped by the output limit. `refused`: stopped by the provider's filter. */
  finish: "complete" | "cut" | "refused";
  /** The model's name as the provider reported it, which may differ from the one asked for. */
  servedBy: string | null;
  /** True if it was not the first of the fallback order. */
  fallback: boolean;
  usage: Usage;
  /** For a request that expects words: how likely each was, where the model gave probabilities. They add up to 1. */
  probabilities?: Record<string, number>;
  misses: Miss[];
  /** It answers one more question of a turn that has been counted already, as has this share of its input. */
  followUp?: { repeated: number };
}

export interface Unanswered {
  /** `too-long`: no model's window holds the request, so another try cannot help. */
  kind: "unavailable" | "too-long";
  /** For a person: which models, why, and what to do. */
  error: string;
  misses: Miss[];
}

export interface Listener {
  signal: AbortSignal;
  /** Calls with the same owner share the start of their requests, and so are kept together where calls take turns. */
  owner?: string;
  /** Text as it streams. A miss voids what came before it. Must not throw. */
  onText?(text: string): void;
  /** Must not throw. `wait` is the seconds until the same model is tried again, if it will be. */
  onMiss?(miss: Miss, wait: number | undefined): void;
}

export interface Models {
  /** Tries each model in turn. Throws only the signal's reason. */
  call(order: ModelChoice[], request: Request, listener: Listener): Promise<Answered | Unanswered>;
  /** One for each model of an order, which is never empty. It downloads nothing, and does not throw. */
  profiles(order: ModelChoice[]): Promise<[Profile, ...Profile[]]>;
  /** Frees in-process models. */
  close(): Promise<void>;
}
