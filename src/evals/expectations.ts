// The `expect` of a case: reading it, and holding a rehearsal to it.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { isMap } from "../documents/json.ts";
import type { Job } from "../harness/harness.ts";
import { pattern } from "../harness/keys.ts";
import { type At, type Problems, suggest } from "../harness/problems.ts";
import { print } from "../harness/templates.ts";
import type { Rehearsal } from "../rehearsal/rehearsal.ts";
import { OF_THE_RUN, type PathShape, shapeOf, valueAt } from "../stages/paths.ts";

export type Expectation = { path: string } & (
  | { kind: "value"; value: unknown }
  | { kind: "bounds"; min?: number; max?: number; matches?: RegExp }
);

const bounds = z.strictObject({ min: z.number(), max: z.number(), matches: pattern }).partial();
const BOUNDS = Object.keys(bounds.shape);

/** A map that holds no bound is read as more of the path. Unless the case says otherwise, the run must end as done. */
export function readExpectations(
  written: Record<string, unknown>,
  job: Job | undefined,
  at: (...path: PropertyKey[]) => At,
  problems: Problems,
): Expectation[] {
  const stages = Object.fromEntries((job?.stages ?? []).map(({ name, owes }) => [name, shapeOf(owes)]));
  const whole: PathShape = { keys: { ...stages, stages: { keys: stages }, ...OF_THE_RUN } };
  function read(value: unknown, keys: string[]): Expectation[] {
    const path = keys.join(".");
    const refuse = (message: string): [] => problems.error(at("expect", ...keys), message) ?? [];
    const shape = shapeAt(whole, path.split("."));
    if (typeof shape === "string") return refuse(`"${path}" cannot be expected: ${shape}`);
    if (!isMap(value)) {
      if (shape.values && !shape.values.includes(value))
        return refuse(
          `"${path}" is never ${JSON.stringify(value)}. ${suggest(print(value), shape.values.map(print))}`,
        );
      return [{ path, kind: "value", value }];
    }
    if (Object.keys(value).length === 0)
      return refuse(`"${path}" expects nothing. Give it a value, or remove it.`);
    if (!BOUNDS.some((key) => key in value))
      return Object.entries(value).flatMap(([key, inner]) => read(inner, [...keys, key]));
    const parsed = bounds.safeParse(value);
    if (!parsed.success)
      return refuse(
        `"${path}" takes numbers as "min" and "max", a valid pattern as "matches", and nothing else.`,
      );
    if ((parsed.data.min ?? -Infinity) > (parsed.data.max ?? Infinity))
      return refuse(`"${path}" has a "min" above its "max", so nothing can meet it. Swap them.`);
    return [{ path, kind: "bounds", ...parsed.data }];
  }
  return Object.entries({ status: "done", ...written }).flatMap(([key, value]) => read(value, [key]));
}

/** Returns a sentence for each expectation that the rehearsal misses. */
export function unmet(expectations: Expectation[], rehearsal: Rehearsal): string[] {
  return expectations.flatMap((expected) => {
    const got = valueAt(rehearsal, expected.path);
    if (isMet(expected, got)) return [];
    const shown = got === undefined ? "missing" : JSON.stringify(got).slice(0, 200);
    const cause = expected.path === "status" && rehearsal.error ? ` ${rehearsal.error}` : "";
    return `${expected.path} is ${shown}, and should ${wanted(expected)}.${cause}`;
  });
}

function isMet(expected: Expectation, got: unknown): boolean {
  if (expected.kind === "value") {
    // A command's output is always text, and YAML reads 3 as a number.
    const isSpelt =
      typeof got === "string" && typeof expected.value !== "object" && got === print(expected.value);
    return isSpelt || isDeepStrictEqual(got, expected.value);
  }
  const { min, max, matches } = expected;
  const number =
    typeof got === "number" || (typeof got === "string" && got.trim() !== "") ? Number(got) : Number.NaN;
  return (
    got !== undefined &&
    (min === undefined || number >= min) &&
    (max === undefined || number <= max) &&
    (matches?.test(print(got)) ?? true)
  );
}

function wanted(expected: Expectation): string {
  if (expected.kind === "value") return `be ${JSON.stringify(expected.value)}`;
  const { min, max, matches } = expected;
  return [
    min !== undefined && `be at least ${min}`,
    max !== undefined && `be at most ${max}`,
    matches && `match ${matches}`,
  ]
    .filter(Boolean)
    .join(" and ");
}

/** Returns the shape at a path, or else a sentence that says why nothing is there. */
function shapeAt(shape: PathShape, [key, ...rest]: string[]): PathShape | string {
  if (key === undefined) return shape;
  if (shape.values) return `it is one value, with no "${key}". Give a value, or "min", "max" or "matches".`;
  if (!shape.keys) return {};
  const inner = Object.hasOwn(shape.keys, key) ? shape.keys[key] : undefined;
  return inner ? shapeAt(inner, rest) : `there is no "${key}". ${suggest(key, Object.keys(shape.keys))}`;
}
