// From a definition to a tool.

import { isMap } from "../documents/json.ts";
import { print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked, messageOf, stopsRun, UnknownOutcome } from "../journal/stops.ts";
import { bounded, MOST_VALUES } from "./bounds.ts";
import type { ToolCallContext, ToolDefinition } from "./define-tool.ts";
import { fitLines } from "./fit-lines.ts";
import type { ScopedCall, ScopedTool } from "./scoped-tool.ts";
import { jsonSchemaOf, parseWith, standardOf } from "./standard-schema.ts";
import type { Outcome } from "./tool.ts";

/** Runs an agent as a call of it would. */
export type Delegate = (scope: Scope, agent: string, prompt: string) => Promise<Outcome>;

/** Why this is no tool's definition, if it is not. */
export function definitionFault(definition: unknown): string | undefined {
  if (!isMap(definition) || typeof definition.run !== "function")
    return 'It must be an object with "name", "description", "input" and "run".';
  const { name, effect = "once", input = {} } = definition;
  if (typeof name !== "string" || !/^(?!mcp__)[\w-]{1,64}$/.test(name))
    return 'Its "name" must be at most 64 letters, digits, - and _.';
  if (effect !== "once" && effect !== "repeatable" && effect !== "none")
    return 'Its "effect" must be once, repeatable or none.';
  const standard = standardOf(input);
  if (standard && !standard.jsonSchema)
    return 'Its "input" cannot give a JSON Schema. Use a newer release of its library, or a JSON Schema.';
  const isSchema = standard || (isMap(input) && (input.type ?? "object") === "object");
  return isSchema ? undefined : 'Its "input" must be a Standard Schema or a JSON Schema, of an object.';
}

const schemas = new WeakMap<object, Record<string, unknown>>();

export function inputOf(definition: ToolDefinition): Record<string, unknown> {
  const schema = schemas.get(definition) ?? {
    type: "object",
    properties: {},
    ...jsonSchemaOf(definition.input),
  };
  schemas.set(definition, schema);
  return schema;
}

export function codeTool(definition: ToolDefinition, delegate: Delegate): ScopedTool<unknown> {
  const { name, description = "", effect = "once" } = definition;
  return {
    name,
    description,
    input: inputOf(definition),
    effect,
    // The schema's own refinements are heard before a person is asked.
    plan: async (args) => parse(definition, args).then(() => ({ acts: [] })),
    async enter(args, entry) {
      const { scope } = entry;
      // With no step to go by, all that it does is one effect, which may have happened.
      if (effect === "once" && entry.isReentry && !scope.hasRecord) throw new UnknownOutcome(name);
      const { room } = await entry.context();
      try {
        const value = await definition.run(
          await parse(definition, args),
          contextOf(definition, entry, delegate),
        );
        if (typeof value === "string") return { text: cutToFit(value, room), failed: false };
        bounded("The tool ran to its end, but its result", value);
        return { text: cutToFit(print(value) || "Done.", room), failed: false, value };
      } catch (error) {
        scope.signal.throwIfAborted();
        if (error instanceof Blocked || stopsRun(error)) throw error;
        return { text: cutToFit(messageOf(error), room), failed: true };
      }
    },
  };
}

function cutToFit(text: string, room: number): string {
  if (text.length <= room) return text;
  return fitLines(text.split("\n", MOST_VALUES), room, () => "The rest is cut.");
}

function contextOf(
  definition: ToolDefinition,
  { scope, confirm, redact }: ScopedCall,
  delegate: Delegate,
): ToolCallContext {
  return {
    signal: scope.signal,
    idempotencyKey: scope.key,
    step(name, act, options) {
      const effect = options?.effect ?? definition.effect ?? "once";
      return scope.step(name, { effect, unless: confirm, redact }, async (context) =>
        bounded(`The step "${name}" ran to its end, but its value`, await act(context)),
      );
    },
    async ask(question) {
      const { decision, text } = await scope.ask("question", {
        kind: "question",
        text: redact(bounded("The question", String(question))),
      });
      if (decision !== "answered") throw new Error(`The person gave no answer. ${text}`.trim());
      return text;
    },
    async agent(name, prompt) {
      bounded("The prompt", prompt);
      const { text, failed } = await scope.child("agent", (inner) => delegate(inner, name, redact(prompt)));
      if (failed) throw new Error(text);
      return text;
    },
  };
}

async function parse(definition: ToolDefinition, args: unknown): Promise<never> {
  const parsed = await parseWith(definition.input, args, "The arguments");
  if (parsed.ok) return parsed.value as never;
  throw new Error(parsed.problems.join(" "));
}
