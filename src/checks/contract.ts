import type { Weighing } from "../models/model.ts";

export const CHECK_STEP = "check";

export type Checked<T> = { ok: true; value: T } | { ok: false; problems: string[] };

export const refused = (...problems: string[]): Checked<never> => ({ ok: false, problems });

/** A contract describes the JSON that an agent must answer with, and checks an answer. */
export interface Contract<T = unknown> {
  /** This is given to the provider's schema mode, or describes the arguments of `Submit`. */
  schema: Record<string, unknown>;
  /** This goes into the prompt, since not every provider shows a model the schema. It is empty where code puts the answer together. */
  guide: string;
  /** The values in the answer whose probabilities are wanted, by name. */
  weighs?: Record<string, Weighing>;
  /** The problems go back to the model, so each says what to change. If `isLenient`, it keeps what it can. */
  check(answer: unknown, isLenient?: boolean): Promise<Checked<T>>;
}

export const SOME_TEXT = { type: "string", minLength: 1 };

export function objectSchema(properties: Record<string, unknown>): Record<string, unknown> {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}
