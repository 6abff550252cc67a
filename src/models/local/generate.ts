import type { ChatHistoryItem, ChatModelFunctions, LlamaContextSequence, Token } from "node-llama-cpp";
import { type Completion, type Failure, failure, type Try } from "../backend.ts";
import { callId } from "../history.ts";
import type { Request } from "../model.ts";
import { temperatureFor } from "../profile.ts";
import type { Silence } from "../reliability/silence.ts";
import { checkWindow } from "../reliability/window.ts";
import { splitThinking, thinkingFilter } from "../thinking-filter.ts";
import { weighValues } from "../weigh-values.ts";
import { answerBriefly, candidatesAfter } from "./answer-briefly.ts";
import { chatHistory, closeThought } from "./chat-history.ts";
import { type GrammarShape, grammarSchema } from "./grammar-schema.ts";
import { jsonGrammar } from "./json-grammar.ts";
import { type LoadedModel, SIDE_WINDOW } from "./load-model.ts";

const DEFAULT_OUTPUT = 4096;
/** Tokens that the library may add around a reply. */
const MARGIN = 8;

/** A step of one token takes as long as one of four, so a short answer's own step reads the end of the prompt too. */
const LAST_PIECE = 128;

/** One reply from a loaded model. The caller sees to it that no other is under way. */
export async function generate(
  loaded: LoadedModel,
  attempt: Try,
  silence: Silence,
): Promise<Completion | Failure> {
  const { window, sampling } = loaded;
  const bounds = sampling.rambles ? { characters: 160, items: 3 } : { characters: 1900, items: 50 };
  const { choice, request } = attempt;
  const chat = request.tools.length > 0 ? loaded.chatWithTools : loaded.chat;
  const place = request.messages.length;
  const drawing = {
    temperature: temperatureFor(attempt, sampling) ?? (request.expects ? 0 : sampling.coolest),
    seed: place + 1000 * (request.draw ?? 0),
  };
  const tools = new Map(
    request.tools.map((tool) => [tool.name, { ...tool, ...grammarSchema(tool.input, bounds) }]),
  );
  const functions: ChatModelFunctions = Object.fromEntries(
    [...tools].map(([name, { description, grammar }]) => [name, { description, params: grammar }]),
  );
  const history = chatHistory(choice.model, request);
  if (request.schema || request.expects) closeThought(history, chat.chatWrapper);
  const state = chat.chatWrapper.generateContextState({
    chatHistory: history,
    availableFunctions: functions,
  });
  const prompt = state.contextText.tokenize(chat.model.tokenizer);
  const overflow = checkWindow(attempt, window, prompt.length);
  if (overflow) return overflow;

  if (request.expects) {
    const sequence =
      request.isAside && prompt.length + MARGIN * 4 < SIDE_WINDOW ? await loaded.side() : chat.sequence;
    const cached = await readPrompt(sequence, prompt, silence, LAST_PIECE);
    const unread = prompt.slice(sequence.nextTokenIndex);
    const { output, ...answer } = await answerBriefly(sequence, unread, request.expects, {
      ...drawing,
      signal: silence.signal,
    });
    const usage = { input: prompt.length, output, cached, usd: 0 };
    return { kind: "completion", ...answer, calls: [], finish: "complete", servedBy: null, usage };
  }

  const shape = request.schema && grammarSchema(request.schema, bounds);
  const grammar = shape && (await jsonGrammar(chat.model.llama, shape, sampling.rambles));
  const cached = await readPrompt(chat.sequence, prompt, silence, 1);
  const before = chat.sequence.tokenMeter.usedOutputTokens;
  const full = new AbortController();
  try {
    const { response, functionCalls, metadata } = await chat.generateResponse<ChatModelFunctions>(history, {
      ...(grammar ? { grammar } : { functions }),
      // A penalty on repeats would steer each score away from the one before it, and a quote from its source.
      ...((grammar || tools.size > 0) && { repeatPenalty: false }),
      ...drawing,
      maxTokens: Math.max(1, Math.min(choice.maxOutput ?? DEFAULT_OUTPUT, window - prompt.length - MARGIN)),
      signal: AbortSignal.any([silence.signal, full.signal]),
      onTextChunk: thinkingFilter(attempt.onText),
      onResponseChunk: silence.heard,
      onFunctionCallParamsChunk: grammar ? undefined : silence.heard,
      contextShift: { size: 1, strategy: abortingShift(full) },
    } as Parameters<typeof chat.generateResponse<ChatModelFunctions>>[1]);
    full.signal.throwIfAborted();
    const { text } = splitThinking(response);
    const json = shape && tidied(text, shape);
    const output = chat.sequence.tokenMeter.usedOutputTokens - before;
    return {
      kind: "completion",
      text: json ?? text,
      weighed:
        json && request.weighs ? await weighReply(chat.sequence, prompt, request.weighs, silence) : undefined,
      calls: (functionCalls ?? []).map(({ functionName: tool, params }, index) => ({
        id: callId(place, index),
        tool,
        args: JSON.stringify(tools.get(tool)?.tidy(params) ?? {}),
      })),
      finish: metadata.stopReason === "maxTokens" && json === undefined ? "cut" : "complete",
      servedBy: null,
      usage: { input: prompt.length, output, cached, usd: 0 },
    };
  } catch (error) {
    if (!full.signal.aborted) throw error;
    return failure(
      "too-long",
      `the request is ${prompt.length} tokens, and its reply filled the window of ${window}`,
    );
  }
}

/**
 * When the window is full, the library drops the start of the request to make room, and does so too if a strategy of ours
 * throws. So this one gives it a history that fits, and aborts the reply.
 */
function abortingShift(full: AbortController): () => { chatHistory: ChatHistoryItem[] } {
  return () => {
    full.abort();
    return { chatHistory: [{ type: "model", response: [] }] };
  };
}

/**
 * Keeps what the last request shares with this one, and gives its length. Reads the rest in pieces, since the library
 * cannot be stopped while it reads. At least one token, and at most `leave`, are left for the reply to start from.
 */
async function readPrompt(
  sequence: LlamaContextSequence,
  prompt: Token[],
  silence: Silence,
  leave: number,
): Promise<number> {
  await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
  const kept = sequence.nextTokenIndex;
  const piece = sequence.model.llama.gpu ? 2048 : 128;
  for (let at = kept; prompt.length - at > leave; at = sequence.nextTokenIndex) {
    silence.signal.throwIfAborted();
    await sequence.evaluateWithoutGeneratingNewTokens(
      prompt.slice(at, Math.min(at + piece, prompt.length - 1)),
    );
    silence.heard();
  }
  return kept;
}

/** The library gives no probabilities while a grammar holds, so the model is taken back to each value that it wrote. */
function weighReply(
  sequence: LlamaContextSequence,
  prompt: Token[],
  weighs: NonNullable<Request["weighs"]>,
  silence: Silence,
): Promise<Completion["weighed"]> {
  const all = sequence.contextTokens;
  // The reply's last token has been written but never read, so it is not among these. It closes the JSON.
  const written = [...all.slice(prompt.length).map((token) => sequence.model.detokenize([token])), "}"];
  return weighValues(weighs, written, async (index) => {
    const before = all.slice(0, prompt.length + index);
    await readPrompt(sequence, before, silence, 1);
    return candidatesAfter(sequence, before.slice(sequence.nextTokenIndex));
  });
}

function tidied(text: string, shape: GrammarShape): string | undefined {
  try {
    return JSON.stringify(shape.tidy(JSON.parse(text)));
  } catch {
    return undefined;
  }
}
