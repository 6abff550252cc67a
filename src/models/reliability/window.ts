// The three ways in which a request turns out too long: by our count, by the server's word, or in silence.
import type { Engines, ModelChoice } from "../../harness/engines.ts";
import { type Failure, failure, type Try } from "../backend.ts";
import { splitName } from "../split-name.ts";
import { estimateRequest } from "../tokens.ts";

const OVERFLOW = new RegExp(
  [
    "context[ _-](length|window|size|limit)",
    "maximum (prompt|input|sequence) length",
    "(prompt|input|request|message)s? (is |are |was )?too[ _](long|large)",
    "request_too_large",
    "(input|prompt) (token count|length|tokens?)\\b.{0,60}exceed",
    "reduce the length",
    "max_model_len|max_seq_len|n_ctx",
    "too many (input|prompt) tokens",
    "(exceed\\w*|over) .{0,30}(token limit|limit of \\d+ tokens)",
    "token limit exceeded",
    "`inputs` tokens \\+ `max_new_tokens`",
  ].join("|"),
  "i",
);

/** Limits on tokens a minute use the same words as limits on tokens a request. */
const THROTTLING = /rate.?limit|too many requests|throttl|per (min|hour|day)|\bTP[MD]\b|please wait/i;

export function statedWindow(choice: ModelChoice, engines: Engines): number | undefined {
  return choice.window ?? engines.providers[splitName(choice.model).provider]?.window;
}

/** `counted` is the request's exact size, for a caller that has the tokenizer. */
export function checkWindow(attempt: Try, window: number | undefined, counted?: number): Failure | undefined {
  if (window === undefined) return undefined;
  const tokens = counted ?? estimateRequest(attempt.request);
  const room = Math.min(attempt.choice.maxOutput ?? 1024, Math.ceil(window / 4));
  if (tokens + room <= window) return undefined;
  const size = counted === undefined ? `about ${tokens}` : tokens;
  return failure(
    "too-long",
    `the request is ${size} tokens and a reply needs ${room} more, but the window is ${window}`,
  );
}

export function saysOverflow(error: string): boolean {
  return OVERFLOW.test(error) && !THROTTLING.test(error);
}

/**
 * Ollama cuts a single long message to its window, or to half of it, and answers as if nothing had happened.
 * A low count alone proves nothing, since proxies report constants and our estimate is rough.
 */
export function checkTruncation(reported: number, estimated: number): Failure | undefined {
  if (reported < 2000 || reported > estimated * 0.75) return undefined;
  const power = 2 ** Math.round(Math.log2(reported));
  if (Math.abs(reported - power) > power * 0.02) return undefined;
  return failure(
    "too-long",
    `the server read only ${reported} of about ${estimated} tokens, so it cut the request ` +
      "(for Ollama, raise OLLAMA_CONTEXT_LENGTH)",
  );
}

/** A model whose window is unknown is given this one or more, unless it runs on this machine. */
export const GUESSED_WINDOW = 128_000;
