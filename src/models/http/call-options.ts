import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Message,
  LanguageModelV3TextPart,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { blobsIn, type Part, partsOf } from "../../documents/parts.ts";
import type { Try } from "../backend.ts";
import { tokensFor, wantsProbabilities } from "../expected.ts";
import { alternating, argumentsOf, historyFor } from "../history.ts";
import { type Message, type Profile, picturesIn } from "../model.ts";
import { withoutPictures } from "../plain-text.ts";
import { temperatureFor } from "../profile.ts";
import { splitName } from "../split-name.ts";
import { estimateRequest } from "../tokens.ts";
import { dialectFor } from "./dialects.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Adaptation } from "./quirks.ts";
import { strictSchema } from "./strict-schema.ts";

/** Anthropic caches only up to such marks. */
const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** The pictures that this model is to see, in base64 and by their hashes. */
export type Pictures = Map<string, string>;

const converted = new WeakMap<Message, LanguageModelV3Message>();

/** A request in the SDKs' terms, with the changes that this server has asked for. */
export function callOptions(
  attempt: Try,
  endpoint: Endpoint,
  profile: Profile,
  adaptations: Adaptation[],
  pictures: Pictures,
): LanguageModelV3CallOptions {
  const { choice, request } = attempt;
  const { name } = splitName(choice.model);
  const { format, objectsOnly, strictMode, options } = dialectFor(endpoint.api, name);
  const has = (adaptation: Adaptation): boolean => adaptations.includes(adaptation);
  const { schema } = request;
  const native = schema && !has("schema in words") && (schema.type === "object" || !objectsOnly);
  const strict = native && strictMode ? strictSchema(schema) : undefined;
  const inWords =
    schema && !native ? `Reply with only JSON that fits this schema:\n${JSON.stringify(schema)}` : "";
  const system = wellFormed([request.system, inWords].filter((text) => text.trim()).join("\n\n"));

  const isFolded = system !== "" && has("no system role");
  const opening: Message[] = isFolded ? [{ role: "user", content: partsOf(system) }] : [];
  const messages = [...opening, ...historyFor(choice.model, request.messages)];
  // These two formats reach models of any maker.
  const mustAlternate = format === "chat" || format === "converse" || isFolded;
  const history = (mustAlternate ? alternating(messages) : messages).map((message) => {
    if (has("no thinking") || picturesIn(message).length > 0)
      return toMessage(message, adaptations, pictures);
    const known = converted.get(message) ?? toMessage(message, adaptations, pictures);
    converted.set(message, known);
    return known;
  });
  // A lone message is an item that no later request repeats, and writing to the cache costs extra.
  const last = history.at(-1);
  if (format === "anthropic" && last && (history.length > 1 || request.tools.length > 0))
    history[history.length - 1] = { ...last, providerOptions: CACHE_MARK };

  const short = has("no brevity") ? undefined : request.expects;
  const effort = short && profile.sampling.canSkipThinking ? "none" : choice.effort;
  const ceiling = has("no ceiling") ? undefined : ceilingOf(attempt, endpoint, profile);
  return {
    prompt:
      system && !isFolded
        ? [{ role: "system", content: system, providerOptions: CACHE_MARK }, ...history]
        : history,
    tools: request.tools.map(({ name, description, input }) => ({
      type: "function",
      name,
      description,
      inputSchema: input,
      // In strict mode, OpenAI would make each optional argument a required one.
      ...(format === "openai" && { strict: false }),
    })),
    responseFormat: native ? { type: "json", schema: strict ?? schema } : undefined,
    // Google's SDK does not pass on which model answered.
    includeRawChunks: format === "google",
    maxOutputTokens: short ? tokensFor(short) : (choice.maxOutput ?? ceiling),
    temperature: has("no temperature") ? undefined : temperatureFor(attempt, profile.sampling),
    providerOptions: options({
      name,
      effort: has("no effort") ? undefined : effort,
      logprobs: profile.probabilities && wantsProbabilities(request) && !has("no probabilities"),
      strict: strict !== undefined,
      adaptations,
    }),
  };
}

/** It is no more than a stated window has left, and gives way to a limit in the provider's `body`. */
function ceilingOf({ choice, request }: Try, endpoint: Endpoint, { sampling }: Profile): number | undefined {
  if (sampling.ceiling === undefined || endpoint.body?.max_completion_tokens) return undefined;
  const window = choice.window ?? endpoint.window;
  return window ? Math.min(sampling.ceiling, window - estimateRequest(request)) : sampling.ceiling;
}

function toMessage(message: Message, adaptations: Adaptation[], pictures: Pictures): LanguageModelV3Message {
  /** The SDKs give a picture one `type` in a message and another in a result. */
  function toPart<Type>(
    part: Part,
    type: Type,
  ): LanguageModelV3TextPart | { type: Type; data: string; mediaType: string } {
    const data = part.type === "blob" && pictures.get(part.hash);
    if (data) return { type, data, mediaType: part.mediaType };
    const providerOptions = part.type === "text" && part.isShared ? CACHE_MARK : undefined;
    return { type: "text", text: filled(withoutPictures([part])), providerOptions };
  }
  if (message.role === "user")
    return { role: "user", content: message.content.map((part) => toPart(part, "file" as const)) };
  if (message.role === "tool") {
    return {
      role: "tool",
      content: message.results.map(({ id, tool, content, failed }) => ({
        type: "tool-result",
        toolCallId: id,
        toolName: tool,
        output: blobsIn(content).some(({ hash }) => pictures.has(hash))
          ? { type: "content", value: content.map((part) => toPart(part, "image-data" as const)) }
          : { type: failed ? "error-text" : "text", value: filled(withoutPictures(content)) },
      })),
    };
  }
  const thinking = adaptations.includes("no thinking") ? [] : (message.thinking ?? []);
  return {
    role: "assistant",
    content: [
      ...thinking.map(({ text, echo }) => ({
        type: "reasoning" as const,
        text,
        providerOptions: echoed(echo),
      })),
      ...(message.text.trim() ? [{ type: "text" as const, text: wellFormed(message.text) }] : []),
      ...message.calls.map(({ id, tool, args, echo }) => ({
        type: "tool-call" as const,
        toolCallId: id,
        toolName: tool,
        input: argumentsOf(wellFormed(args)),
        providerOptions: echoed(echo),
      })),
    ],
  };
}

const echoed = (echo: unknown) => echo as SharedV3ProviderOptions | undefined;

/** Anthropic and Google refuse an empty block of text. */
const filled = (text: string) => (text.trim() ? wellFormed(text) : "(empty)");

/** Half of a surrogate pair, as cutting a text can leave, makes the whole body invalid for some servers. */
const wellFormed = (text: string) => text.replace(/\p{Surrogate}/gu, "");
