// A short answer from an in-process model. It is read off the probabilities of the next token, which takes one step.
import type { LlamaContextSequence, Token } from "node-llama-cpp";
import type { Completion } from "../backend.ts";
import { type NextToken, probabilitiesOf } from "../expected.ts";
import type { Expected } from "../model.ts";

/** The start of a quote is enough to find its sentence, and writing is slow. */
const QUOTE_TOKENS = 10;
const CANDIDATES = 40;

export interface Drawing {
  temperature: number;
  seed: number;
  signal: AbortSignal;
}

/** `unread` is the end of the prompt, which the sequence has not been given yet. */
export async function answerBriefly(
  sequence: LlamaContextSequence,
  unread: Token[],
  expected: Expected,
  drawing: Drawing,
): Promise<Pick<Completion, "text" | "probabilities"> & { output: number }> {
  const { model } = sequence;
  if (expected !== "quote") {
    const probabilities = probabilitiesOf(expected, await candidatesAfter(sequence, unread));
    const [likeliest] = Object.entries(probabilities ?? {}).sort((a, b) => b[1] - a[1]);
    return { text: likeliest?.[0] ?? "", probabilities, output: 1 };
  }
  // After an opening quotation mark the model copies. Without one it would begin to explain.
  let input = [...unread, ...model.tokenize('"', false, "trimLeadingSpace")];
  const written: Token[] = [];
  while (written.length < QUOTE_TOKENS && !model.detokenize(written).includes("\n")) {
    drawing.signal.throwIfAborted();
    const options = { temperature: drawing.temperature, seed: drawing.seed * QUOTE_TOKENS + written.length };
    const token = (await nextAfter(sequence, input, { token: true, options }))?.token;
    if (token === undefined || token === null || model.isEogToken(token)) break;
    written.push(token);
    input = [token];
  }
  return { text: `"${model.detokenize(written)}`, output: written.length };
}

/** Gives the sequence these tokens, and returns what the model might write next. */
export async function candidatesAfter(sequence: LlamaContextSequence, unread: Token[]): Promise<NextToken[]> {
  const next = await nextAfter(sequence, unread, {
    probabilities: true,
    options: { temperature: 1, topK: CANDIDATES, topP: 1 },
  });
  return [...(next?.probabilities ?? [])].map(([token, share]) => [
    sequence.model.detokenize([token]),
    share,
  ]);
}

type Wanted = Extract<
  Parameters<LlamaContextSequence["controlledEvaluate"]>[0][number],
  unknown[]
>[1]["generateNext"];

async function nextAfter(sequence: LlamaContextSequence, tokens: Token[], generateNext: Wanted) {
  const input = tokens.map((token, index): Token | [Token, { generateNext: Wanted }] =>
    index < tokens.length - 1 ? token : [token, { generateNext }],
  );
  return (await sequence.controlledEvaluate(input)).at(-1)?.next;
}
