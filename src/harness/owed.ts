// What a stage owes: text, JSON, fields, a scorecard or findings.

import { isMap } from "../documents/json.ts";
import { readFields } from "./fields.ts";
import type { Owed } from "./harness.ts";
import { validatorOf } from "./json-schema.ts";
import { type Loader, readNamed } from "./loader.ts";
import type { At } from "./problems.ts";
import { readRubric } from "./rubric.ts";
import { earlierStage, type StageKeys, type Surroundings } from "./stage-keys.ts";
import { parseYaml } from "./yaml.ts";

export async function readOwed(
  loader: Loader,
  { values, at }: StageKeys,
  around: Surroundings,
): Promise<Owed> {
  const { problems } = loader;
  if (values.review) {
    if (earlierStage(loader, values.review, at("review"), around)?.owes.kind === "findings") {
      problems.error(
        at("review"),
        `"${values.review}" is itself a review. Name the stage that does the work.`,
      );
    }
    return {
      kind: "findings",
      of: values.review,
      passes: values.passes ?? 3,
      unresolved: values.unresolved ?? "block",
    };
  }
  if (values.rubric) {
    if (!around.hasItem)
      problems.error(at("rubric"), 'A rubric scores an item, and this job has none. Add "for-each".');
    const file = await readNamed(loader, values.rubric, at("rubric"));
    const { cite, scoring, votes = 1 } = values;
    if (file)
      return { kind: "scorecard", file: file.path, rubric: readRubric(file, problems), cite, scoring, votes };
  }
  if (values.fields) {
    if (!around.hasItem)
      problems.error(at("fields"), 'Fields are read from an item, and this job has none. Add "for-each".');
    const fields = readFields(values.fields, (...path) => at("fields", ...path), problems);
    const { votes = 1 } = values;
    if (votes > 1 && !fields.some(({ type }) => type === "boolean" || Array.isArray(type)))
      problems.error(
        at("votes"),
        '"votes" decides a choice or a boolean, and these fields have neither. Remove it.',
      );
    return { kind: "fields", fields, votes };
  }
  const schema = values.schema && (await readSchema(loader, values.schema, at("schema")));
  return schema ? { kind: "json", schema } : { kind: "text" };
}

async function readSchema(
  loader: Loader,
  written: string | object,
  named: At,
): Promise<Record<string, unknown> | undefined> {
  let schema: unknown = written;
  let at = named;
  if (typeof written === "string") {
    const file = await readNamed(loader, written, named);
    at = { file: file?.path ?? "", line: 1 };
    // JSON is YAML too, and this parser knows the line of a slip.
    schema = file && parseYaml(file.text, at, loader.problems)?.data;
    if (schema === undefined) return undefined;
  }
  if (!isMap(schema) || schema.type !== "object") {
    return loader.problems.error(
      at,
      'A schema must have "type": "object" at its top. Put a list or a text in a property.',
    );
  }
  try {
    await validatorOf(schema, "exact");
    return schema;
  } catch (error) {
    const cause = (error as Error).message.replace("strict mode: ", "");
    return loader.problems.error(at, `This is not a valid JSON Schema: ${cause}. Correct that part.`);
  }
}
