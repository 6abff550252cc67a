import type { Setting } from "../../agent/setting.ts";
import type { Task } from "../../agent/task.ts";
import { systemPrompt } from "../../agent/words.ts";
import { textOfParts } from "../../documents/parts.ts";
import type { Span } from "../../documents/quotes/blocks.ts";
import { estimateTokens } from "../../models/tokens.ts";
import { partsOfText } from "./parts.ts";

/** The window must also hold a reply, the tools of an agent that has any, and a question that follows the task. */
const [REPLY_TOKENS, TOOL_TOKENS, QUESTION_TOKENS] = [1024, 1500, 300];
/** A part is smaller than would just fit, since tokens are only estimated and an answer may have to be corrected. */
const PART_SHARE = 0.7;
const LEAST_PART = 300;

/** How a long item is read. `room` is how many of its tokens one request may hold. */
export interface InParts {
  parts: Span[];
  room: number;
}

/**
 * Returns how many tokens of the item one request may hold, if the item is too long for each of the agent's models.
 * `bare` is the task without the item. If that leaves no room even for parts, the call goes ahead, and fails with the
 * sizes in its error.
 */
export async function roomIfLong(shown: string, bare: Task, setting: Setting): Promise<number | undefined> {
  const rooms = await roomsFor(bare, setting);
  return estimateTokens(shown) > Math.max(...rooms) ? partRoom(rooms) : undefined;
}

/** Returns the tokens that each model of the agent's order has left for the item. */
export async function roomsFor(
  { agent, standing = [], contract, prompt }: Task,
  setting: Setting,
): Promise<number[]> {
  const windows = (await setting.models.profiles(setting.modelsFor(agent))).map(({ window }) => window);
  const told = systemPrompt(setting, agent, [...standing, contract?.guide ?? "", textOfParts(prompt)]);
  const schema = JSON.stringify(contract?.schema ?? "");
  const offered = agent.tools?.length === 0 ? 0 : TOOL_TOKENS + estimateTokens(schema);
  const fixed = estimateTokens(told) + offered + QUESTION_TOKENS;
  return windows.map((window) => window - fixed - Math.min(REPLY_TOKENS, window / 4));
}

/** A part is no larger than `most` allows, in tokens and as a share of what would fit, even where the whole would fit. */
export async function partsIfLong(
  text: string,
  shown: string,
  bare: Task,
  setting: Setting,
  most?: { tokens: number; share: number },
): Promise<InParts | undefined> {
  const rooms = await roomsFor(bare, setting);
  const room = partRoom(rooms);
  const size =
    most && room ? Math.max(Math.min(most.tokens, Math.floor(room * most.share)), LEAST_PART) : room;
  const isLong = estimateTokens(shown) > (most && size ? size * (4 / 3) : Math.max(...rooms));
  return isLong && room && size ? { room, parts: partsOfText(text, size) } : undefined;
}

function partRoom(rooms: number[]): number | undefined {
  return rooms.map((room) => Math.floor(room * PART_SHARE)).find((room) => room >= LEAST_PART);
}
