import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Message,
  LanguageModelV3TextPart,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { blobsIn, type Part } from "../../documents/parts.ts";
import type { Api } from "../../harness/engines.ts";
import type { Try } from "../backend.ts";
import { tokensFor } from "../expected.ts";
import { argumentsOf, historyFor } from "../history.ts";
import { type Message, type Profile, picturesIn } from "../model.ts";
import { withoutPictures } from "../plain-text.ts";
import { splitName } from "../split-name.ts";
import { DIALECTS } from "./dialects.ts";
import type { Extra } from "./extras.ts";
import { strictSchema } from "./strict-schema.ts";

/** Anthropic caches only up to such marks. */
const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** The pictures that this model is to see, in base64 and by their hashes. */
export type Pictures = Map<string, string>;

const converted = new WeakMap<Message, LanguageModelV3Message>();

/** A request in the SDKs' terms, less the extras that this server has refused. */
export function callOptions(
  { choice, request }: Try,
  api: Api,
  { probabilities, sampling }: Profile,
  without: Extra[],
  pictures: Pictures,
): LanguageModelV3CallOptions {
  const dialect = DIALECTS[api];
  const { schema } = request;
  const native = schema && !without.includes("schema") && (schema.type === "object" || !dialect.objectsOnly);
  const strict = native && dialect.strictMode ? strictSchema(schema) : undefined;
  const inWords =
    schema && !native ? `Reply with only JSON that fits this schema:\n${JSON.stringify(schema)}` : "";
  const system = wellFormed([request.system, inWords].filter((text) => text.trim()).join("\n\n"));

  const history = historyFor(choice.model, request.messages).map((message) => {
    if (without.includes("thinking") || picturesIn(message).length > 0)
      return toMessage(message, without, pictures);
    const known = converted.get(message) ?? toMessage(message, without, pictures);
    converted.set(message, known);
    return known;
  });
  // A lone message is an item that no later request repeats, and writing to the cache costs extra.
  const last = history.at(-1);
  if (api === "anthropic" && last && (history.length > 1 || request.tools.length > 0))
    history[history.length - 1] = { ...last, providerOptions: CACHE_MARK };

  const short = without.includes("brevity") ? undefined : request.expects;
  const { name } = splitName(choice.model);
  const effort = short && sampling.canSkipThinking ? "none" : choice.effort;
  return {
    prompt: system ? [{ role: "system", content: system, providerOptions: CACHE_MARK }, ...history] : history,
    tools: request.tools.map(({ name, description, input }) => ({
      type: "function",
      name,
      description,
      inputSchema: input,
      // Else it makes each optional argument a required one.
      ...(api === "openai" && { strict: false }),
    })),
    responseFormat: native ? { type: "json", schema: strict ?? schema } : undefined,
    // Google's SDK does not pass on which model answered.
    includeRawChunks: api === "google",
    maxOutputTokens: short ? tokensFor(short) : choice.maxOutput,
    temperature: without.includes("temperature") ? undefined : (choice.temperature ?? request.temperature),
    providerOptions: dialect.options({
      name,
      effort: without.includes("effort") ? undefined : effort,
      logprobs: probabilities && typeof request.expects === "object" && !without.includes("probabilities"),
      strict: strict !== undefined,
      unbound: without.includes("binding"),
    }),
  };
}

function toMessage(message: Message, without: Extra[], pictures: Pictures): LanguageModelV3Message {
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
  const thinking = without.includes("thinking") ? [] : (message.thinking ?? []);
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
