// Reads a map of settings key by key, so that one wrong value hides no other problem.
import * as z from "zod";
import { isMap } from "../documents/json.ts";
import { type At, type Problems, suggest } from "./problems.ts";
import type { Yaml } from "./yaml.ts";

type Shape = Record<string, z.ZodType>;

export interface Keys<S extends Shape> {
  /** The values of the keys that are there and valid. */
  values: { [Key in keyof S]?: z.output<S[Key]> };
  /** Whether the key is there, valid or not. */
  has(key: keyof S & string): boolean;
  at(...path: PropertyKey[]): At;
}

export const text = z.string().trim().min(1);
export const count = z.number().int().positive();
export const amount = z.number().positive();

/** One text, or a list of them. */
export const texts = z.union(
  [text.transform((one) => [one]), z.array(text)],
  "must be a text or a list of texts",
);

/** `/pattern/flags`, or else a pattern without flags. */
export const pattern = text.transform((written, context) => {
  const [, source = written, flags = ""] = /^\/(.+)\/([a-z]*)$/s.exec(written) ?? [];
  try {
    // With g or y a pattern would remember where it last matched.
    return new RegExp(source, flags.replace(/[gy]/g, ""));
  } catch (error) {
    context.issues.push({
      code: "custom",
      input: written,
      message: `is not a valid pattern (${(error as Error).message}). Correct it`,
    });
    return z.NEVER;
  }
});

export const budget = z.strictObject({ turns: count, tokens: count, usd: amount, minutes: amount }).partial();

export function readKeys<S extends Shape>(yaml: Yaml, shape: S, problems: Problems): Keys<S> {
  const values: Record<string, unknown> = {};
  const data = isMap(yaml.data) ? yaml.data : {};
  if (!isMap(yaml.data))
    problems.error(yaml.at(), 'Settings are lines of "key: value", with a space after the colon.');
  for (const [key, value] of Object.entries(data)) {
    const schema = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (schema) {
      const parsed = schema.safeParse(value, { error: wordIssue, jitless: true });
      if (parsed.success) values[key] = parsed.data;
      else reportIssues(parsed.error.issues, [key], yaml, problems);
    } else {
      problems.error(yaml.at(key), unknownKey(key, Object.keys(shape)));
    }
  }
  return { values: values as Keys<S>["values"], has: (key) => Object.hasOwn(data, key), at: yaml.at };
}

function unknownKey(key: string, known: string[]): string {
  return `Unknown key "${key}". ${suggest(key, known)}`;
}

function reportIssues(
  issues: z.core.$ZodIssue[],
  above: PropertyKey[],
  yaml: Yaml,
  problems: Problems,
): void {
  for (const issue of issues) {
    const path = [...above, ...issue.path];
    // Of the forms that a value may take, the one of its own type says most.
    const form = issue.code === "invalid_union" && issue.errors.find((errors) => !errors.some(isOtherType));
    if (form) {
      reportIssues(form, path, yaml, problems);
    } else if (issue.code === "unrecognized_keys") {
      const known = issue.message.split(" ");
      for (const key of issue.keys) problems.error(yaml.at(...path, key), unknownKey(key, known));
    } else {
      problems.error(
        yaml.at(...path),
        `"${path.filter((part) => typeof part === "string").join(".")}" ${issue.message}.`,
      );
    }
  }
}

function isOtherType(issue: z.core.$ZodIssue): boolean {
  return issue.path.length === 0 && ["invalid_type", "invalid_union", "invalid_value"].includes(issue.code);
}

const TYPES: Record<string, string> = {
  string: "a text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list, such as [a, b]",
  object: "a map, such as { key: value }",
  record: "a map, such as { key: value }",
};

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  // Only here is the object's schema at hand, so its keys travel on in the message.
  if (issue.code === "unrecognized_keys") return Object.keys((issue.inst as z.ZodObject).shape).join(" ");
  if (issue.input === undefined) return "is missing. Add it";
  if (issue.input === null) return "has no value. Give it one, or remove it";
  const given = JSON.stringify(issue.input);
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPES[issue.expected] ?? issue.expected}, not ${given}`;
    case "invalid_value":
      return `must be ${issue.values.join(" or ")}, not ${given}`;
    case "invalid_key":
      return issue.issues[0]?.message;
    case "too_big":
      return `must be at most ${issue.maximum}, not ${given}`;
    case "too_small":
      if (issue.origin !== "number") return "is empty. Fill it in, or remove it";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}, not ${given}`;
    default:
      return undefined;
  }
}
