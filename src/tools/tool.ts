import type { BlobPart } from "../documents/parts.ts";
import type { Effect } from "../journal/scope.ts";
import type { Act, Policy } from "../policy/policy.ts";
import type { Blobs } from "../store/blobs.ts";
import type { ResultsTable } from "./sql/typed-table.ts";

export interface ToolContext {
  /** Blanks the keys in a text. Results are blanked anyway, so this is for what a tool stores itself. */
  redact(text: string): string;
  policy: Policy;
  /** The process's environment over the harness's .env. It holds secrets. */
  env: Record<string, string | undefined>;
  /** The most characters that a result may have. */
  room: number;
  /** Who stands behind the call: a rule or a default, the harness's author who wrote it, or a person's approval. */
  warrant: "rule" | "author" | "person";
  /** The agent's bound arguments, by tool. */
  bound: Record<string, Record<string, unknown>>;
  /** The workspace as it stood at the run's start, where a tool of the run `needsBaseline`. JSON. */
  baseline: unknown;
  /** The blobs of the call's run. A call that is not journalled has none. */
  blobs?: Blobs;
  /** Returns undefined if there is no such job. A call that is not journalled cannot read results. */
  resultsOf?(job: string): Promise<ResultsTable | undefined>;
  signal: AbortSignal;
  /** Tells the person. Must not throw. */
  notice(text: string): void;
}

/** What a call would do, worked out without doing it. */
export interface Plan {
  /** What the rules judge, besides the tool's name. */
  acts: Act[];
  /** Whether a person must approve this call even if a rule allows the tool. A `deny` still wins. */
  needsApproval?: boolean;
  /**
   * Exactly what will happen, for a person. It is called only once the rules have not denied the call.
   * An approval lapses if this text has changed by the time that the call runs. It may throw, like `run`.
   */
  show?(): Promise<string>;
}

/** What a call gives: text for a model and, where it has one, a value for a template. */
export interface Outcome {
  text: string;
  failed: boolean;
  /** Whether the call may or may not have taken effect. It is then treated as one that a crash interrupted. */
  isUnknown?: boolean;
  /** The pictures that go with the text. */
  blobs?: BlobPart[];
  value?: unknown;
}

export interface Tool<Args = never> {
  name: string;
  description: string;
  /** A JSON Schema. `plan` and `run` get only arguments that fit it, with the bound ones added. */
  input: Record<string, unknown>;
  /** The schemas of arguments that only `bind` can give, such as `root`. */
  settings?: Record<string, unknown>;
  /** A setting without which the tool is not offered. */
  mustBind?: string;
  /** More for the model to know, given the bound arguments. It is added to the description. May throw. */
  introduce?(bound: Partial<Args>, context: ToolContext): Promise<string>;
  /** After this many failed calls in a row, an agent may call it no more. */
  attempts?: number;
  effect: Effect;
  /** Whether it may be called if no rule speaks of it. Otherwise a person is asked. */
  isFree?: boolean;
  /** Whether it asks even in a `tool` stage, where other tools need no rule. */
  asksInStages?: boolean;
  /** Whether it must wait for the calls of its turn that change files. */
  readsAnyFile?: boolean;
  needsBaseline?: boolean;
  /** May throw, like `run`. It reads no file that the rules deny. */
  plan?(args: Args, context: ToolContext): Plan | Promise<Plan>;
  /** May throw: the model is given the error's message. */
  run(args: Args, context: ToolContext): Promise<string | Outcome>;
  /** Takes the place of `run` in a rehearsal. It must have no effect. */
  rehearse?(args: Args, context: ToolContext): Promise<Outcome>;
}
