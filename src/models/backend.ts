// One try on one model: what the HTTP, scripted and in-process backends have in common.

import type { Engines, ModelChoice } from "../harness/engines.ts";
import type { Environment } from "../harness/variables.ts";
import type { Answered, CallUsage, Listener, Reply, Request } from "./model.ts";

export interface ModelSettings {
  engines: Engines;
  /** The harness folder, where script files and relative GGUF paths start. */
  folder: string;
  /** The only place that variables are read from. */
  env: Environment;
}

export interface Completion extends Pick<Reply, "text" | "calls" | "thinking"> {
  kind: "completion";
  finish: Answered["finish"];
  servedBy: string | null;
  usage: CallUsage;
  probabilities?: Answered["probabilities"];
  weighed?: Answered["weighed"];
}

/**
 * Whose fault a failure is, which decides what happens next.
 *
 * | fault       | tried again | counts towards a rest |
 * | `passing`   | yes         | yes                   | a 500, a hang, a broken stream
 * | `throttled` | yes         | yes                   | a 429
 * | `lasting`   | no          | yes                   | a wrong key or model name
 * | `request`   | no          | no                    | a 400, or no call could be made
 * | `too-long`  | no          | no                    |
 */
export type Fault = "passing" | "throttled" | "lasting" | "request" | "too-long";

export interface Failure {
  kind: "failure";
  fault: Fault;
  error: string;
  /** The seconds for which the server asked not to be called. */
  retryAfter?: number;
}

export interface Try {
  choice: ModelChoice;
  request: Request;
  owner?: string;
  blobs?: Listener["blobs"];
  signal: AbortSignal;
  onText(text: string): void;
}

/** An error that it throws counts as a `lasting` failure, unless the signal has fired. */
export type Backend = (attempt: Try) => Promise<Completion | Failure>;

export function failure(fault: Fault, error: string): Failure {
  return { kind: "failure", fault, error };
}
