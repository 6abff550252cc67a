// A path such as "score.verdict" names a value in a run's result.

import { isMap } from "../documents/json.ts";
import { EVIDENCE } from "../harness/fields.ts";
import type { Field, Job, Owed } from "../harness/harness.ts";
import { byPrecedence } from "../harness/precedence.ts";
import { CONFIDENCE, SURE } from "../harness/trust.ts";

/** The value at a path has these keys, or is one of these values. If neither is given, it may be anything. */
export interface PathShape {
  keys?: Record<string, PathShape>;
  values?: unknown[];
}

const YES_OR_NO: PathShape = { values: [true, false] };
export const OF_THE_RUN: Record<string, PathShape> = {
  status: { values: ["done", "waiting", "blocked", "cancelled"] },
  error: {},
  output: {},
  disputed: YES_OR_NO,
  degraded: YES_OR_NO,
};

export function valueAt(result: { stages: Record<string, unknown> }, path: string): unknown {
  const keys = path.split(".");
  const top = keys[0] === "stages" || Object.hasOwn(OF_THE_RUN, keys[0] ?? "") ? result : result.stages;
  return keys.reduce<unknown>((value, key) => {
    if (key === "size" && (Array.isArray(value) || typeof value === "string")) return value.length;
    return typeof value === "object" && value !== null && Object.hasOwn(value, key)
      ? (value as Record<string, unknown>)[key]
      : undefined;
  }, top);
}

export function pathOfStage(name: string): string {
  return name === "stages" || Object.hasOwn(OF_THE_RUN, name) ? `stages.${name}` : name;
}

/** Returns the paths of a job's verdicts, and of JSON fields with a fixed set of values, each with its values. */
export function verdictsOf(job: Job): Map<string, unknown[] | undefined> {
  return new Map(
    byPrecedence(job).flatMap(({ name, owes }): [string, unknown[] | undefined][] => {
      const start = pathOfStage(name);
      if (owes.kind === "scorecard" && owes.rubric.verdicts.length === 0)
        return [[`${start}.total`, undefined]];
      if (owes.kind === "text" || owes.kind === "findings") return [];
      return Object.entries(shapeOf(owes).keys ?? {}).flatMap(([key, { values }]) =>
        values ? [[`${start}.${key}`, values] as [string, unknown[]]] : [],
      );
    }),
  );
}

export function shapeOf(owes: Owed): PathShape {
  if (owes.kind === "json") return shapeOfSchema(owes.schema);
  if (owes.kind === "fields")
    return {
      keys: {
        ...Object.fromEntries(owes.fields.map((field) => [field.name, shapeOfField(field)])),
        ...{ [EVIDENCE]: {}, [CONFIDENCE]: {}, [SURE]: {} },
      },
    };
  if (owes.kind === "findings") return { keys: { findings: {} } };
  if (owes.kind !== "scorecard") return {};
  const { criteria, verdicts, notes } = owes.rubric;
  const scores = criteria.map(({ id, levels }) => [
    id,
    { keys: { score: { values: levels }, reason: {}, quotes: {}, [CONFIDENCE]: {} } },
  ]);
  return {
    keys: {
      verdict: { values: verdicts.length > 0 ? verdicts.map(({ name }) => name) : [null] },
      total: {},
      ...{ unmet: {}, [CONFIDENCE]: {}, [SURE]: {} },
      scores: { keys: Object.fromEntries(scores) },
      notes: { keys: Object.fromEntries(Object.keys(notes).map((name) => [name, {}])) },
    },
  };
}

function shapeOfField({ type }: Field): PathShape {
  if (type === "boolean") return { values: [true, false, null] };
  return Array.isArray(type) ? { values: [...type, null] } : {};
}

function shapeOfSchema(schema: unknown): PathShape {
  if (!isMap(schema)) return {};
  if (Array.isArray(schema.enum)) return { values: schema.enum };
  if (schema.type === "boolean") return YES_OR_NO;
  if (!isMap(schema.properties)) return {};
  const keys = Object.entries(schema.properties).map(([name, inner]) => [name, shapeOfSchema(inner)]);
  return { keys: Object.fromEntries(keys) };
}
