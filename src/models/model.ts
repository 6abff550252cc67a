// What the rest of Pitwall knows of models. All of it is plain JSON, since replies go into the journal.

import { type BlobPart, blobsIn, type Part } from "../documents/parts.ts";
import type { Api, ModelChoice } from "../harness/engines.ts";
import type { Blobs } from "../store/blobs.ts";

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
  /** What the model said, without its reasoning. */
  text: string;
  calls: ToolCall[];
  /** Reasoning, and what the provider wants back with it. It goes only to the model that made it. */
  thinking?: { text: string; echo?: unknown }[];
}

export interface ToolResult {
  id: string;
  tool: string;
  content: Part[];
  failed: boolean;
}

export type Message = { role: "user"; content: Part[] } | Reply | { role: "tool"; results: ToolResult[] };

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
  /** The temperature that is wanted. An alias's own wins over it, and a model that would loop gets a higher one. */
  temperature?: number;
  /** Seeds a model that would otherwise give the same reply to the same request at any temperature. */
  draw?: number;
  /** The reply is to be very short, and is cut off if it is not. Never together with tools or a schema. */
  expects?: Expected;
  /** The values in the reply's JSON whose probabilities are wanted, by name. Only together with a schema. */
  weighs?: Record<string, Weighing>;
  /** It has little in common with the requests before and after it, and should not push theirs out of a cache. */
  isAside?: boolean;
}

/** One of some words that start with different letters, or the start of a quote. */
export type Expected = { words: string[] } | "quote";

/** A value in a reply's JSON that is one of a few options. */
export interface Weighing {
  path: string[];
  options: string[];
}

export interface CallUsage {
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
  usage: CallUsage;
  /** For a request that expects words: how likely each was, where the model gave probabilities. They add up to 1. */
  probabilities?: Record<string, number>;
  /** For a request that `weighs` values: the same for each value's options, by the value's name. */
  weighed?: Record<string, Record<string, number>>;
  misses: Miss[];
  /** This is set on a further question of a turn that has been counted. `repeated` is the share of its input that was too. */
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
  /** Where the bytes of the request's pictures are. */
  blobs?: Pick<Blobs, "get">;
  /** Text as it streams. A miss voids what came before it. Must not throw. */
  onText?(text: string): void;
  /** Must not throw. `wait` is the seconds until the same model is tried again, if it will be. */
  onMiss?(miss: Miss, wait: number | undefined): void;
}

/** What Pitwall knows of a model, wherever it runs. Whatever treats one model unlike another asks this. */
export interface Profile {
  /** The format of its requests. */
  dialect: Api | "in-process" | "script";
  /** Whether it runs on the user's own machine, where another call costs little and a longer one costs time. */
  isLocal: boolean;
  /** The tokens that an agent's context is kept within: the stated window, or else a usual one for its sort. */
  window: number;
  /** Under a billion parameters it is tiny, and under ten billion small. One of unknown size is taken for large. */
  size: "tiny" | "small" | "large";
  /** How many calls it is sent at once, if there is a limit. */
  concurrency: number | undefined;
  /** Whether it is sent pictures. A server that refuses them is asked again without. */
  pictures: boolean;
  /** Whether it is asked for the probabilities of its tokens. A server may still give none. */
  probabilities: boolean;
  sampling: Sampling;
}

export interface Sampling {
  /** The temperature of answers that are meant to differ, such as votes. */
  varied: number;
  /** The lowest temperature that Pitwall asks of it for a reply of any length. Below that it tends to loop. */
  coolest: number;
  /** The tokens at which a server is told to end a reply, where no `max-output` is set. */
  ceiling: number | undefined;
  /** Whether it copies a refused reply whatever it is told, so that a new draw does better than a correction. */
  copiesItself: boolean;
  /** Whether it loses its way in JSON, and so must be held to short texts and lists. */
  rambles: boolean;
  /** Whether it can be told not to think before a short answer. */
  canSkipThinking: boolean;
}

export interface Models {
  /** Tries each model in turn. Throws only the signal's reason. */
  call(order: ModelChoice[], request: Request, listener: Listener): Promise<Answered | Unanswered>;
  /** One for each model of an order, which is never empty. It downloads nothing, and does not throw. */
  profiles(order: ModelChoice[]): Promise<[Profile, ...Profile[]]>;
  /** A person has asked for work, so a call with no other model to go to may try a resting one at once. */
  wake(): void;
  /** Frees in-process models. */
  close(): Promise<void>;
}

export function picturesIn(message: Message): BlobPart[] {
  if (message.role === "assistant") return [];
  return blobsIn(
    message.role === "user" ? message.content : message.results.flatMap(({ content }) => content),
  );
}
