import type { LanguageModelV3StreamPart, LanguageModelV3Usage } from "@ai-sdk/provider";
import { parseJson } from "../../documents/json.ts";
import type { Completion } from "../backend.ts";
import type { WrittenToken } from "../expected.ts";
import type { ToolCall } from "../model.ts";
import { counterOf } from "../reliability/bounds.ts";
import { splitThinking, thinkingFilter } from "../thinking-filter.ts";

export interface Streamed extends Omit<Completion, "kind" | "usage"> {
  usage: LanguageModelV3Usage;
  tokens?: WrittenToken[];
}

/** Throws unless the stream is whole: a part of a reply must never pass for the reply. */
export async function readStream(
  stream: (take: (part: LanguageModelV3StreamPart) => void) => Promise<void>,
  onText: (text: string) => void,
  owesJson: boolean,
): Promise<Streamed> {
  const show = thinkingFilter(onText);
  const thinking = new Map<string, { text: string; echo?: unknown }>();
  const calls: ToolCall[] = [];
  let raw = "";
  let servedBy: string | null = null;
  let end: Extract<LanguageModelV3StreamPart, { type: "finish" }> | undefined;

  const [countCharacters, countCalls] = [counterOf("characters"), counterOf("calls")];

  await stream((part) => {
    if ("delta" in part) countCharacters(part.delta.length);
    if (part.type === "tool-input-start") countCalls(1);
    switch (part.type) {
      case "text-delta":
        raw += part.delta;
        show(part.delta);
        break;
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const block = thinking.get(part.id) ?? { text: "" };
        if (part.type === "reasoning-delta") block.text += part.delta;
        if (part.providerMetadata) block.echo = part.providerMetadata;
        thinking.set(part.id, block);
        break;
      }
      case "tool-call": {
        const { toolCallId: id, toolName: tool, input: args, providerMetadata: echo } = part;
        calls.push({ id, tool, args, ...(echo && { echo }) });
        break;
      }
      case "response-metadata":
        servedBy = part.modelId || servedBy;
        break;
      case "raw":
        servedBy = (part.rawValue as { modelVersion?: string } | undefined)?.modelVersion ?? servedBy;
        break;
      case "finish":
        end = part;
        break;
      case "error":
        throw part.error;
    }
  });

  // Of a stream that was cut, one SDK sends no finish part, and others make one up without a reason.
  if (!end || (end.finishReason.raw === undefined && end.finishReason.unified === "other"))
    throw new Error("the stream ended before the reply was complete");
  const { unified, raw: reason = unified } = end.finishReason;
  if (unified === "error" || /^(error|abort(ed)?)$/i.test(reason)) {
    throw new Error(`the server gave up on the reply (${reason})`);
  }
  const finish = unified === "length" ? "cut" : unified === "content-filter" ? "refused" : "complete";
  const { thought, text } = splitThinking(raw);
  if (thought) thinking.set("inline", { text: thought });
  const tokens = end.providerMetadata?.compatible?.tokens as WrittenToken[] | undefined;
  const reply: Streamed = {
    tokens,
    text,
    calls,
    thinking: [...thinking.values()],
    finish,
    servedBy,
    usage: end.usage,
  };
  // A schema holds from the first token, so a server that expects a thought first takes the JSON for that thought.
  const reasoning = [...thinking.values()].map((block) => block.text).join("");
  const isMisplaced = owesJson && text.trim() === "" && typeof parseJson(reasoning) === "object";
  return isMisplaced ? { ...reply, text: reasoning, thinking: [] } : reply;
}
