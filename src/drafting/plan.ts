// A plan is all that a model decides about a new job. Code writes the files from it, so a small model can do its part.
import { type Checked, objectSchema, refused } from "../checks/contract.ts";
import * as words from "./words.ts";

export const KINDS = ["score", "read"] as const;
const TYPES = ["choice", "text", "number", "date", "boolean"] as const;

export interface Outline {
  /** What one item is, such as "resume". */
  item: string;
  /** What the person wants to know about each item. Each point becomes a criterion or a field. */
  points: string[];
  kind: (typeof KINDS)[number];
}

export interface PlannedCriterion {
  title: string;
  /** `partly` and `fully` say what earns the middle and the highest level. The lowest means that nothing was found. */
  partly: string;
  fully: string;
  essential?: boolean;
}

export interface PlannedField {
  name: string;
  description: string;
  type: (typeof TYPES)[number];
  /** Only a choice has any. */
  options: string[];
}

/** What the model answers for each kind of job. */
export type Details =
  | { criteria: PlannedCriterion[]; verdicts: Record<"best" | "middle" | "worst", string> }
  | { fields: PlannedField[]; lists?: { name: string; fields: PlannedField[] }[] };

export interface Plan extends Outline {
  /** The job's name. */
  name: string;
  details: Details;
}

// A local model's grammar ends a text at its `maxLength`, so a model that starts to repeat itself is stopped there.
const NAME = { type: "string", minLength: 1, maxLength: 60 };
const PHRASE = { type: "string", minLength: 1, maxLength: 500 };
const listOf = (properties: Record<string, unknown>, minItems: number, maxItems: number): object => ({
  ...{ type: "array", minItems, maxItems },
  items: objectSchema(properties),
});

export function outlineSchema(isSmall: boolean): Record<string, unknown> {
  const points = { type: "array", minItems: 1, maxItems: isSmall ? 8 : 30, items: NAME };
  return objectSchema({ item: NAME, points, kind: { type: "string", enum: KINDS } });
}

/**
 * A small model may end a list after its first entry, so it must give one entry for each of its points. It is not
 * asked for must-haves or lists of records.
 */
export function detailsSchema({ kind, points }: Outline, isSmall: boolean): Record<string, unknown> {
  const entries = (properties: Record<string, unknown>): object =>
    isSmall ? listOf(properties, points.length, points.length) : listOf(properties, 1, 30);
  if (kind === "score")
    return objectSchema({
      criteria: entries({
        ...{ title: NAME, fully: PHRASE, partly: PHRASE },
        ...(!isSmall && { essential: { type: "boolean" } }),
      }),
      verdicts: objectSchema({ best: NAME, middle: NAME, worst: NAME }),
    });
  const options = { type: "array", maxItems: isSmall ? 8 : 30, items: NAME };
  const field = { name: NAME, type: { type: "string", enum: TYPES }, options, description: PHRASE };
  return objectSchema({
    fields: entries(field),
    ...(!isSmall && { lists: listOf({ name: NAME, fields: listOf(field, 1, 10) }, 0, 3) }),
  });
}

/** Makes a name such as "due-date" from any text. The name is empty if the text has no letter or digit. */
export function slugOf(text: string): string {
  const apart = text.normalize().replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ");
  const parts = apart.toLowerCase().replace(/['’]/g, "");
  return (parts.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-");
}

/** Code mends what it can, such as a name's form or a repeated entry. The rest goes back to the model. */
export function tidied(details: Details): Checked<Details> {
  if ("criteria" in details) {
    const criteria = unique(details.criteria, ({ title }) => title);
    if (criteria.length === 0) return refused(words.NO_NAMES);
    const alike = criteria.filter(({ partly, fully }) => slugOf(partly) === slugOf(fully));
    if (alike.length > 0) return refused(...alike.map(({ title }) => words.sameLevels(title)));
    const { best, middle, worst } = details.verdicts;
    const verdicts = { best: slugOf(best), middle: slugOf(middle), worst: slugOf(worst) };
    const areApart = unique(Object.values(verdicts), String).length === 3;
    return { ok: true, value: { criteria, verdicts: areApart ? verdicts : USUAL_VERDICTS } };
  }
  const fields = tidyFields(details.fields);
  const lists = named(details.lists ?? [])
    .filter((list) => fields.every(({ name }) => name !== list.name))
    .map((list) => ({ ...list, fields: tidyFields(list.fields) }));
  const poor = [...fields, ...lists.flatMap((list) => list.fields)].filter(
    ({ type, options }) => type === "choice" && options.length < 2,
  );
  if (poor.length > 0) return refused(...poor.map(({ name }) => words.tooFewOptions(name)));
  return fields.length > 0 ? { ok: true, value: { fields, lists } } : refused(words.NO_NAMES);
}

function tidyFields(fields: PlannedField[]): PlannedField[] {
  return named(fields).map((field) => ({
    ...field,
    options: field.type === "choice" ? unique(field.options, String) : [],
  }));
}

const USUAL_VERDICTS = { best: "strong", middle: "maybe", worst: "weak" };

function named<Entry extends { name: string }>(entries: Entry[]): Entry[] {
  return unique(entries, ({ name }) => name).map((entry) => ({ ...entry, name: slugOf(entry.name) }));
}

/** Keeps the first entry of each name, and none that has no name. */
function unique<Entry>(entries: Entry[], nameOf: (entry: Entry) => string): Entry[] {
  const names = entries.map((entry) => slugOf(nameOf(entry)));
  return entries.filter((_, index) => names[index] && names.indexOf(names[index]) === index);
}
