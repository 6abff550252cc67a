// What an agent's context holds, kept within its model's window. The system prompt and the task are never touched.

import { blobsIn, type Part, partsOf, textOfParts } from "../documents/parts.ts";
import { type Message, picturesIn, type Request } from "../models/model.ts";
import { estimateTokens } from "../models/tokens.ts";
import { type Earlier, fitEarlier } from "./earlier.ts";
import { fitTokens } from "./fit-tokens.ts";
import * as words from "./words.ts";

const MOST_RESULT_CHARACTERS = 50_000;
/** Estimates run low on code and figures, so a share of the window is left unused. */
const USABLE = 0.85;
const REPLY_TOKENS = 8000;
/** Hosted providers shrink a picture to about this many tokens. A model with a small window takes far fewer. */
const [PICTURE_TOKENS, PICTURE_SHARE] = [1600, 0.2];
/** Shares of the room that the system prompt, the tools and the task leave. */
const [MASK_ABOVE, MASK_DOWN_TO, SUMMARISE_ABOVE, ONE_TURN] = [0.9, 0.5, 0.7, 0.4];
/** Tools count characters, and figures or Chinese take two or three times the tokens of prose. */
const DENSEST_TURN = 0.55;
const [WORTH_A_SUMMARY, CONVERSATION] = [0.25, 0.4];

export class Transcript {
  readonly #base: Omit<Request, "messages">;
  readonly #prompt: Part[];
  readonly #fixed: number;
  readonly #sizes = new WeakMap<Message, number>();
  readonly #earlier: Earlier;
  #shown: ReturnType<typeof fitEarlier>;
  #room: number;
  #summary = "";
  #history: Message[] = [];
  #size = 0;
  readonly #refusals = new WeakSet<Message>();

  constructor(base: Omit<Request, "messages">, prompt: Part[], window: number, earlier: Earlier = []) {
    this.#base = base;
    this.#prompt = prompt;
    this.#fixed =
      estimateTokens(base.system + JSON.stringify(base.tools) + textOfParts(prompt)) +
      blobsIn(prompt).length * PICTURE_TOKENS;
    const free = Math.max(256, (window - Math.min(window / 4, REPLY_TOKENS)) * USABLE - this.#fixed);
    this.#earlier = earlier;
    this.#shown = fitEarlier(earlier, free * CONVERSATION);
    this.#room = Math.max(256, free - this.#shown.size);
  }

  get request(): Request {
    const content = this.#summary
      ? [...this.#prompt, ...partsOf(`\n\n${words.summarised(this.#summary)}`)]
      : this.#prompt;
    return {
      ...this.#base,
      messages: [...this.#shown.messages, { role: "user", content }, ...this.#history],
    };
  }

  /** The characters that one turn's results may have together. */
  get resultRoom(): number {
    return Math.floor(Math.min(MOST_RESULT_CHARACTERS, this.#room * ONE_TURN * 3));
  }

  /** Whether anything could be left out after an overflow. */
  get canShrink(): boolean {
    return this.canSummarise || this.#shown.size > 0;
  }

  /** A summary is of no use where no tool has been called. */
  get canSummarise(): boolean {
    return this.#history.some(({ role }) => role === "tool");
  }

  add(given: Message): void {
    const message = this.#fitted(given);
    this.#history.push(message);
    this.#size += this.#sizeOf(message);
  }

  /** Sends back the reply that was added last. */
  refuse(text: string): void {
    this.add({ role: "user", content: partsOf(text) });
    this.#refusals.add(this.#history.at(-1) as Message);
  }

  /** How many replies in a row have just been sent back. */
  get refusals(): number {
    let count = 0;
    while (this.#refusals.has(this.#history.at(-1 - 2 * count) as Message)) count++;
    return count;
  }

  /**
   * Masks old results, many at a time so that the cached prefix lasts. True if that was not enough, and a
   * summary is due.
   */
  makeRoom(): boolean {
    if (this.#size <= this.#room * MASK_ABOVE) return false;
    const newest = this.#history.findLastIndex(({ role }) => role === "tool");
    for (const [index, message] of this.#history.entries()) {
      if (index >= newest || this.#size <= this.#room * MASK_DOWN_TO) break;
      if (message.role !== "tool") continue;
      const results = message.results.map((result) =>
        textOfParts(result.content).length > 200 || blobsIn(result.content).length > 0
          ? { ...result, content: partsOf(words.MASKED) }
          : result,
      );
      const masked: Message = { role: "tool", results };
      this.#size += this.#sizeOf(masked) - this.#sizeOf(message);
      this.#history[index] = masked;
    }
    // A summary frees only what is older than the last exchange, so a long result alone does not call for one.
    const older = this.#sizeOfAll(this.#history.slice(0, this.#lastExchange));
    const isDue = this.#size > this.#room * (older > this.#room * WORTH_A_SUMMARY ? SUMMARISE_ABOVE : 1);
    return this.canSummarise && isDue;
  }

  /** The server has shown that the window is smaller than was thought. */
  overflowed(): void {
    const used = this.canSummarise ? this.#size : this.#shown.size;
    this.#room = Math.max(256, Math.min(this.#room, used) / 2);
    this.#shown = fitEarlier(this.#earlier, this.#shown.size / 2);
  }

  /** A request for a summary of all so far, under the same system prompt. */
  get summaryRequest(): Request {
    const lines = this.#history.flatMap(words.asLines);
    const most = this.#room * 0.7;
    const each = Math.max(20, most / lines.length);
    const record = fitTokens(lines.map((line) => fitTokens(line, each)).join("\n"), most);
    const text = words.summarise(textOfParts(this.#prompt), this.#summary, record);
    return { system: this.#base.system, tools: [], messages: [{ role: "user", content: partsOf(text) }] };
  }

  /** Keeps the last exchange, whole, if there is room: a call is never parted from its result. */
  compact(summary: string): void {
    const calls = this.#history.flatMap((message) =>
      message.role === "assistant" ? words.asLines(message) : [],
    );
    // A model that gave no summary still learns what it has tried.
    const told = summary.trim() || calls.map((line) => line.slice(0, 100)).join("\n");
    this.#summary = fitTokens(told, this.#room * 0.2);
    const last = this.#history.slice(this.#lastExchange);
    const size = this.#sizeOfAll(last);
    this.#history = size <= this.#room * SUMMARISE_ABOVE ? last : [];
    this.#size = (this.#history.length > 0 ? size : 0) + estimateTokens(this.#summary);
  }

  get #pictureTokens(): number {
    return Math.min(PICTURE_TOKENS, Math.floor(this.#room * PICTURE_SHARE));
  }

  get #lastExchange(): number {
    return this.#history.findLastIndex(({ role }) => role === "assistant");
  }

  #sizeOfAll(messages: Message[]): number {
    return messages.reduce((sum, message) => sum + this.#sizeOf(message), 0);
  }

  #fitted(message: Message): Message {
    const most = this.#room * DENSEST_TURN;
    let places = Math.floor((this.#room * ONE_TURN) / this.#pictureTokens);
    const forText = most - Math.min(places, picturesIn(message).length) * this.#pictureTokens;
    const shorten = (parts: Part[], among: number): Part[] => {
      const kept = blobsIn(parts).filter(() => places-- > 0);
      const note = kept.length < blobsIn(parts).length ? words.PICTURE_LEFT_OUT : "";
      return partsOf(fitTokens(textOfParts(parts), forText / among, words.LEFT_OUT) + note, kept);
    };
    if (message.role === "user") return { ...message, content: shorten(message.content, 1) };
    if (message.role !== "tool") return message;
    const results = message.results.map((result) => ({
      ...result,
      content: shorten(result.content, message.results.length),
    }));
    return { ...message, results };
  }

  #sizeOf(message: Message): number {
    const size =
      this.#sizes.get(message) ??
      estimateTokens(JSON.stringify(message)) + picturesIn(message).length * this.#pictureTokens;
    this.#sizes.set(message, size);
    return size;
  }
}
