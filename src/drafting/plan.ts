// A plan is all that a model decides about a new job. Code writes the files from it, so a small model can do its part.
import { type Checked, objectSchema, refused } from "../checks/contract.ts";
import * as words from "./words.ts";

export const KINDS = ["score", "extract", "sort"] as const;
const TYPES = ["text", "number", "date", "boolean"] as const;

export interface Outline {
  /** What one item is, such as "resume". */
  item: string;
  kind: (typeof KINDS)[number];
  /** The job's name. */
  name: string;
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
}

export interface PlannedLabel {
  name: string;
  options: { name: string; meaning: string }[];
}

/** What the model answers for each kind of job. */
export type Details =
  | { criteria: PlannedCriterion[]; verdicts: Record<"best" | "middle" | "worst", string> }
  | { fields: PlannedField[]; lists?: { name: string; fields: PlannedField[] }[] }
  | { labels: PlannedLabel[] };

export interface Plan extends Outline {
  details: Details;
}

// A local model's grammar ends a text at its `maxLength`, so a model that starts to repeat itself is stopped there.
const NAME = { type: "string", minLength: 1, maxLength: 60 };
const PHRASE = { type: "string", minLength: 1, maxLength: 300 };
const listOf = (properties: Record<string, unknown>, minItems: number, maxItems: number): object => ({
  ...{ type: "array", minItems, maxItems },
  items: objectSchema(properties),
});

export const OUTLINE_SCHEMA = objectSchema({ item: NAME, kind: { type: "string", enum: KINDS }, name: NAME });

/** A small model is asked for fewer parts, and for no must-haves or lists of records. */
export function detailsSchema(kind: Outline["kind"], isSmall: boolean): Record<string, unknown> {
  const field = { name: NAME, description: PHRASE, type: { type: "string", enum: TYPES } };
  switch (kind) {
    case "score": {
      const criterion = { title: NAME, fully: PHRASE, partly: PHRASE };
      return objectSchema({
        criteria: isSmall
          ? listOf(criterion, 1, 5)
          : listOf({ ...criterion, essential: { type: "boolean" } }, 1, 10),
        verdicts: objectSchema({ best: NAME, middle: NAME, worst: NAME }),
      });
    }
    case "extract":
      return objectSchema({
        fields: listOf(field, 1, isSmall ? 10 : 30),
        ...(!isSmall && { lists: listOf({ name: NAME, fields: listOf(field, 1, 10) }, 0, 3) }),
      });
    case "sort":
      return objectSchema({
        labels: listOf(
          { name: NAME, options: listOf({ name: NAME, meaning: PHRASE }, 2, isSmall ? 8 : 20) },
          1,
          isSmall ? 3 : 6,
        ),
      });
  }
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
  if ("labels" in details) {
    const labels = named(details.labels).map((label) => ({ ...label, options: named(label.options) }));
    const poor = labels.filter(({ options }) => options.length < 2);
    if (poor.length > 0) return refused(...poor.map(({ name }) => words.tooFewOptions(name)));
    return labels.length > 0 ? { ok: true, value: { labels } } : refused(words.NO_NAMES);
  }
  const fields = named(details.fields);
  const lists = named(details.lists ?? [])
    .filter((list) => fields.every(({ name }) => name !== list.name))
    .map((list) => ({ ...list, fields: named(list.fields) }));
  return fields.length > 0 ? { ok: true, value: { fields, lists } } : refused(words.NO_NAMES);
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
