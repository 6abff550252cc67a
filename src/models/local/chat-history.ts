import type { ChatHistoryItem, ChatModelFunctionCall } from "node-llama-cpp";
import { argumentsOf, historyFor } from "../history.ts";
import type { Request } from "../model.ts";
import { withoutPictures } from "../plain-text.ts";

/**
 * The request in node-llama-cpp's terms, ending in the open turn of the model. There, a turn runs from one
 * user message to the next, and each call holds its result. All text goes in as plain strings, which the
 * library never reads as special tokens.
 */
export function chatHistory(model: string, request: Request): ChatHistoryItem[] {
  const items: ChatHistoryItem[] = request.system ? [{ type: "system", text: request.system }] : [];
  function turn() {
    const last = items.at(-1);
    if (last?.type === "model") return last.response;
    items.push({ type: "model", response: [] });
    return turn();
  }

  let calls: ChatModelFunctionCall[] = [];
  for (const message of historyFor(model, request.messages)) {
    if (message.role === "user") items.push({ type: "user", text: withoutPictures(message.content) });
    else if (message.role === "assistant") {
      calls = message.calls.map(({ tool, args }, place) => ({
        type: "functionCall",
        name: tool,
        params: argumentsOf(args),
        result: undefined,
        startsNewChunk: place === 0,
      }));
      turn().push(...(message.text ? [message.text] : []), ...calls);
    } else {
      for (const [place, call] of calls.entries())
        call.result = withoutPictures(message.results[place]?.content ?? []);
    }
  }
  turn();
  return items;
}
