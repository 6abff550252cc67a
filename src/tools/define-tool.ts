// A tool in code: what its author writes.
import type { Effect } from "../journal/scope.ts";

/** The part of Standard Schema, with its JSON Schema extension, that Pitwall uses. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly types?: { readonly output: Output } | undefined;
    readonly validate: (value: unknown) => StandardResult<Output> | Promise<StandardResult<Output>>;
    readonly jsonSchema?: {
      readonly input: (options: { readonly target: "draft-2020-12" }) => Record<string, unknown>;
    };
  };
}

type StandardResult<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | {
      readonly issues: readonly {
        readonly message: string;
        readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
      }[];
    };

export interface ToolCallContext {
  /** An effect, or a look at the world. Its value must be JSON. It has the tool's `effect`, unless given its own. */
  step<T>(
    name: string,
    act: (context: { idempotencyKey: string; signal: AbortSignal }) => T | Promise<T>,
    options?: { effect?: Effect },
  ): Promise<T>;
  /** Waits for a person's answer, for days if need be. Throws if they reject the question. */
  ask(question: string): Promise<string>;
  /** Runs one of the harness's agents, under the caller's limits, and gives its reply. */
  agent(name: string, prompt: string): Promise<string>;
  signal: AbortSignal;
  /** The same each time that this call is entered. */
  idempotencyKey: string;
}

export interface ToolDefinition<Args = never> {
  name: string;
  description: string;
  // The second choice lets a tool with any arguments stand in a list of `ToolDefinition`.
  /** A Standard Schema that can give its JSON Schema, or a JSON Schema. */
  input?: StandardSchema<Args> | { readonly "~standard": object } | Record<string, unknown>;
  /** The default is `once`. */
  effect?: Effect;
  /** What it returns goes to the model, as JSON unless it is text. So does the message of an error. */
  run(args: Args, context: ToolCallContext): unknown;
}

/** Inside a list of tools, the compiler takes `never` for arguments whose type nothing names. This undoes that. */
type Named<Args> = [Args] extends [never] ? Record<string, unknown> : Args;

/** Returns the definition as it is. It is here for the types. */
export function defineTool<Args = Record<string, unknown>>(
  definition: Omit<ToolDefinition<Args>, "run"> & {
    run(args: Named<Args>, context: ToolCallContext): unknown;
  },
): ToolDefinition<Args>;
export function defineTool<Args = Record<string, unknown>>(
  definition: ToolDefinition<Args>,
): ToolDefinition<Args>;
export function defineTool(definition: ToolDefinition): ToolDefinition {
  return definition;
}
