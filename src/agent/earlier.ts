// The part of a conversation that an agent is shown before its task.

import { partsOf } from "../documents/parts.ts";
import type { Message } from "../models/model.ts";
import { estimateTokens } from "../models/tokens.ts";
import { fitTokens } from "./fit-tokens.ts";
import * as words from "./words.ts";

/** The conversation before an agent's task, oldest first. */
export type Earlier = { prompt: string; reply: string }[];

const AROUND_AN_EXCHANGE = 8;

/** The newest exchanges that fit. Old ones go half the room at a time, so that the cached prefix lasts. */
export function fitEarlier(earlier: Earlier, most: number): { messages: Message[]; size: number } {
  const exchanges = earlier.map((whole) => {
    // One long exchange must not leave the agent with none.
    const share = estimateTokens(whole.prompt + whole.reply) + AROUND_AN_EXCHANGE > most ? most * 0.4 : most;
    const [prompt, reply] = [fitTokens(whole.prompt, share), fitTokens(whole.reply, share)];
    return { prompt, reply, size: estimateTokens(prompt + reply) + AROUND_AN_EXCHANGE };
  });
  let [first, size] = [0, 0];
  for (const [index, exchange] of exchanges.entries()) {
    size += exchange.size;
    if (size <= most) continue;
    while (first < index && size > most / 2) size -= exchanges[first++]?.size ?? 0;
  }
  const messages = exchanges.slice(first).flatMap(({ prompt, reply }, index): Message[] => [
    {
      role: "user",
      content: partsOf(first > 0 && index === 0 ? `${words.START_LEFT_OUT}\n\n${prompt}` : prompt),
    },
    { role: "assistant", model: "", text: reply, calls: [] },
  ]);
  return { messages, size };
}
