// Code finds each quote of a model's answer in the item, and checks that the value is what the item says there.
import { type Attempt, type Document, failure, type Quote, success } from "../../documents/document.ts";
import { quoteFinder } from "../../documents/find-quote.ts";
import { isMap } from "../../documents/json.ts";
import type { Span } from "../../documents/quotes/blocks.ts";
import { meaningfulWords } from "../../documents/quotes/evidence.ts";
import { countSharedWords } from "../../documents/rank-by-words.ts";
import { type Claim, type Place, valueFinder } from "../../documents/values/find-value.ts";
import type { ValueField } from "../../harness/harness.ts";
import type { Form } from "./form.ts";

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

export interface Prover {
  form: Form;
  /** Returns the proofs of what a model gave for a field, the best first. They are none if it gave null. */
  prove(field: ValueField, given: unknown, shown?: Span[]): Attempt<Proof[]>;
}

/** A value's label is looked for this many characters before it. */
const LABEL_REACH = 30;
const SHAPE = 'Give it as {"quote": "…", "value": …}, or as null if the item does not have it.';

export function proverOf(document: Document, form: Form): Prover {
  const { text } = document;
  const values = valueFinder(document);
  let findEvidence: ReturnType<typeof quoteFinder> | undefined;

  function atQuote(claim: Claim, shown: Span[] | undefined): Attempt<Place[]> {
    const seen = shown && values.places(claim, shown);
    return seen?.ok ? seen : values.places(claim);
  }

  /** A total may also be a price, so the places with the field's own words just before them come first. */
  function unquoted(
    { name, description }: ValueField,
    claim: Omit<Claim, "quote">,
    shown: Span[] | undefined,
  ): Attempt<Place[]> {
    const places = values.anywhere(claim, shown);
    if (!places.ok) return places;
    const ranked = places.value.map((place) => {
      const before = text.slice(Math.max(place.value.from - LABEL_REACH, 0), place.value.from);
      return { place, words: countSharedWords(before, `${name.replace(/[_-]/g, " ")} ${description}`) };
    });
    return success(ranked.sort((a, b) => b.words - a.words).map(({ place }) => place));
  }

  /** A small model often quotes a single word for a choice. The words around it are then the evidence, if they say enough. */
  function evidenceAt(quote: string, shown: Span[] | undefined): Attempt<Quote> {
    findEvidence ??= quoteFinder(document);
    const evidence = findEvidence(quote, shown);
    if (evidence.ok || form !== "bare" || meaningfulWords(quote).length === 0) return evidence;
    const places = values.anywhere({ type: "text", value: quote }, shown);
    return places.ok ? findEvidence(values.quoteOf(places.value[0] as Place).text, shown) : places;
  }

  function prove(field: ValueField, answer: unknown, shown?: Span[]): Attempt<Proof[]> {
    const { type } = field;
    const isChoice = type === "boolean" || Array.isArray(type);
    const isBare = form === "bare" && !isChoice && !isMap(answer);
    const given = isBare || answer === null || answer === undefined ? { value: answer ?? null } : answer;
    if (!isMap(given) || !("value" in given)) return failure(SHAPE);
    if (given.value === null || given.value === "") return success([]);
    const typed = typedValue(field, given.value);
    if (!typed.ok) return typed;
    const [{ value }, quote] = [typed, typeof given.quote === "string" ? given.quote.trim() : ""];
    if (!isBare && quote === "") return failure(`It needs a quote. ${SHAPE}`);
    if (isChoice) {
      const evidence = evidenceAt(quote, shown);
      return evidence.ok ? success([{ proven: () => ({ value, evidence: evidence.value }) }]) : evidence;
    }
    const claim = { type, value, quote } as Claim;
    const places = isBare ? unquoted(field, claim, shown) : atQuote(claim, shown);
    if (!places.ok) return places;
    const plainFirst = places.value.toSorted((a, b) => Number(a.isAmbiguous) - Number(b.isAmbiguous));
    return success(
      plainFirst.map((place) => {
        const [at, { line, isAmbiguous }] = [place.value.from, place];
        const evidence = (): Proven["evidence"] => ({
          ...values.quoteOf(place),
          ...(isAmbiguous && { ambiguous: true }),
        });
        return { at, line, proven: () => ({ value, evidence: evidence(), at }) };
      }),
    );
  }

  return { form, prove };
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
