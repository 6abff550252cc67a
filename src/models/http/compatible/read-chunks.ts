// From the chunks of a chat-completions stream to the parts in which the SDKs give a reply.
import type { JSONValue, LanguageModelV3FinishReason, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import * as z from "zod";
import { parseObject } from "../../../documents/json.ts";
import { nestsTooDeep } from "../../../documents/shallow-json.ts";
import { newId } from "../../../store/ids.ts";
import type { WrittenToken } from "../../expected.ts";
import { OutOfBounds, TOO_DEEP } from "../../reliability/bounds.ts";

const text = z.string().nullish();
const count = z.number().nullish();
const piece = z.object({ type: text, text });
/** OpenRouter's form of reasoning, with the vendor's signatures. It wants these back, joined. */
const DETAIL = z.looseObject({ type: text, text, summary: text, signature: text });

const candidate = z.object({ token: z.string(), logprob: z.number().nullable() });
/** Probabilities are a bonus, so a server's own form of them must not spoil its reply. */
const LOGPROBS = z
  .object({ content: z.array(candidate.extend({ top_logprobs: z.array(candidate).nullish() })).nullish() })
  .nullish()
  .catch(undefined);

const ARGUMENTS = z.union([text, z.looseObject({}).transform((args) => JSON.stringify(args))]);

const CHUNK = z.object({
  model: text,
  error: z.unknown().optional(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      total_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish(),
  choices: z
    .array(
      z.object({
        finish_reason: text,
        logprobs: LOGPROBS,
        delta: z
          .object({
            // Mistral sends a list, with its reasoning in it.
            content: z
              .union([z.string(), z.array(piece.extend({ thinking: z.array(piece).nullish() }))])
              .nullish(),
            refusal: text,
            reasoning_content: text,
            reasoning: text,
            reasoning_details: z.array(DETAIL).nullish(),
            tool_calls: z
              .array(
                z.object({
                  index: count,
                  id: text,
                  function: z.object({ name: text, arguments: ARGUMENTS }).nullish(),
                  // Google signs its calls here, and wants that back.
                  extra_content: z.custom<JSONValue>().optional(),
                }),
              )
              .nullish(),
          })
          .nullish(),
      }),
    )
    .nullish(),
});

type Chunk = z.output<typeof CHUNK>;
type Delta = NonNullable<NonNullable<Chunk["choices"]>[number]["delta"]>;
type Detail = z.output<typeof DETAIL>;
type CallDelta = NonNullable<Delta["tool_calls"]>[number];

interface Call {
  index: number | undefined;
  id: string;
  name: string;
  args: string;
  extra?: JSONValue;
}

const FINISHES: Record<string, LanguageModelV3FinishReason["unified"]> = {
  length: "length",
  model_length: "length",
  content_filter: "content-filter",
  insufficient_system_resource: "error",
};

export class Chunks {
  readonly #take: (part: LanguageModelV3StreamPart) => void;
  readonly #calls: Call[] = [];
  readonly #details: Detail[] = [];
  /** This is set if the server sends thoughts as `reasoning`, since it wants them back under the same name. */
  #field: "reasoning" | undefined;
  #usage: Chunk["usage"];
  #reason: string | undefined;
  #isRefused = false;
  #isDone = false;
  /** Whether the newest text was reasoning. */
  #isThinking = false;
  /** Each token of the reply, with what the model might have written in its place. */
  readonly #tokens: WrittenToken[] = [];

  constructor(take: (part: LanguageModelV3StreamPart) => void) {
    this.#take = take;
  }

  /** Takes in one event's data. Throws if that is an error, or is not a chunk. */
  add(data: string): void {
    this.#isDone ||= data === "[DONE]";
    if (data === "[DONE]" || data === "") return;
    if (nestsTooDeep(data)) throw new OutOfBounds(TOO_DEEP);
    const chunk = CHUNK.safeParse(JSON.parse(data)).data;
    if (!chunk) throw new Error(`the stream held something other than a reply: ${data}`);
    if (chunk.error) throw chunk.error;
    const [choice] = chunk.choices ?? [];
    if (chunk.model) this.#take({ type: "response-metadata", modelId: chunk.model });
    this.#usage = chunk.usage ?? this.#usage;
    this.#reason = choice?.finish_reason || this.#reason;
    if (choice?.delta) this.#addDelta(choice.delta);
    // Ollama and llama.cpp also give the tokens of a thought, and may leave out the tag that ends it. A draft in the
    // thought would then be taken for the answer.
    if (this.#isThinking) return;
    for (const { token, top_logprobs } of choice?.logprobs?.content ?? [])
      this.#tokens.push([
        token,
        (top_logprobs ?? []).map(({ token, logprob }) => [token, logprob === null ? 0 : Math.exp(logprob)]),
      ]);
  }

  end(): void {
    const details = this.#details.length > 0 ? (this.#details as JSONValue) : undefined;
    if (details || this.#field)
      this.#take({
        type: "reasoning-end",
        id: "0",
        providerMetadata: { compatible: { field: this.#field, details } },
      });
    for (const { id, name, args, extra } of this.#calls) {
      if (name === "") throw new Error("the reply held a call of no tool");
      const providerMetadata = extra ? { compatible: { extra } } : undefined;
      this.#take({
        type: "tool-call",
        toolCallId: id || `call_${newId()}`,
        toolName: name,
        input: args,
        providerMetadata,
      });
    }
    const usage = this.#usage;
    // A gateway also sends [DONE] when the server behind it has died, but then it has no count of the reply's tokens.
    if (this.#isDone && usage?.completion_tokens) this.#reason ??= "stop";
    const [input, cached] = [usage?.prompt_tokens, usage?.prompt_tokens_details?.cached_tokens];
    // xAI counts reasoning only in the total.
    const output = Math.max(usage?.completion_tokens ?? 0, input ? (usage?.total_tokens ?? 0) - input : 0);
    this.#take({
      type: "finish",
      providerMetadata: { compatible: { tokens: this.#tokens } },
      finishReason: {
        raw: this.#reason,
        unified: this.#reason
          ? (FINISHES[this.#reason] ?? (this.#isRefused ? "content-filter" : "stop"))
          : "other",
      },
      usage: {
        inputTokens: {
          total: input ?? undefined,
          cacheRead: cached ?? undefined,
          noCache: undefined,
          cacheWrite: undefined,
        },
        outputTokens: { total: output, text: undefined, reasoning: undefined },
      },
    });
  }

  #addDelta({ content, refusal, reasoning_content, reasoning, reasoning_details, tool_calls }: Delta): void {
    const say = (type: "text-delta" | "reasoning-delta", delta: string | null | undefined): void => {
      if (!delta) return;
      this.#isThinking = type === "reasoning-delta";
      this.#take({ type, id: "0", delta });
    };
    say("reasoning-delta", reasoning_content ?? reasoning);
    if (reasoning && !reasoning_content) this.#field = "reasoning";
    for (const detail of reasoning_details ?? []) this.#addDetail(detail);
    for (const part of Array.isArray(content) ? content : [{ text: content, thinking: [] }]) {
      for (const thought of part.thinking ?? []) say("reasoning-delta", thought.text);
      say("text-delta", part.text);
    }
    say("text-delta", refusal);
    this.#isRefused ||= !!refusal;
    for (const delta of tool_calls ?? []) this.#addCall(delta);
  }

  /** A signature ends its block, and an encrypted one comes whole. */
  #addDetail(detail: Detail): void {
    const last = this.#details.at(-1);
    const key = detail.type === "reasoning.summary" ? "summary" : "text";
    if (!last || last.type !== detail.type || last.signature || detail.type === "reasoning.encrypted")
      this.#details.push(detail);
    else Object.assign(last, detail, { [key]: (last[key] ?? "") + (detail[key] ?? "") });
  }

  /** Servers leave out the index or the id, give each call the same of one, or send its name late. */
  #addCall({ index: place, id, function: part, extra_content }: CallDelta): void {
    const index = place ?? undefined;
    const fitting = this.#calls.findLast(
      (call) => (index === undefined || call.index === index) && (!id || !call.id || call.id === id),
    );
    const isNext =
      fitting &&
      part?.name &&
      fitting.name &&
      part.arguments?.trimStart().startsWith("{") &&
      parseObject(fitting.args);
    const call = fitting && !isNext ? fitting : { index, id: "", name: "", args: "" };
    if (call !== fitting) {
      this.#calls.push(call);
      this.#take({ type: "tool-input-start", id: "0", toolName: "" });
    }
    this.#take({ type: "tool-input-delta", id: "0", delta: part?.arguments ?? "" });
    if (id && !this.#calls.some((each) => each.id === id)) call.id = id;
    call.name ||= part?.name ?? "";
    call.args += part?.arguments ?? "";
    if (extra_content) Object.assign(call, { extra: extra_content });
  }
}
