// Checks a model's answer to a stage with `fields`. A value is kept only if the item says it at its quote.
import { isMap } from "../../documents/json.ts";
import type { Span } from "../../documents/quotes/blocks.ts";
import { EVIDENCE } from "../../harness/fields.ts";
import type { Field, ListField, ValueField } from "../../harness/harness.ts";
import type { Weighing } from "../../models/model.ts";
import { type Checked, type Contract, refused } from "../contract.ts";
import { fieldsGuide, fieldsSchema } from "./form.ts";
import type { Proof, Proven, Prover } from "./prove.ts";
import { type ProvenRecord, recordPlacer } from "./records.ts";

/** What has been read and proven. Plain JSON. */
export interface Extraction {
  values: ProvenRecord;
  lists: Record<string, ProvenRecord[]>;
  /** The paths of the values that the model gave and that could not be proven. */
  unproven: string[];
  /** The paths of the required values that the model says the item does not have. */
  lacking: string[];
}

/** `shown` are the spans that the model saw, if it did not see the whole item. */
export function fieldsContract(
  fields: Field[],
  { form, prove }: Prover,
  shown?: Span[],
): Contract<Extraction> {
  async function check(answer: unknown, isLenient = false): Promise<Checked<Extraction>> {
    if (!isMap(answer) || !fields.some(({ name }) => name in answer))
      return refused(
        `The JSON must be an object with these keys: ${fields.map(({ name }) => name).join(", ")}.`,
      );
    const extract: Extraction = { values: {}, lists: {}, unproven: [], lacking: [] };
    const problems: string[] = [];
    const known = new Map<string, ReturnType<Prover["prove"]>>();
    const refuse = (path: string, problem: string): void => {
      problems.push(`${path}: ${problem}`);
      extract.unproven.push(path);
    };
    function proofsOf(field: ValueField, given: unknown, path: string): Proof[] {
      // The rows of a list often repeat a value, which need be looked up only once.
      const asked = JSON.stringify([field, given]);
      const proofs = known.get(asked) ?? prove(field, given, shown);
      known.set(asked, proofs);
      if (!proofs.ok) refuse(path, proofs.problem);
      else if (field.required && given === undefined) refuse(path, "It is missing. Give it, or null.");
      else if (field.required && proofs.value.length === 0) extract.lacking.push(path);
      return proofs.ok ? proofs.value : [];
    }
    function listOf({ name, each }: ListField, given: unknown): ProvenRecord[] {
      const place = recordPlacer();
      if (!Array.isArray(given) || !given.every(isMap)) {
        refuse(name, "It must be a list of objects, which is empty if the item has none.");
        return [];
      }
      return given.flatMap((record, index) => {
        const path = `${name}.${index}`;
        const placed = place(
          Object.fromEntries(
            each.map((field) => [field.name, proofsOf(field, record[field.name], `${path}.${field.name}`)]),
          ),
        );
        if (!placed.ok) refuse(path, placed.problem);
        return placed.ok && Object.keys(placed.value).length > 0 ? [placed.value] : [];
      });
    }
    for (const field of fields) {
      const { name } = field;
      if (field.type === "each") extract.lists[name] = listOf(field, answer[name] ?? []);
      else
        for (const proof of proofsOf(field, answer[name], name).slice(0, 1))
          extract.values[name] = proof.proven();
    }
    // Where a required value is lacking, the item is blocked anyway, and the model is not pressed to find one.
    return problems.length === 0 || isLenient || extract.lacking.length > 0
      ? { ok: true, value: extract }
      : { ok: false, problems };
  }
  const choices = fields.flatMap((field): [string, Weighing][] => {
    const options = optionsOf(field)?.map(String);
    return options ? [[field.name, { path: [field.name, "value"], options }]] : [];
  });
  const weighs = choices.length > 0 ? Object.fromEntries(choices) : undefined;
  return { schema: fieldsSchema(fields, form), guide: fieldsGuide(fields, form), weighs, check };
}

/** Returns the values that a choice or a boolean may take, or undefined for a field of another type. */
export function optionsOf({ type }: Field): (string | boolean)[] | undefined {
  return type === "boolean" ? [false, true] : Array.isArray(type) ? type : undefined;
}

/** The output of a stage with `fields`: the values, and the quote for each by its path, such as `lines.0.amount`. */
export type FieldsOutput<Values = Record<string, unknown>> = Values & {
  evidence: Record<string, Proven["evidence"]>;
};

/** Returns plain values, with null for each that the item does not have, and the evidence for each by its path. */
export function outputOf(
  fields: Field[],
  { values, lists }: Pick<Extraction, "values" | "lists">,
): FieldsOutput {
  const evidence: FieldsOutput["evidence"] = {};
  const plain = (own: Field[], record: ProvenRecord, above: string): Record<string, unknown> =>
    Object.fromEntries(
      own.map((field) => {
        const { name } = field;
        if (field.type === "each")
          return [
            name,
            (lists[name] ?? []).map((inner, index) => plain(field.each, inner, `${name}.${index}.`)),
          ];
        const proven = Object.hasOwn(record, name) ? record[name] : undefined;
        if (proven) evidence[above + name] = proven.evidence;
        return [name, proven?.value ?? null];
      }),
    );
  return { ...plain(fields, values, ""), [EVIDENCE]: evidence };
}

/** Returns the paths of the required fields that have no value. */
export function missingFrom(
  fields: Field[],
  { values, lists }: Pick<Extraction, "values" | "lists">,
): string[] {
  return fields.flatMap((field) => {
    const { name, required } = field;
    if (field.type !== "each") return required && !values[name] ? name : [];
    const records = lists[name] ?? [];
    if (required && records.length === 0) return name;
    return records.flatMap((record, index) =>
      missingFrom(field.each, { values: record, lists }).map((inner) => `${name}.${index}.${inner}`),
    );
  });
}
