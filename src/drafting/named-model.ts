// The model that a person has chosen for a new harness, and the lines of HARNESS.md that name it.
import { stringify } from "yaml";
import { splitName } from "../models/split-name.ts";
import type { RunInput } from "../records/run-input.ts";

export type NamedModel = NonNullable<RunInput<"new">["request"]["model"]>;

export function modelLines({ name, url, key }: NamedModel): string {
  const model = name.includes(",") ? name.split(/\s*,\s*/) : name;
  if (url === undefined) return stringify({ model });
  return stringify({ model, providers: { [splitName(name).provider]: { url, key: key && `\${${key}}` } } });
}
