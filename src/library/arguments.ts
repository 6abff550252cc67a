// The arguments of each verb are checked, because a caller in plain JavaScript has no compiler to catch a mistake.
import * as z from "zod";
import { PitwallError } from "../harness/pitwall-error.ts";

export function textOf(value: unknown, what: string): string {
  if (typeof value === "string") return value;
  throw new PitwallError(`The ${what} must be a text, not ${JSON.stringify(value)?.slice(0, 100)}.`);
}

export function jobOf(value: unknown): string | undefined {
  return value === undefined ? value : textOf(value, "job");
}

export function optionsOf<Shape extends Record<string, z.ZodType>>(
  options: unknown,
  shape: Shape,
): { [Key in keyof Shape]?: z.output<Shape[Key]> } {
  const parsed = z
    .strictObject(shape)
    .partial()
    .safeParse(options ?? {});
  if (parsed.success) return parsed.data as never;
  const [issue] = parsed.error.issues;
  if (issue?.path.length)
    throw new PitwallError(`The option ${String(issue.path[0])} is wrong. ${issue.message}.`);
  throw new PitwallError(`Wrong options: ${issue?.message}. There are: ${Object.keys(shape).join(", ")}.`);
}
