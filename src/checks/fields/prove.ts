// Code finds each quote of a model's answer in the item, and checks that the value is what the item says there.
import { type Attempt, type Document, failure, type Quote, success } from "../../documents/document.ts";
import { quoteFinder } from "../../documents/find-quote.ts";
import { isMap } from "../../documents/json.ts";
import type { Span } from "../../documents/quotes/blocks.ts";
import { type Claim, valueFinder } from "../../documents/values/find-value.ts";
import type { ValueField } from "../../harness/harness.ts";

export type Value = string | number | boolean;

/** A value with its evidence. Plain JSON. */
export interface Proven {
  value: Value;
  /** `ambiguous` says that the item's spelling has another meaning too, as 03/04/2026 may. */
  evidence: Quote & { ambiguous?: true };
  /** The offset at which the value stands in the item's text. A choice has none, since its evidence may be shared. */
  at?: number;
}

/** One of the places at which the item proves a value. Its evidence is worked out only if it is chosen. */
export interface Proof {
  at?: number;
  line?: number;
  proven(): Proven;
}

/** Returns the proofs of what a model gave for a field, the best first. They are none if it gave null. */
export type Prover = (field: ValueField, given: unknown, shown?: Span[]) => Attempt<Proof[]>;

const SHAPE = 'Give it as {"quote": "…", "value": …}, or as null if the item does not have it.';

export function proverOf(document: Document): Prover {
  const values = valueFinder(document);
  let findEvidence: ReturnType<typeof quoteFinder> | undefined;

  return (field, given, shown) => {
    if (given === null || given === undefined) return success([]);
    if (!isMap(given) || !("value" in given)) return failure(SHAPE);
    if (given.value === null || given.value === "") return success([]);
    const value = typedValue(field, given.value);
    if (!value.ok) return value;
    const { quote } = given;
    if (typeof quote !== "string" || quote.trim() === "") return failure(`It needs a quote. ${SHAPE}`);
    const { type } = field;
    if (type === "boolean" || Array.isArray(type)) {
      findEvidence ??= quoteFinder(document);
      const evidence = findEvidence(quote, shown);
      return evidence.ok
        ? success([{ proven: () => ({ value: value.value, evidence: evidence.value }) }])
        : evidence;
    }
    const claim = { type, value: value.value, quote } as Claim;
    const seen = shown && values.places(claim, shown);
    const places = seen?.ok ? seen : values.places(claim);
    if (!places.ok) return places;
    const plainFirst = places.value.toSorted((a, b) => Number(a.isAmbiguous) - Number(b.isAmbiguous));
    return success(
      plainFirst.map((place) => ({
        at: place.value.from,
        line: place.line,
        proven: () => ({
          value: value.value,
          evidence: { ...values.quoteOf(place), ...(place.isAmbiguous && { ambiguous: true as const }) },
          at: place.value.from,
        }),
      })),
    );
  };
}

/** A model that has no schema to hold it may write a number as a text, or a text as a number. */
function typedValue({ type }: ValueField, given: unknown): Attempt<Value> {
  const written = typeof given === "object" ? "" : String(given).replace(/\s+/g, " ").trim();
  const fitting = (value: Value | undefined, what: string): Attempt<Value> =>
    value === undefined
      ? failure(`Its value must be ${what}, and not ${JSON.stringify(given)}.`)
      : success(value);
  if (Array.isArray(type))
    return fitting(
      type.find((choice) => choice.toLowerCase() === written.toLowerCase()),
      `one of ${type.join(", ")}`,
    );
  switch (type) {
    case "text":
      return fitting(written || undefined, "a text");
    case "number":
      return fitting(
        typeof given === "number" || /^-?\d+(\.\d+)?$/.test(written) ? Number(given) : undefined,
        "a plain number such as 1234.5",
      );
    case "date":
      return fitting(/^\d{4}-\d\d-\d\d$/.test(written) ? written : undefined, "a date as YYYY-MM-DD");
    case "boolean":
      return fitting(written === "true" || (written === "false" ? false : undefined), "true or false");
  }
}
