// The form of the answer that a stage must give: text, JSON, a scorecard, fields or findings.

export type Owed =
  | { kind: "text" }
  | { kind: "json"; schema: Record<string, unknown> }
  | {
      kind: "scorecard";
      /** The rubric's path in the harness. */
      file: string;
      rubric: Rubric;
      cite: Cite | undefined;
      scoring: "together" | "each" | undefined;
      votes: number;
    }
  | { kind: "fields"; fields: Field[]; votes: number }
  | { kind: "findings"; of: string; passes: number; unresolved: "block" | "continue" };

/** A field with one value. If its `type` is a list, that holds the choices. */
export interface ValueField {
  name: string;
  type: "text" | "number" | "date" | "boolean" | string[];
  description: string;
  required: boolean;
}

/** A field that is a list of records, each of which has the fields in `each`. */
export interface ListField extends Omit<ValueField, "type"> {
  type: "each";
  each: ValueField[];
}

export type Field = ValueField | ListField;

export type Cite = "quotes" | "lines";

export interface Rubric {
  introduction: string;
  criteria: Criterion[];
  /** The verdict with the highest total comes first. */
  verdicts: { name: string; from: number }[];
  notes: Record<string, string>;
  /** The corrections for a model's lean, by the model's name and then by criterion. */
  corrections?: Record<string, Record<string, Correction>>;
}

export interface Correction {
  /** By level: how much more that level counts when the model's probabilities are weighed. */
  favour?: Record<string, number>;
  /** By the level that the model gives: the level that counts in its place. */
  regrade?: Record<string, number>;
}

export interface Criterion {
  id: string;
  title: string;
  /** All that stands under its heading. */
  text: string;
  /** The lowest level comes first. */
  levels: number[];
  /** `text` in its parts: what each level says, in the order of `levels`, and all the rest. */
  wording: { about: string; levels: string[] };
  weight: number;
  must: number | undefined;
}
