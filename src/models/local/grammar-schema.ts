// node-llama-cpp makes a grammar from a small part of JSON Schema, in which every property is required and
// numbers have no range. This maps any schema into that part.
import type { GbnfJsonSchema } from "node-llama-cpp";
import { isMap } from "../../documents/json.ts";
import type { JsonSchema } from "../model.ts";

/** The limits on texts and lists for which the schema sets none. A model that starts to repeat itself is stopped there. */
export interface Bounds {
  characters: number;
  items: number;
}

export interface GrammarShape {
  grammar: GbnfJsonSchema;
  /** Takes out the nulls that the model wrote for optional properties. */
  tidy(value: unknown): unknown;
}

const LARGEST_ENUM = 500;
/** llama.cpp refuses a grammar with longer repetitions. */
const LONGEST_REPETITION = 1900;
/** How often a definition may occur within itself. */
const RECURSION = 2;

const asIs = (grammar: object): GrammarShape => ({
  grammar: grammar as GbnfJsonSchema,
  tidy: (value) => value,
});
const mapOf = (value: unknown): JsonSchema => (isMap(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const numberOr = (value: unknown, otherwise: number) => (typeof value === "number" ? value : otherwise);

export function grammarSchema(root: JsonSchema, bounds: Bounds): GrammarShape {
  /** Undefined where the recursion has gone too deep, so that the nearest optional part is left out. */
  function convert(given: unknown, within: string[]): GrammarShape | undefined {
    const { $ref, allOf, anyOf, oneOf, ...schema } = mapOf(given);
    if (typeof $ref === "string") {
      if (within.filter((seen) => seen === $ref).length > RECURSION) return undefined;
      return convert(merge(schema, pointTo(root, $ref)), [...within, $ref]);
    }
    if (Array.isArray(allOf)) {
      const parts = allOf.map((part) => (isMap(part) && part.$ref ? pointTo(root, String(part.$ref)) : part));
      const references = allOf.flatMap((part) => (isMap(part) && part.$ref ? [String(part.$ref)] : []));
      if (within.filter((seen) => references.includes(seen)).length > RECURSION) return undefined;
      return convert(parts.reduce(merge, { ...schema, anyOf, oneOf }), [...within, ...references]);
    }
    const branches = Array.isArray(schema.type) ? schema.type.map((type) => ({ type })) : (anyOf ?? oneOf);
    const literal = "const" in schema ? [schema.const] : schema.enum;
    if (Array.isArray(literal))
      return literal.some((v) => v instanceof Object)
        ? either(literal.map(exactly))
        : asIs({ enum: literal });
    if (Array.isArray(branches))
      return either(branches.map((branch) => convert(merge(schema, branch), within)));
    const shape = typed(schema, within);
    const { description } = schema;
    return shape && description
      ? { ...shape, grammar: { ...shape.grammar, description } as GbnfJsonSchema }
      : shape;
  }

  function typed(schema: JsonSchema, within: string[]): GrammarShape | undefined {
    const type = schema.type ?? (schema.properties ? "object" : schema.items ? "array" : undefined);
    if (type === "object") return object(schema, within);
    if (type === "array") return array(schema, within);
    if (type === "string") return asIs(string(schema, bounds));
    if (type === "integer") return asIs(integer(schema));
    if (type !== undefined) return asIs({ type });
    return convert({ ...schema, type: ["string", "number", "boolean", "null"] }, within);
  }

  function array(schema: JsonSchema, within: string[]): GrammarShape | undefined {
    const tuple = listOf(schema.prefixItems ?? schema.items).map((item) => convert(item, within));
    if (tuple.length > 0) {
      if (!tuple.every((item) => item !== undefined)) return undefined;
      const prefixItems = tuple.map(({ grammar }) => grammar);
      return {
        grammar: { type: "array", prefixItems, minItems: tuple.length, maxItems: tuple.length },
        tidy: (value) =>
          Array.isArray(value) ? value.map((item, at) => tuple[at]?.tidy(item) ?? item) : value,
      };
    }
    const items = convert(schema.items, within);
    const minItems = numberOr(schema.minItems, 0);
    if (!items) return minItems > 0 ? undefined : asIs({ type: "array", maxItems: 0 });
    const maxItems = Math.max(minItems, Math.min(numberOr(schema.maxItems, bounds.items), LARGEST_ENUM));
    return {
      grammar: { type: "array", items: items.grammar, minItems, maxItems },
      tidy: (value) => (Array.isArray(value) ? value.map(items.tidy) : value),
    };
  }

  function object(schema: JsonSchema, within: string[]): GrammarShape | undefined {
    const required = listOf(schema.required).map(String);
    const listed = mapOf(schema.properties);
    const names = [...new Set([...Object.keys(listed), ...required])];
    if (names.length === 0 && !schema.properties && schema.additionalProperties !== false) {
      const additionalProperties = convert(schema.additionalProperties, within)?.grammar;
      return asIs({ type: "object", additionalProperties, maxProperties: bounds.items });
    }
    const shapes = new Map<string, GrammarShape>();
    for (const name of names) {
      const shape = convert(listed[name], within);
      if (shape) shapes.set(name, shape);
      else if (required.includes(name)) return undefined;
    }
    const properties = Object.fromEntries(
      [...shapes].map(([name, { grammar }]) => [
        name,
        required.includes(name) ? grammar : { oneOf: [grammar, { type: "null" as const }] },
      ]),
    );
    return {
      grammar: { type: "object", properties },
      tidy(value) {
        // Among alternatives, this may be another one's object.
        if (!isMap(value) || String(Object.keys(value)) !== String(Object.keys(properties))) return value;
        const kept = Object.entries(value).filter(
          ([name, inner]) => inner !== null || required.includes(name),
        );
        return Object.fromEntries(kept.map(([name, inner]) => [name, shapes.get(name)?.tidy(inner)]));
      },
    };
  }

  return convert(root, []) ?? asIs({ type: "null" });
}

function either(branches: (GrammarShape | undefined)[]): GrammarShape | undefined {
  const shapes = branches.filter((shape) => shape !== undefined);
  if (shapes.length <= 1) return shapes[0];
  return {
    grammar: { oneOf: shapes.map(({ grammar }) => grammar) },
    tidy: (value) => shapes.reduce((tidied, shape) => shape.tidy(tidied), value),
  };
}

/** The library's constants are scalars only. */
function exactly(value: unknown): GrammarShape {
  if (Array.isArray(value)) {
    const prefixItems = value.map((item) => exactly(item).grammar);
    return asIs({ type: "array", prefixItems, minItems: value.length, maxItems: value.length });
  }
  if (!isMap(value)) return asIs({ const: value });
  const properties = Object.entries(value).map(([name, inner]) => [name, exactly(inner).grammar]);
  return asIs({ type: "object", properties: Object.fromEntries(properties) });
}

function string(schema: JsonSchema, bounds: Bounds): object {
  const { format } = schema;
  if (format === "date" || format === "time" || format === "date-time") return { type: "string", format };
  const minLength = numberOr(schema.minLength, 0);
  const longest = Math.min(numberOr(schema.maxLength, minLength + bounds.characters), LONGEST_REPETITION);
  return { type: "string", minLength, maxLength: Math.max(minLength, longest) };
}

function integer(schema: JsonSchema): object {
  const lowest = Math.max(
    Math.ceil(numberOr(schema.minimum, -Infinity)),
    Math.floor(numberOr(schema.exclusiveMinimum, -Infinity)) + 1,
  );
  const highest = Math.min(
    Math.floor(numberOr(schema.maximum, Infinity)),
    Math.ceil(numberOr(schema.exclusiveMaximum, Infinity)) - 1,
  );
  const length = highest - lowest + 1;
  if (length < 1 || length > LARGEST_ENUM) return { type: "integer" };
  const values = Array.from({ length }, (_, step) => lowest + step);
  return { enum: values.filter((value) => value % numberOr(schema.multipleOf, 1) === 0) };
}

function merge(base: unknown, added: unknown): JsonSchema {
  const [first, second] = [mapOf(base), mapOf(added)];
  const merged: JsonSchema = {
    ...first,
    ...second,
    required: [...listOf(first.required), ...listOf(second.required)],
  };
  if (first.properties && second.properties) {
    merged.properties = { ...mapOf(first.properties), ...mapOf(second.properties) };
  }
  return merged;
}

function pointTo(root: JsonSchema, reference: string): unknown {
  const keys = decodeURIComponent(reference).split("/").slice(1);
  return keys.reduce<unknown>(
    (node, key) => mapOf(node)[key.replaceAll("~1", "/").replaceAll("~0", "~")],
    root,
  );
}
