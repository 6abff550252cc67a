import type { ErrorObject, Options, ValidateFunction } from "ajv";

type Schema = Record<string, unknown>;

/** What is wrong with a value, each with its field's path and what was received. It may mend the value. */
export type Validator = (value: unknown) => string[];

/** `exact` is for answers. `forgiving` is for a tool's arguments, where "5" may stand for 5. */
export type SchemaStrictness = "exact" | "forgiving";

const compiled = {
  exact: new WeakMap<Schema, Promise<Validator>>(),
  forgiving: new WeakMap<Schema, Promise<Validator>>(),
};

/** Throws if the schema is not valid. */
export function validatorOf(schema: Schema, strictness: SchemaStrictness): Promise<Validator> {
  const validator = compiled[strictness].get(schema) ?? newValidator(schema, strictness);
  compiled[strictness].set(schema, validator);
  return validator;
}

async function newValidator(schema: Schema, strictness: SchemaStrictness): Promise<Validator> {
  const validate = await compile(schema, {
    allErrors: true,
    verbose: true,
    logger: false,
    // In a harness's own schema, a misspelt keyword would be a limit that does not hold.
    strictSchema: strictness === "exact",
    coerceTypes: strictness === "forgiving",
  });
  return (value) => (validate(value) ? [] : (validate.errors ?? []).map(describe));
}

async function compile({ $schema, ...schema }: Schema, options: Options): Promise<ValidateFunction> {
  const draft7 = /draft-0[467]/.test(String($schema));
  const Ajv = draft7 ? (await import("ajv")).Ajv : (await import("ajv/dist/2020.js")).Ajv2020;
  const ajv = new Ajv(options);
  if (JSON.stringify(schema).includes('"format"')) (await import("ajv-formats")).default.default(ajv);
  return ajv.compile(schema);
}

function describe({ instancePath, keyword, message, params, data }: ErrorObject): string {
  const field = instancePath.slice(1).replaceAll("/", ".") || "The JSON";
  if (keyword === "required") return `${field} lacks "${params.missingProperty}".`;
  if (keyword === "additionalProperties") return `${field} may not have "${params.additionalProperty}".`;
  const rule = keyword === "enum" ? `must be one of ${JSON.stringify(params.allowedValues)}` : message;
  return `${field} ${rule}, but is ${JSON.stringify(data)?.slice(0, 120)}.`;
}
