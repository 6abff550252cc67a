import type { Part } from "../documents/parts.ts";
import type { Message, Reply, Request } from "./model.ts";

export const NOT_SHOWN =
  "\n[The picture is not shown, because this model does not take pictures. Do not guess what is in it.]";

/** The system prompt and every message, without any wire format's escaping. */
export function plainText(request: Request): string {
  return [request.system, ...request.messages.map(messageText)].join("\n");
}

export function replyText(reply: Pick<Reply, "text" | "calls">): string {
  return [reply.text, ...reply.calls.map((call) => `${call.tool} ${call.args}`)].join("\n");
}

export function messageText(message: Message): string {
  if (message.role === "user") return withoutPictures(message.content);
  if (message.role === "assistant") return replyText(message);
  return message.results.map(({ content }) => withoutPictures(content)).join("\n");
}

/** For a model that takes no pictures. It is told so in the place of each. */
export function withoutPictures(parts: Part[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : NOT_SHOWN)).join("");
}
