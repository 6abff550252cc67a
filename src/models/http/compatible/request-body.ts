// A request in the chat-completions format. Each message of the history is encoded once, however often it is sent.
import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import { withFields } from "../added-fields.ts";
import type { Adaptation } from "../quirks.ts";

export interface CompatibleOptions {
  effort?: string;
  strict?: boolean;
  logprobs?: boolean;
  adaptations?: Adaptation[];
}

/** OpenAI's format and Ollama allow twenty at most. */
const TOP_LOGPROBS = 20;

const BEFORE_THE_PICTURES = { role: "assistant", content: "I will look at the pictures." };
const OF_THE_RESULTS = { type: "text", text: "These are the pictures in the results above, in their order." };

const encoded = new WeakMap<object, { form: string; bytes: Buffer }>();

export function requestBody(
  model: string,
  options: LanguageModelV3CallOptions,
  added: Record<string, unknown> = {},
): Buffer {
  const { prompt, tools = [], responseFormat: format } = options;
  const {
    effort,
    strict,
    logprobs,
    adaptations = [],
  }: CompatibleOptions = options.providerOptions?.compatible ?? {};
  const functions = tools.flatMap((tool) =>
    tool.type === "function"
      ? {
          type: "function",
          function: { name: tool.name, description: tool.description, parameters: tool.inputSchema },
        }
      : [],
  );
  const fields = {
    model,
    stream: true,
    stream_options: adaptations.includes("no stream_options") ? undefined : { include_usage: true },
    [adaptations.includes("max_completion_tokens") ? "max_completion_tokens" : "max_tokens"]:
      options.maxOutputTokens,
    temperature: options.temperature,
    reasoning_effort: effort,
    ...(logprobs && { logprobs, top_logprobs: TOP_LOGPROBS }),
    response_format:
      format?.type === "json"
        ? { type: "json_schema", json_schema: { name: "response", schema: format.schema, strict } }
        : undefined,
    tools: functions.length > 0 ? functions : undefined,
  };
  const head = JSON.stringify(withFields(fields, added));
  const messages = prompt.map((message) => bytesOf(message, adaptations));
  const body = Buffer.concat([
    Buffer.from(`${head.slice(0, -1)},"messages":[`),
    ...messages,
    Buffer.from("}"),
  ]);
  // The bracket that closes the list takes the place of the last message's comma.
  body.write("]", body.length - 2);
  return body;
}

/** Returns the message as JSON, with a comma after it. */
function bytesOf(message: LanguageModelV3Message, adaptations: Adaptation[]): Buffer {
  const form = adaptations.join();
  const known = encoded.get(message);
  if (known?.form === form) return known.bytes;
  const texts = wireMessages(message, adaptations).map((each) => `${JSON.stringify(each)},`);
  const bytes = Buffer.from(texts.join(""));
  encoded.set(message, { form, bytes });
  return bytes;
}

function wireMessages({ role, content }: LanguageModelV3Message, adaptations: Adaptation[]): object[] {
  if (role === "system") return [{ role, content }];
  if (role === "tool") {
    const results = content.filter((part) => part.type === "tool-result");
    const parts = results.map(({ output }) =>
      output.type === "content" ? output.value : [{ type: "text", text: "value" in output && output.value }],
    );
    // This format has no place for a picture in a result, so a user's message follows with them.
    const pictures = parts.flat().flatMap(pictureOf);
    const bridge = adaptations.includes("reply before pictures") ? [BEFORE_THE_PICTURES] : [];
    return [
      ...results.map(({ toolCallId }, index) => ({
        role,
        tool_call_id: toolCallId,
        content: parts[index]?.map((part) => ("text" in part ? part.text : "")).join(""),
      })),
      ...(pictures.length > 0 ? [...bridge, { role: "user", content: [OF_THE_RESULTS, ...pictures] }] : []),
    ];
  }
  if (role === "user" && content.some(({ type }) => type === "file"))
    return [
      {
        role,
        content: content.flatMap((part) =>
          part.type === "text" ? { type: "text", text: part.text } : pictureOf(part),
        ),
      },
    ];
  const textOf = (type: string): string =>
    content.map((part) => (part.type === type && "text" in part ? part.text : "")).join("");
  const calls = content.flatMap((part) =>
    part.type === "tool-call"
      ? {
          id: part.toolCallId,
          type: "function",
          function: { name: part.toolName, arguments: JSON.stringify(part.input) },
          extra_content: part.providerOptions?.compatible?.extra,
        }
      : [],
  );
  const text = textOf("text");
  const echo = content.find(({ type }) => type === "reasoning")?.providerOptions?.compatible;
  const blank = role === "assistant" && adaptations.includes("thinking on each reply") ? "" : undefined;
  const reasoning = echo?.details
    ? { reasoning_details: echo.details }
    : { [echo?.field ? "reasoning" : "reasoning_content"]: textOf("reasoning") || blank };
  return [
    calls.length > 0
      ? { role, content: text || null, ...reasoning, tool_calls: calls }
      : { role, content: text, ...reasoning },
  ];
}

function pictureOf(part: object): object[] {
  if (!("data" in part && "mediaType" in part)) return [];
  return [{ type: "image_url", image_url: { url: `data:${part.mediaType};base64,${part.data}` } }];
}
