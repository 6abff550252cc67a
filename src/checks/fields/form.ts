// What a model is told about a stage's fields, and the form in which it answers.
import type { Field, ValueField } from "../../harness/harness.ts";
import { objectSchema } from "../contract.ts";

/**
 * A small model on the user's machine writes slowly, and quotes would double its reply. So in the form `bare` it gives a
 * text, a number or a date alone, and code looks for the place at which the item says it.
 */
export type Form = "quoted" | "bare";

const QUOTE_FIRST =
  'For each value, first copy a short "quote" from the item, word for word, that has the value in it. Then give the "value". Code looks each quote up.';
const NEVER_GUESS = "Give null for a field that the item does not have. Never guess, and never calculate.";
const BY_TYPE: Record<string, string> = {
  text: "A text is copied exactly as the item writes it.",
  number: "A number is a JSON number with the sign that the item gives it, such as 1234.5.",
  date: "A date is written as YYYY-MM-DD.",
  choice: "For a choice or a boolean, quote a phrase of several words that shows it.",
  each: "A list has one object for each record in the item, in the item's order, with none left out.",
};

const kindOf = ({ type }: Field): string => (Array.isArray(type) || type === "boolean" ? "choice" : type);

const isBare = (field: Field, form: Form): boolean => form === "bare" && kindOf(field) !== "choice";

function describeFields(fields: Field[], indent = ""): string {
  const lines = fields.map((field) => {
    const { name, type, description } = field;
    const kind = Array.isArray(type)
      ? `one of ${type.map((choice) => JSON.stringify(choice)).join(", ")}`
      : type === "each"
        ? "a list"
        : type;
    const line = `${indent}- ${name} (${kind})${description && `: ${description}`}`;
    return field.type === "each" ? `${line}\n${describeFields(field.each, "  ")}` : line;
  });
  return lines.join("\n");
}

export function fieldsGuide(fields: Field[], form: Form): string {
  const shapeOf = (own: Field[]): string =>
    `{${own.map((field) => `"${field.name}": ${field.type === "each" ? `[${shapeOf(field.each)}]` : isBare(field, form) ? "…" : '{"quote": "…", "value": …}'}`).join(", ")}}`;
  const kinds = new Set(
    fields.flatMap((field) => (field.type === "each" ? [field, ...field.each] : [field])).map(kindOf),
  );
  return [
    `Read these fields from the item:\n${describeFields(fields)}`,
    ...(form === "quoted" ? [QUOTE_FIRST] : []),
    NEVER_GUESS,
    ...Object.entries(BY_TYPE).flatMap(([kind, rule]) => (kinds.has(kind) ? rule : [])),
    `Your answer is one JSON object: ${shapeOf(fields)}`,
  ].join("\n");
}

export function fieldsSchema(fields: Field[], form: Form): Record<string, unknown> {
  return objectSchema(
    Object.fromEntries(
      fields.map((field) => [
        field.name,
        field.type === "each"
          ? { type: "array", items: fieldsSchema(field.each, form), maxItems: MOST_RECORDS }
          : {
              anyOf: [
                isBare(field, form)
                  ? valueSchema(field)
                  : objectSchema({ quote: { type: "string" }, value: valueSchema(field) }),
                { type: "null" },
              ],
            },
      ]),
    ),
  );
}

/** One reply never needs more, since a long list is read in parts. */
const MOST_RECORDS = 500;

function valueSchema({ type }: ValueField): Record<string, unknown> {
  if (Array.isArray(type)) return { type: "string", enum: type };
  return { type: type === "text" || type === "date" ? "string" : type };
}
