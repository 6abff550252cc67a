// A program gives a schema either as a JSON Schema or as a Standard Schema, such as zod's.
import { isMap } from "../documents/json.ts";
import type { StandardSchema } from "./define-tool.ts";

export function standardOf(schema: unknown): StandardSchema["~standard"] | undefined {
  return (schema as Partial<StandardSchema> | undefined)?.["~standard"];
}

/** Returns the JSON Schema of what a model must write. It throws if JSON cannot hold that, as with a `Date`. */
export function jsonSchemaOf(schema: object = {}): Record<string, unknown> {
  return { ...(standardOf(schema)?.jsonSchema?.input({ target: "draft-2020-12" }) ?? schema) };
}

/** Applies a Standard Schema's own checks and transforms. `whole` names the value in a problem that has no path. */
export async function parseWith(
  schema: unknown,
  value: unknown,
  whole: string,
): Promise<{ ok: true; value: unknown } | { ok: false; problems: string[] }> {
  const result = (await standardOf(schema)?.validate(value)) ?? { value };
  if (!result.issues) return { ok: true, value: result.value };
  const field = (path: readonly unknown[] = []): string =>
    path.map((part) => String(isMap(part) ? part.key : part)).join(".");
  return {
    ok: false,
    problems: result.issues.map(({ path, message }) => `${field(path) || whole}: ${message}`),
  };
}
