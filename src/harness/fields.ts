// The `fields:` of a stage: what is to be read from each item.
import * as z from "zod";
import { isMap } from "../documents/json.ts";
import type { Field, ValueField } from "./harness.ts";
import { readKeys, text } from "./keys.ts";
import { type At, type Problems, suggest } from "./problems.ts";
import { CONFIDENCE, SURE } from "./trust.ts";

/** The output keeps each value's quote under this name. */
export const EVIDENCE = "evidence";

const KEPT = new Map([
  [EVIDENCE, "the quotes"],
  [CONFIDENCE, "the model's confidence in each choice"],
  [SURE, "whether its verdict can be relied on"],
]);

const TYPES = ["text", "number", "date", "boolean"] as const;
const NAME = /^\p{L}[\p{L}\p{N}_-]*$/u;

export const fieldsKey = z.record(
  z.string(),
  z.unknown(),
  "must be a map of names and types, such as { total: number }",
);

const choices = z.array(z.union([text, z.number().transform(String)], "must be texts")).min(1);
const FIELD_KEYS = {
  type: z.union([text, choices], "must be a type or a list of choices"),
  each: fieldsKey,
  description: text,
  required: z.boolean(),
};

type Place = (...path: PropertyKey[]) => At;

export function readFields(
  written: Record<string, unknown>,
  at: Place,
  problems: Problems,
  isInList = false,
): Field[] {
  if (Object.keys(written).length === 0)
    problems.error(at(), "Name at least one field, such as total: number.");
  return Object.entries(written).flatMap(([name, given]): Field | [] => {
    const place: Place = (...path) => (isMap(given) ? at(name, ...path) : at(name));
    if (!NAME.test(name))
      problems.error(
        place(),
        `"${name}" cannot name a field. Use letters, digits, _ and -, and start with a letter.`,
      );
    const kept = KEPT.get(name);
    if (kept && !isInList)
      problems.error(place(), `The output keeps ${kept} under "${name}". Give this field another name.`);
    const keys = readKeys({ data: isMap(given) ? given : { type: given }, at: place }, FIELD_KEYS, problems);
    const { type, each, description = "", required = false } = keys.values;
    const common = { name, description, required };
    if (keys.has("each") === keys.has("type"))
      problems.error(place(), `The field ${name} needs either "type" or, for a list of records, "each".`);
    else if (each && isInList)
      problems.error(place("each"), "A record cannot hold another list. Make it a field of its own.");
    else if (each)
      return {
        ...common,
        type: "each",
        each: readFields(each, (...path) => place("each", ...path), problems, true) as ValueField[],
      };
    else if (Array.isArray(type)) return { ...common, type: [...new Set(type)] };
    else if (type !== undefined) {
      const known = TYPES.find((one) => one === type);
      if (known) return { ...common, type: known };
      problems.error(place("type"), `"${type}" is no type of field. ${suggest(type, TYPES)}`);
    }
    return [];
  });
}
