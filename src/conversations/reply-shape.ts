// This file prepares the schema that a program gives to `ask`.
import type { Contract } from "../checks/contract.ts";
import { validatorOf } from "../harness/json-schema.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { messageOf } from "../journal/stops.ts";
import { jsonSchemaOf, parseWith, standardOf } from "../tools/standard-schema.ts";

export interface ReplyShape {
  /** The JSON Schema, which is stored with the run. */
  schema: Record<string, unknown>;
  /** A Standard Schema checks the reply itself, so that the model also hears of a refinement that fails. */
  check?: Contract["check"];
  /** The store keeps the reply as the model wrote it. This applies the schema's defaults and transforms. */
  parse(reply: unknown): Promise<unknown>;
}

export async function shapeOfReply(given: object): Promise<ReplyShape> {
  const schema = await usableSchema(given).catch((error) => {
    throw new PitwallError(`The option schema is wrong. ${messageOf(error)}`);
  });
  const parse = (reply: unknown) => parseWith(given, reply, "The JSON");
  const check: Contract["check"] = async (reply) => {
    const parsed = await parse(reply);
    return parsed.ok ? { ok: true, value: reply } : parsed;
  };
  return {
    schema,
    check: standardOf(given) && check,
    async parse(reply) {
      const parsed = await parse(reply);
      if (parsed.ok) return parsed.value;
      throw new Error(`The schema accepted the reply, and then refused it. ${parsed.problems.join(" ")}`);
    },
  };
}

async function usableSchema(given: object): Promise<Record<string, unknown>> {
  const standard = standardOf(given);
  if (standard && !standard.jsonSchema)
    throw new Error("It cannot give a JSON Schema. Use a newer release of its library, or a JSON Schema.");
  const { $schema: _, ...schema } = jsonSchemaOf(given);
  if (schema.type !== "object")
    throw new Error('It must have the type "object". Put a list or a single value in a property.');
  if (standard) return schema;
  await validatorOf(jsonSchemaOf(given), "exact");
  return jsonSchemaOf(given);
}
